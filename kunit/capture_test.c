// SPDX-License-Identifier: GPL-2.0
/* The module's capture, on a private group and on sequences of our own. */
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/seqlock.h>
#include <linux/slab.h>

#include "../module/kernel/capture.h"
#include "../module/kernel/symbols.h"
#include "kernel_compare.h"

/* Give every field that this kernel has a value of its own. */
static void store_distinct(struct comparison *cmp)
{
	struct psiscope_snapshot *snap = cmp->input;
	struct psiscope_cpu *cpu;
	u32 n = 0;
	int i, s;

	snap->last_update = ++n;
	snap->poll_next_update = ++n;
	snap->poll_until = ++n;
	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		if (!(snap->states & BIT(s)))
			continue;
		psiscope_for_each_cpu(cpu, snap) {
			cpu->times_prev[PSISCOPE_AVGS][s] = ++n;
			cpu->times_prev[PSISCOPE_POLL][s] = ++n;
			cpu->times[s] = ++n;
		}
		if (s == PSISCOPE_NONIDLE)
			continue;
		for (i = 0; i < PSISCOPE_NR_AGGREGATORS; i++)
			snap->total[i][s] = EPOCH + ++n;
		for (i = 0; i < PSISCOPE_NR_WINDOWS; i++)
			snap->avg[i][s] = ++n;
		snap->avg_total[s] = EPOCH + ++n;
	}
	psiscope_for_each_cpu(cpu, snap) {
		cpu->state_start = ++n;
		cpu->active = STATE(CPU_SOME) | STATE(NONIDLE) | STATE(ONCPU);
		for (i = 0; i < PSISCOPE_NR_COUNTS; i++)
			cpu->tasks[i] = ++n;
	}
	comparison_store(cmp);
}

/* Fill the group, and make cmp->kernel ready to receive a capture of it. */
static void prepare(struct kunit *test)
{
	struct psiscope_snapshot *blank = psiscope_snapshot_alloc();
	struct comparison *cmp = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, blank);
	memcpy(cmp->kernel, blank, cmp->size);
	kvfree(blank);
	store_distinct(cmp);
}

/* The input's clocks were read before the capture. */
static void expect_input_captured(struct kunit *test)
{
	struct comparison *cmp = test->priv;
	struct psiscope_snapshot *want = cmp->input, *got = cmp->kernel;
	u32 i;

	KUNIT_ASSERT_EQ(test, got->nr_cpus, want->nr_cpus);
	want->now = got->now;
	for (i = 0; i < want->nr_cpus; i++) {
		KUNIT_EXPECT_GE(test, got->cpu[i].now, want->cpu[i].now);
		KUNIT_EXPECT_LE(test, got->cpu[i].now, cpu_clock(got->cpu[i].id));
		want->cpu[i].now = got->cpu[i].now;
	}
	for (i = 0; i < cmp->size; i++)
		KUNIT_ASSERT_EQ_MSG(test, ((u8 *)got)[i], ((u8 *)want)[i], "at offset %u", i);
}

static void every_field_is_copied_and_none_changed(struct kunit *test)
{
	struct psiscope_wait_budget budget = {};
	struct comparison *cmp = test->priv;
	int round;

	cmp->input->next_update = 0;
	prepare(test);
	/* The second sees whatever the first did to the group. */
	for (round = 0; round < 2; round++) {
		psiscope_capture(cmp->kernel, cmp->group, &budget);
		expect_input_captured(test);
	}
	KUNIT_EXPECT_EQ(test, budget.expired, 0);
}

static struct psiscope_text *findings(struct kunit *test)
{
	struct psiscope_report report = fixture_report(test);
	struct comparison *cmp = test->priv;

	PSISCOPE_EXAMINE(&report, GROUP, 7, .snap = cmp->kernel);
	return report_text(&report);
}

/* Capture with the last CPU's sequence odd, as if its writer never left. */
static void capture_stuck(struct kunit *test, struct psiscope_wait_budget *budget)
{
	seqcount_t __percpu *seq = comparison_alloc_sequences(test);
	struct comparison *cmp = test->priv;
	struct psiscope_cpu *last = &cmp->input->cpu[cmp->input->nr_cpus - 1];

	raw_write_seqcount_begin(per_cpu_ptr(seq, last->id));
	last->coherent = false;
	last->stuck = !budget->expired;

	psiscope_capture_cpus(cmp->kernel, cmp->group->pcpu, seq, budget);
	psiscope_capture_group(cmp->kernel, cmp->group);
	free_percpu(seq);
}

static void sequence_that_stays_odd_is_copied_and_marked(struct kunit *test)
{
	struct psiscope_wait_budget budget = {};

	prepare(test);
	capture_stuck(test, &budget);
	expect_input_captured(test);
	KUNIT_EXPECT_EQ(test, budget.expired, 1);
	/* A healthy CPU has been seen to stay inside for 24 ms. */
	KUNIT_EXPECT_GE(test, budget.spent_ns, 100 * MSEC);
	KUNIT_EXPECT_LE(test, budget.spent_ns, 500 * MSEC);
	EXPECT_HAS(test, findings(test), "stuck-sequence severity=error cgroup=7 ");
}

static void sweep_stops_waiting_after_two_stuck_groups(struct kunit *test)
{
	struct psiscope_wait_budget budget = { .expired = 2 };

	prepare(test);
	capture_stuck(test, &budget);
	expect_input_captured(test);
	KUNIT_EXPECT_EQ(test, budget.spent_ns, 0);
	KUNIT_EXPECT_TRUE(test, budget.doubtful);
}

static const struct lock {
	const char *name;
	size_t offset;
	enum psiscope_aggregator aggregator;
} locks[] = {
	{ "avgs_lock", offsetof(struct psi_group, avgs_lock), PSISCOPE_AVGS },
	{ "rtpoll_trigger_lock", offsetof(struct psi_group, rtpoll_trigger_lock),
	  PSISCOPE_POLL },
};

DEFINE_TABLE(locks);

static void lock_that_stays_held_is_copied_and_marked(struct kunit *test)
{
	const struct lock *row = test->param_value;
	struct psiscope_wait_budget budget = {};
	struct comparison *cmp = test->priv;
	struct mutex *lock = (void *)cmp->group + row->offset;

	prepare(test);
	mutex_lock(lock);
	psiscope_capture(cmp->kernel, cmp->group, &budget);
	mutex_unlock(lock);

	cmp->input->unlocked = BIT(row->aggregator);
	cmp->input->stuck = BIT(row->aggregator);
	expect_input_captured(test);
	KUNIT_EXPECT_EQ(test, budget.expired, 1);
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&cmp->group->avgs_lock));
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&cmp->group->rtpoll_trigger_lock));
	EXPECT_HAS(test, findings(test), "stuck-lock severity=error cgroup=7 ");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_field_is_copied_and_none_changed),
	KUNIT_CASE(sequence_that_stays_odd_is_copied_and_marked),
	KUNIT_CASE(sweep_stops_waiting_after_two_stuck_groups),
	TABLE_CASE(lock_that_stays_held_is_copied_and_marked, locks),
	{}
};

DEFINE_KERNEL_SUITE(capture, cases);
