// SPDX-License-Identifier: GPL-2.0
/* The module's capture, on a scratch group and on sequences of our own. */
#include <linux/delay.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/seqlock.h>
#include <linux/slab.h>

#include "../module/kernel/capture.h"
#include "../module/kernel/lock_holder.h"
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

static struct psiscope_cpu *last_cpu(struct psiscope_snapshot *snap)
{
	return &snap->cpu[snap->nr_cpus - 1];
}

/**
 * struct intruder - another task, which acts while a capture waits
 * @work: runs it
 * @cmp: the case's state
 * @budget: the capture's
 * @seq: the sequence that the capture waits for
 */
struct intruder {
	struct work_struct work;
	struct comparison *cmp;
	struct psiscope_wait_budget *budget;
	seqcount_t *seq;
};

/* Capture with the last CPU's sequence odd, while @intrude, if any, runs beside it. */
static void capture_odd(struct kunit *test, struct psiscope_wait_budget *budget,
			work_func_t intrude)
{
	struct intruder intruder = { .cmp = test->priv, .budget = budget };
	seqcount_t __percpu *live = psiscope_kernel.seq;
	struct comparison *cmp = test->priv;

	/* The kernel's own sequences must never be written to. */
	psiscope_kernel.seq = comparison_alloc_sequences(test);
	intruder.seq = per_cpu_ptr(psiscope_seq_of(cmp->group, psiscope_kernel.seq),
				   last_cpu(cmp->input)->id);
	raw_write_seqcount_begin(intruder.seq);

	INIT_WORK_ONSTACK(&intruder.work, intrude);
	if (intrude)
		queue_work(system_long_wq, &intruder.work);
	psiscope_capture(cmp->kernel, cmp->group, budget);
	if (intrude)
		flush_work(&intruder.work);
	destroy_work_on_stack(&intruder.work);

	free_percpu(psiscope_kernel.seq);
	psiscope_kernel.seq = live;
}

static void sequence_that_stays_odd_is_copied_and_marked_stuck(struct kunit *test)
{
	struct psiscope_wait_budget budget = {};
	struct comparison *cmp = test->priv;

	prepare(test);
	capture_odd(test, &budget, NULL);
	last_cpu(cmp->input)->coherent = false;
	last_cpu(cmp->input)->stuck = true;
	expect_input_captured(test);
	KUNIT_EXPECT_EQ(test, budget.expired, 1);
	/* A healthy CPU has been seen to stay inside for 24 ms. */
	KUNIT_EXPECT_GE(test, budget.spent_ns, 100 * MSEC);
	KUNIT_EXPECT_LE(test, budget.spent_ns, 500 * MSEC);
}

static void writer_on_a_stalled_cpu_is_not_marked_stuck(struct kunit *test)
{
	struct psiscope_wait_budget budget = {};
	struct comparison *cmp = test->priv;

	prepare(test);
	comparison_cpu_stalled = true;
	capture_odd(test, &budget, NULL);
	comparison_cpu_stalled = false;
	last_cpu(cmp->input)->coherent = false;
	expect_input_captured(test);
	KUNIT_EXPECT_EQ(test, budget.expired, 1);
}

static void wait_that_is_skipped_marks_nothing_stuck(struct kunit *test)
{
	struct psiscope_wait_budget budget = { .expired = 2 };
	struct comparison *cmp = test->priv;

	prepare(test);
	mutex_lock(&cmp->group->avgs_lock);
	capture_odd(test, &budget, NULL);
	mutex_unlock(&cmp->group->avgs_lock);
	cmp->input->unlocked = BIT(PSISCOPE_AVGS);
	last_cpu(cmp->input)->coherent = false;
	expect_input_captured(test);
	KUNIT_EXPECT_EQ(test, budget.spent_ns, 0);
}

/* Aggregate as the triggers' worker would, and only then end the capture's wait. */
static void serve_triggers(struct work_struct *work)
{
	struct intruder *intruder = container_of(work, struct intruder, work);
	struct psi_group *group = intruder->cmp->group;
	struct psiscope_cpu *cpu;

	while (!READ_ONCE(intruder->budget->spent_ns))
		usleep_range(100, 200);
	mutex_lock(&group->rtpoll_trigger_lock);
	psiscope_for_each_cpu(cpu, intruder->cmp->input) {
		per_cpu_ptr(group->pcpu, cpu->id)->times_prev[PSI_POLL][PSI_IO_SOME]++;
		cpu->times_prev[PSISCOPE_POLL][PSISCOPE_IO_SOME]++;
	}
	raw_write_seqcount_end(intruder->seq);
	mutex_unlock(&group->rtpoll_trigger_lock);
}

static void trigger_lock_is_free_while_a_capture_waits(struct kunit *test)
{
	struct psiscope_wait_budget budget = {};

	prepare(test);
	capture_odd(test, &budget, serve_triggers);
	KUNIT_EXPECT_EQ(test, budget.expired, 0);
	/* Also the CPUs that had been copied before it aggregated. */
	expect_input_captured(test);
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

/* The holder is the capturing task itself, and so it is awake at every look. */
static void lock_whose_holder_is_awake_is_not_marked_stuck(struct kunit *test)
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
	expect_input_captured(test);
	KUNIT_EXPECT_EQ(test, budget.expired, 1);
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&cmp->group->avgs_lock));
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&cmp->group->rtpoll_trigger_lock));
}

/* Of a holder that has been seen since @since_ms, in a wait of 400 ms. */
static const struct history {
	const char *name;
	u64 since_ms;
	u64 awake_ms;
	u64 ran_ms;
	bool sequence_stuck;
	bool stuck;
} histories[] = {
	{ "asleep throughout", 0, 0, 0, false, true },
	{ "woke up half way", 0, 200, 0, false, false },
	{ "running, for all that is known", 0, 400, 400, false, false },
	{ "spinning on a stuck sequence", 0, 400, 400, true, true },
	{ "short of CPU time beside a stuck sequence", 0, 400, 1, true, false },
	{ "changed hands half way", 200, 400, 200, true, false },
};

DEFINE_TABLE(histories);

static void only_a_holder_that_cannot_go_on_is_stuck(struct kunit *test)
{
	const struct history *row = test->param_value;
	const struct psiscope_holder holder = {
		.since_ns = row->since_ms * MSEC,
		.awake_ns = row->awake_ms * MSEC,
		.ran_ns = row->ran_ms * MSEC,
	};

	KUNIT_EXPECT_EQ(test, psiscope_holder_stuck(&holder, 400 * MSEC, row->sequence_stuck),
			row->stuck);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_field_is_copied_and_none_changed),
	KUNIT_CASE(sequence_that_stays_odd_is_copied_and_marked_stuck),
	KUNIT_CASE(writer_on_a_stalled_cpu_is_not_marked_stuck),
	KUNIT_CASE(wait_that_is_skipped_marks_nothing_stuck),
	KUNIT_CASE(trigger_lock_is_free_while_a_capture_waits),
	TABLE_CASE(lock_whose_holder_is_awake_is_not_marked_stuck, locks),
	TABLE_CASE(only_a_holder_that_cannot_go_on_is_stuck, histories),
	{}
};

DEFINE_KERNEL_SUITE(capture, cases);
