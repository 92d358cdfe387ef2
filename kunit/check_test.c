// SPDX-License-Identifier: GPL-2.0
/* What one snapshot proves, and what only looks like a fault. */
#include "fixture.h"

#define STALL		PSISCOPE_MEM_SOME
#define KIND(name)	BIT(PSISCOPE_FIND_##name)
#define CONTENDED	(STATE(CPU_SOME) | STATE(NONIDLE) | STATE(ONCPU))

/* Two CPUs, a second after the last aggregation; the cases work on CPU 1. */
static struct psiscope_snapshot *healthy(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 2);

	fixture_wait(snap, SEC);
	return snap;
}

static struct psiscope_report expect(struct kunit *test,
				     const struct psiscope_snapshot *snap,
				     const char *findings, u32 undecided)
{
	struct psiscope_report report = fixture_report(test);

	PSISCOPE_EXAMINE(&report, GROUP, 42, .snap = snap);
	KUNIT_EXPECT_STREQ(test, report_text(&report)->data, findings);
	KUNIT_EXPECT_EQ(test, report.undecided, undecided);
	KUNIT_EXPECT_EQ(test, report.groups, 1);
	if (undecided && !report.errors)
		KUNIT_EXPECT_STREQ(test, psiscope_report_status(&report), "incomplete");
	return report;
}

static void expect_nothing(struct kunit *test, const struct psiscope_snapshot *snap)
{
	struct psiscope_report report = expect(test, snap, "", 0);

	KUNIT_EXPECT_EQ(test, report.errors + report.warnings, 0);
	KUNIT_EXPECT_EQ(test, psiscope_report_skipped(&report), 0);
}

static void contend(struct psiscope_cpu *cpu)
{
	cpu->tasks[PSISCOPE_RUNNING] = 2;
	cpu->active = CONTENDED;
}

static void oversampled_state_is_an_underflow(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);
	struct psiscope_report report;

	expect_nothing(test, snap);
	snap->cpu[1].times[STALL] = 1000;
	snap->cpu[1].times_prev[PSISCOPE_AVGS][STALL] = 1500;
	report = expect(test, snap,
			"underflow severity=error cgroup=42 cpu=1 state=mem_some aggregator=avgs delta=-500 pending=4294966796 times=1000 times_prev=1500\n",
			0);
	KUNIT_EXPECT_EQ(test, report.errors, 1);
	KUNIT_EXPECT_EQ(test, report.warnings, 0);

	/* Without the lock, that row may be of another moment. */
	snap->unlocked = BIT(PSISCOPE_AVGS);
	report = expect(test, snap, "", 1);
	KUNIT_EXPECT_EQ(test, report.skipped[PSISCOPE_FIND_UNDERFLOW], PSISCOPE_WHY_LOCK_HELD);
}

static void underflow_of_the_weight_counts_too(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	snap->cpu[1].times_prev[PSISCOPE_AVGS][PSISCOPE_NONIDLE] = 1;
	expect(test, snap,
	       "underflow severity=error cgroup=42 cpu=1 state=nonidle aggregator=avgs delta=-1 pending=4294967295 times=0 times_prev=1\n",
	       0);
}

static void clock_skew_is_an_underflow_with_negative_live_time(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);
	struct psiscope_cpu *cpu = &snap->cpu[1];

	cpu->tasks[PSISCOPE_IOWAIT] = 1;
	cpu->active = STATE(IO_SOME) | STATE(IO_FULL) | STATE(NONIDLE);
	cpu->state_start = cpu->now + 371;
	cpu->times[PSISCOPE_IO_SOME] = MSEC;
	cpu->times[PSISCOPE_NONIDLE] = SEC;
	expect(test, snap,
	       "underflow severity=error cgroup=42 cpu=1 state=io_full aggregator=avgs delta=-371 pending=4294966925 times=0 times_prev=0 live=-371\n",
	       0);

	/* An image's clock trails the kernel's, which looks just the same. */
	snap->clock = PSISCOPE_CLOCK_STORED;
	expect(test, snap, "", 1);
}

static void image_proves_the_underflow_of_an_inactive_state(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	snap->clock = PSISCOPE_CLOCK_STORED;
	snap->cpu[1].times_prev[PSISCOPE_AVGS][STALL] = 500;
	expect(test, snap,
	       "underflow severity=error cgroup=42 cpu=1 state=mem_some aggregator=avgs delta=-500 pending=4294966796 times=0 times_prev=500\n",
	       0);
}

static void large_delta_after_a_long_sleep_is_undecided(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	fixture_wait(snap, 60 * SEC);
	snap->cpu[1].times_prev[PSISCOPE_AVGS][STALL] = 500;
	expect(test, snap, "", 1);
}

static void poll_row_is_stale_and_harmless_unless_polling(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	snap->cpu[1].times_prev[PSISCOPE_POLL][STALL] = 500;
	snap->poll_next_update = U64_MAX;
	expect_nothing(test, snap);

	snap->poll_next_update = snap->now + 50 * MSEC;
	snap->poll_until = snap->now + 500 * MSEC;
	expect(test, snap,
	       "underflow severity=error cgroup=42 cpu=1 state=mem_some aggregator=poll delta=-500 pending=4294966796 times=0 times_prev=500\n",
	       0);
}

static void times_prev_ahead_during_a_stall_is_no_fault(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	contend(&snap->cpu[1]);
	snap->cpu[1].times_prev[PSISCOPE_AVGS][PSISCOPE_CPU_SOME] = 900 * MSEC;
	expect_nothing(test, snap);
}

static void batch_of_irq_time_is_no_fault(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	snap->cpu[1].times[PSISCOPE_IRQ_FULL] = 4 * SEC;
	expect_nothing(test, snap);
}

/* Tasks are iowait, memstall, running and memstall_running. */
static const struct situation {
	const char *name;
	u32 tasks[PSISCOPE_NR_COUNTS];
	u32 active;
} situations[] = {
	{ "one task runs", { 0, 0, 1, 0 }, STATE(ONCPU) },
	{ "one runs and one waits", { 0, 0, 2, 0 }, STATE(CPU_SOME) | STATE(ONCPU) },
	{ "one is throttled", { 0, 0, 1, 0 }, STATE(CPU_SOME) | STATE(CPU_FULL) },
	{ "one waits for io", { 1, 0, 0, 0 }, STATE(IO_SOME) | STATE(IO_FULL) },
	{ "one waits for io and one runs", { 1, 0, 1, 0 }, STATE(IO_SOME) | STATE(ONCPU) },
	{ "one sleeps in a memstall", { 0, 1, 0, 0 }, STATE(MEM_SOME) | STATE(MEM_FULL) },
	{ "one sleeps in a memstall and one runs", { 0, 1, 1, 0 },
	  STATE(MEM_SOME) | STATE(ONCPU) },
	{ "one reclaims", { 0, 1, 1, 1 }, STATE(MEM_SOME) | STATE(MEM_FULL) | STATE(ONCPU) },
	{ "one runs while a reclaimer waits", { 0, 1, 2, 1 },
	  STATE(MEM_SOME) | STATE(CPU_SOME) | STATE(ONCPU) },
	{ "one waits while a reclaimer runs", { 0, 1, 2, 1 },
	  STATE(MEM_SOME) | STATE(MEM_FULL) | STATE(CPU_SOME) | STATE(ONCPU) },
	{ "both wait", { 0, 1, 2, 1 }, STATE(MEM_SOME) | STATE(CPU_SOME) | STATE(CPU_FULL) },
};

DEFINE_TABLE(situations);

static struct psiscope_snapshot *in_situation(struct kunit *test)
{
	const struct situation *row = test->param_value;
	struct psiscope_snapshot *snap = healthy(test);

	memcpy(snap->cpu[1].tasks, row->tasks, sizeof(row->tasks));
	snap->cpu[1].active = row->active | STATE(NONIDLE);
	return snap;
}

static void mask_that_follows_from_the_counts_is_no_fault(struct kunit *test)
{
	expect_nothing(test, in_situation(test));
}

static void any_other_mask_is_found(struct kunit *test)
{
	int s;

	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		struct psiscope_snapshot *snap = in_situation(test);
		struct psiscope_cpu *cpu = &snap->cpu[1];
		struct psiscope_text text = {};
		struct psiscope_report report = { .emit = psiscope_append_finding, .arg = &text };

		/* No count tells whether the task on the CPU is in a memstall. */
		if (s == PSISCOPE_MEM_FULL && cpu->active & STATE(ONCPU))
			continue;
		cpu->active ^= BIT(s);
		PSISCOPE_EXAMINE(&report, GROUP, 42, .snap = snap);
		KUNIT_EXPECT_EQ_MSG(test, cpu->active & EVERY_STATE ? report.errors :
				    report.undecided, 1, "with state %d flipped", s);
	}
}

static void wrong_mask_is_shown_beside_the_right_one(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	contend(&snap->cpu[1]);
	snap->cpu[1].active |= STATE(IO_SOME);
	snap->cpu[1].mask = 401;
	expect(test, snap,
	       "state-mask severity=error cgroup=42 cpu=1 mask=401 active=io_some,cpu_some,nonidle,oncpu expected=cpu_some,nonidle,oncpu\n",
	       0);
}

static void disabled_group_keeps_only_oncpu(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	contend(&snap->cpu[1]);
	snap->cpu[1].active = STATE(ONCPU);
	snap->enabled = false;
	expect_nothing(test, snap);

	/* Enabled again, but this CPU has yet to be restarted. */
	snap->enabled = true;
	expect(test, snap, "", 1);
}

static void cpu_that_was_never_online_is_no_fault(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	snap->cpu[1].online = false;
	snap->cpu[1].state_start = 0;
	expect_nothing(test, snap);
	/* Nor is it once the idle group's aggregator has stopped. */
	fixture_wait(snap, 60 * SEC);
	expect_nothing(test, snap);
}

static void average_above_100_percent_is_out_of_range(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);

	snap->avg[PSISCOPE_AVG10][PSISCOPE_IO_SOME] = 204800;
	expect_nothing(test, snap);

	snap->avg[PSISCOPE_AVG10][PSISCOPE_IO_SOME] = 204801;
	snap->avg[PSISCOPE_AVG300][PSISCOPE_IRQ_FULL] = 1000000;
	expect(test, snap,
	       "avg-range severity=error cgroup=42 state=io_some window=10 value=204801 max=204800\n"
	       "avg-range severity=error cgroup=42 state=irq_full window=300 value=1000000 max=204800\n",
	       0);

	snap->avg[PSISCOPE_AVG10][PSISCOPE_IO_SOME] = 0;
	snap->states &= ~STATE(IRQ_FULL);
	expect_nothing(test, snap);
}

static void torn_cpu_proves_only_its_stuck_sequence(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);
	struct psiscope_report report;

	fixture_wait(snap, 2500 * MSEC);
	snap->cpu[1].coherent = false;
	snap->cpu[1].stuck = true;
	snap->cpu[1].active = STATE(IO_SOME);
	snap->cpu[1].times_prev[PSISCOPE_AVGS][STALL] = 500;
	report = expect(test, snap, "stuck-sequence severity=error cgroup=42 cpu=1 online=1\n", 0);
	KUNIT_EXPECT_EQ(test, psiscope_report_skipped(&report),
			KIND(UNDERFLOW) | KIND(STATE_MASK) | KIND(AGGREGATOR_LATE));
}

static void stuck_lock_leaves_its_own_rows_unjudged(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);
	struct psiscope_report report;

	snap->avg[PSISCOPE_AVG60][STALL] = 204801;
	snap->unlocked = BIT(PSISCOPE_AVGS) | BIT(PSISCOPE_POLL);
	snap->stuck = snap->unlocked;
	report = expect(test, snap,
			"stuck-lock severity=error cgroup=42 aggregator=avgs,poll\n", 0);
	KUNIT_EXPECT_EQ(test, psiscope_report_skipped(&report),
			KIND(UNDERFLOW) | KIND(AVG_RANGE) | KIND(AGGREGATOR_LATE));

	snap->unlocked = BIT(PSISCOPE_POLL);
	snap->stuck = snap->unlocked;
	expect(test, snap,
	       "avg-range severity=error cgroup=42 state=mem_some window=60 value=204801 max=204800\n"
	       "stuck-lock severity=error cgroup=42 aggregator=poll\n",
	       0);
}

static void capture_that_gave_up_proves_nothing_stuck(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);
	struct psiscope_report report;

	snap->unlocked = BIT(PSISCOPE_AVGS);
	snap->cpu[1].coherent = false;
	report = expect(test, snap, "", 2);
	KUNIT_EXPECT_EQ(test, report.skipped[PSISCOPE_FIND_STUCK_LOCK], PSISCOPE_WHY_LOCK_HELD);
	KUNIT_EXPECT_EQ(test, report.skipped[PSISCOPE_FIND_STUCK_SEQUENCE], PSISCOPE_WHY_TORN);

	snap->unlocked |= BIT(PSISCOPE_POLL);
	snap->stuck = BIT(PSISCOPE_POLL);
	expect(test, snap, "stuck-lock severity=error cgroup=42 aggregator=poll\n", 2);
}

static void doubt_drops_no_error_in_what_was_copied_soundly(struct kunit *test)
{
	struct psiscope_snapshot *snap = healthy(test);
	struct psiscope_report report;

	snap->unlocked = BIT(PSISCOPE_POLL);
	snap->cpu[0].coherent = false;
	snap->cpu[1].active = STATE(IO_FULL);
	snap->cpu[1].times_prev[PSISCOPE_AVGS][STALL] = 500;
	report = expect(test, snap,
			"underflow severity=error cgroup=42 cpu=1 state=mem_some aggregator=avgs delta=-500 pending=4294966796 times=0 times_prev=500\n"
			"state-mask severity=error cgroup=42 cpu=1 mask=0 active=io_full expected=none\n",
			2);
	psiscope_format_result(report_text(&report), &report);
	EXPECT_HAS(test, report_text(&report),
		   "\nresult status=failed errors=2 warnings=0 undecided=2 groups=1 skipped=underflow,state-mask,stuck-sequence,stuck-lock why=torn,torn,torn,lock-held\n");
}

/* On both CPUs, one task has run for @concluded ns, and still runs for @live. */
static const struct absence {
	const char *name;
	u64 elapsed;
	u32 concluded;
	u64 live;
	const char *finding;
	u32 undecided;
} absences[] = {
	{ "an idle group", 60 * SEC, 0, 0, "" },
	{ "a group that has just woken", 60 * SEC, MSEC, SEC, "" },
	{ "busy up to the threshold", THRESHOLD, 0, THRESHOLD, "" },
	{ "a guest stopped for 3.5 s", 3500 * MSEC, 3400 * MSEC, 0,
	  "aggregator-late severity=warning cgroup=42 cpu=0 elapsed_ns=3500000000 pending=3400000000 clamp_ns=3006000000\n",
	  2 },
	{ "stopped until the delta wrapped", 5 * SEC, 0, 5 * SEC,
	  "aggregator-late severity=warning cgroup=42 cpu=0 elapsed_ns=5000000000 pending=705032704 clamp_ns=3006000000\n" },
	{ "a long run that is being sampled", SEC, 0, (1ULL << 32) + SEC, "" },
};

DEFINE_TABLE(absences);

static void aggregator_is_late_only_if_busy_time_waits(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 2);
	const struct absence *row = test->param_value;
	struct psiscope_report report;
	struct psiscope_cpu *cpu;

	fixture_wait(snap, row->elapsed);
	psiscope_for_each_cpu(cpu, snap) {
		cpu->times[PSISCOPE_NONIDLE] = row->concluded;
		cpu->state_start = cpu->now - row->live;
		cpu->tasks[PSISCOPE_RUNNING] = !!row->live;
		cpu->active = row->live ? STATE(NONIDLE) | STATE(ONCPU) : 0;
	}
	report = expect(test, snap, row->finding, row->undecided);
	KUNIT_EXPECT_EQ(test, report.errors, 0);
	KUNIT_EXPECT_EQ(test, report.warnings, !!*row->finding);

	/* Nobody is meant to sample a disabled group. */
	snap->enabled = false;
	expect(test, snap, "", row->undecided);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(oversampled_state_is_an_underflow),
	KUNIT_CASE(underflow_of_the_weight_counts_too),
	KUNIT_CASE(clock_skew_is_an_underflow_with_negative_live_time),
	KUNIT_CASE(image_proves_the_underflow_of_an_inactive_state),
	KUNIT_CASE(large_delta_after_a_long_sleep_is_undecided),
	KUNIT_CASE(poll_row_is_stale_and_harmless_unless_polling),
	KUNIT_CASE(times_prev_ahead_during_a_stall_is_no_fault),
	KUNIT_CASE(batch_of_irq_time_is_no_fault),
	TABLE_CASE(mask_that_follows_from_the_counts_is_no_fault, situations),
	TABLE_CASE(any_other_mask_is_found, situations),
	KUNIT_CASE(wrong_mask_is_shown_beside_the_right_one),
	KUNIT_CASE(disabled_group_keeps_only_oncpu),
	KUNIT_CASE(cpu_that_was_never_online_is_no_fault),
	KUNIT_CASE(average_above_100_percent_is_out_of_range),
	KUNIT_CASE(torn_cpu_proves_only_its_stuck_sequence),
	KUNIT_CASE(stuck_lock_leaves_its_own_rows_unjudged),
	KUNIT_CASE(capture_that_gave_up_proves_nothing_stuck),
	KUNIT_CASE(doubt_drops_no_error_in_what_was_copied_soundly),
	TABLE_CASE(aggregator_is_late_only_if_busy_time_waits, absences),
	{}
};

DEFINE_SUITE(check, cases);
