// SPDX-License-Identifier: GPL-2.0
#include "../module/core/aggregate.h"
#include "fixture.h"

#define STALL		PSISCOPE_MEM_SOME
#define total_of(snap)	((snap)->total[PSISCOPE_AVGS][STALL])
#define prev_of(cpu)	((cpu)->times_prev[PSISCOPE_AVGS][STALL])

static const struct weight {
	const char *name;
	u32 hz;
	u32 nonidle;
	u32 jiffies;
} weights[] = {
	{ "idle", 250, 0, 0 },
	{ "just short of a jiffy", 250, 3999999, 0 },
	{ "a jiffy", 250, 4000000, 1 },
	{ "just short of two", 250, 7999999, 1 },
	{ "HZ=100, a period", 100, 2010000000, 201 },
	{ "HZ=300, just short of a jiffy", 300, 3333333, 0 },
	{ "HZ=300, a jiffy", 300, 3333334, 1 },
	{ "HZ=300, just short of a second", 300, 999999999, 299 },
	{ "HZ=1000, the largest", 1000, U32_MAX, 4294 },
};

DEFINE_TABLE(weights);

static void weight_is_whole_jiffies(struct kunit *test)
{
	const struct weight *row = test->param_value;

	KUNIT_EXPECT_EQ(test, psiscope_weight(row->nonidle, row->hz), row->jiffies);
}

static const struct mean {
	const char *name;
	struct {
		u32 nonidle;
		u32 stall;
	} cpu[2];
	u64 weights;
	u64 growth;
	u64 clamped_growth;
	u64 discarded;
} means[] = {
	{ "all idle", {}, 0, 0, 0, 0 },
	{ "an idle CPU does not count",
	  { { 2 * SEC, 2 * SEC } }, 500, 2 * SEC, 2 * SEC, 0 },
	{ "a busy CPU halves the same stall",
	  { { 2 * SEC, 2 * SEC }, { 2 * SEC } }, 1000, SEC, SEC, 0 },
	{ "three to one",
	  { { 3 * JIFFY, 1000 }, { JIFFY, 5000 } }, 4, 2000, 2000, 0 },
	{ "the mean truncates",
	  { { 2 * JIFFY, 1 }, { JIFFY, 3 } }, 3, 1, 1, 0 },
	{ "each weight is floored alone",
	  { { JIFFY, 100 }, { JIFFY - 1, 900 } }, 1, 100, 100, 0 },
	{ "no CPU has weight",
	  { { 3 * MSEC, 3 * MSEC }, { MSEC, 0 } }, 0, 0, 0, 2250000 },
	{ "an honest 2.5 s",
	  { { 2500 * MSEC, 2500 * MSEC } }, 625, 2500 * MSEC, 2500 * MSEC, 0 },
	{ "-500 ns on every CPU",
	  { { SEC, -500 }, { 2 * SEC, -500 } }, 750, 4294966796U, 0, 0 },
	{ "-500 ns on one of two",
	  { { SEC, -500 }, { SEC, 1000 } }, 500, 2147483898U, 500, 0 },
	{ "the clamp takes a late CPU's weight too",
	  { { 3500 * MSEC, SEC }, { 500 * MSEC } }, 1000, 875 * MSEC, 0, 0 },
};

DEFINE_TABLE(means);

static struct psiscope_snapshot *two_cpus(struct kunit *test, int state)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 2);
	const struct mean *row = test->param_value;
	int i;

	for (i = 0; i < 2; i++) {
		snap->cpu[i].times[PSISCOPE_NONIDLE] = row->cpu[i].nonidle;
		snap->cpu[i].times[state] = row->cpu[i].stall;
	}
	return snap;
}

static void growth_is_the_mean_weighted_by_nonidle_time(struct kunit *test)
{
	const struct mean *row = test->param_value;
	u64 growth[PSISCOPE_NR_STALLS];
	int s, other;

	for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
		struct psiscope_snapshot *snap = two_cpus(test, s);

		memset(growth, 0xff, sizeof(growth));
		KUNIT_EXPECT_EQ(test, psiscope_project(snap, PSISCOPE_AVGS, growth),
				row->weights);
		for (other = 0; other < PSISCOPE_NR_STALLS; other++)
			KUNIT_EXPECT_EQ(test, growth[other], other == s ? row->growth : 0);
		KUNIT_EXPECT_EQ(test, psiscope_discarded(snap, PSISCOPE_AVGS),
				row->discarded);
	}
}

static void only_a_kernel_known_to_clamp_is_clamped(struct kunit *test)
{
	struct psiscope_snapshot *snap = two_cpus(test, STALL);
	const struct mean *row = test->param_value;
	u64 growth[PSISCOPE_NR_STALLS];

	snap->kernel_clamp = PSISCOPE_YES;
	psiscope_project(snap, PSISCOPE_AVGS, growth);
	KUNIT_EXPECT_EQ(test, growth[STALL], row->clamped_growth);

	snap->kernel_clamp = PSISCOPE_UNKNOWN;
	psiscope_project(snap, PSISCOPE_AVGS, growth);
	KUNIT_EXPECT_EQ(test, growth[STALL], row->growth);
}

static void aggregators_keep_to_their_own_rows(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_cpu *cpu = snap->cpu;

	cpu->times[PSISCOPE_NONIDLE] = SEC;
	cpu->times[STALL] = 900;
	cpu->times_prev[PSISCOPE_POLL][STALL] = 200;
	snap->total[PSISCOPE_POLL][STALL] = 50;

	psiscope_collect(snap, PSISCOPE_POLL);
	KUNIT_EXPECT_EQ(test, snap->total[PSISCOPE_POLL][STALL], 750);
	KUNIT_EXPECT_EQ(test, cpu->times_prev[PSISCOPE_POLL][STALL], 900);
	KUNIT_EXPECT_EQ(test, total_of(snap), 0);
	KUNIT_EXPECT_EQ(test, prev_of(cpu), 0);

	psiscope_collect(snap, PSISCOPE_AVGS);
	KUNIT_EXPECT_EQ(test, total_of(snap), 900);
	KUNIT_EXPECT_EQ(test, snap->total[PSISCOPE_POLL][STALL], 750);
}

static void fast_polling_consumes_time_and_adds_none(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	int i;

	snap->cpu->active = BIT(STALL) | STATE(NONIDLE);
	for (i = 0; i < 10; i++) {
		fixture_wait(snap, MSEC);
		KUNIT_EXPECT_EQ(test, psiscope_discarded(snap, PSISCOPE_AVGS), MSEC);
		psiscope_collect(snap, PSISCOPE_AVGS);
	}
	KUNIT_EXPECT_EQ(test, total_of(snap), 0);
	KUNIT_EXPECT_EQ(test, prev_of(snap->cpu), 10 * MSEC);
}

static const struct kernel {
	const char *name;
	enum psiscope_answer clamp;
	/* What it makes of a delta of -500 ns. */
	u64 spike;
} kernels[] = {
	{ "without the clamp", PSISCOPE_NO, 4294966796U },
	{ "with the clamp", PSISCOPE_YES, 0 },
};

DEFINE_TABLE(kernels);

static void stall_longer_than_a_wrap_is_counted_whole(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	const struct kernel *row = test->param_value;
	struct psiscope_cpu *cpu = snap->cpu;
	int i;

	snap->kernel_clamp = row->clamp;
	cpu->active = BIT(STALL) | STATE(NONIDLE);
	for (i = 1; i <= 5; i++) {
		fixture_wait(snap, 2 * SEC);
		psiscope_collect(snap, PSISCOPE_AVGS);
		KUNIT_EXPECT_EQ(test, total_of(snap), i * 2 * SEC);
	}

	/* It ends after 11 s, which is 2 * 2^32 + 2410065408 ns. */
	cpu->active = 0;
	cpu->times[STALL] = 2410065408U;
	cpu->times[PSISCOPE_NONIDLE] = 2410065408U;
	fixture_wait(snap, 2 * SEC);
	psiscope_collect(snap, PSISCOPE_AVGS);
	KUNIT_EXPECT_EQ(test, total_of(snap), 11 * SEC);
}

static void round_after_an_oversample_is_right_again(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	const struct kernel *row = test->param_value;
	struct psiscope_cpu *cpu = snap->cpu;

	snap->kernel_clamp = row->clamp;
	cpu->active = BIT(STALL) | STATE(NONIDLE);
	fixture_wait(snap, SEC + 500);
	psiscope_collect(snap, PSISCOPE_AVGS);
	KUNIT_EXPECT_EQ(test, total_of(snap), SEC + 500);

	/* The scheduler had ended the stall 500 ns before that sample. */
	cpu->active = STATE(NONIDLE);
	cpu->state_start += SEC;
	cpu->times[STALL] = SEC;
	cpu->times[PSISCOPE_NONIDLE] = SEC;
	fixture_wait(snap, 2 * SEC);
	psiscope_collect(snap, PSISCOPE_AVGS);
	KUNIT_EXPECT_EQ(test, total_of(snap), SEC + 500 + row->spike);
	KUNIT_EXPECT_EQ_MSG(test, prev_of(cpu), SEC, "the reader was not rewound");

	cpu->times[STALL] += 300;
	fixture_wait(snap, 2 * SEC);
	psiscope_collect(snap, PSISCOPE_AVGS);
	KUNIT_EXPECT_EQ(test, total_of(snap), SEC + 800 + row->spike);
}

/*
 * One update, @missed periods after it was due. The results were worked out in
 * exact fractions: from 0, for one, n percent gives n * (2048 - factor).
 */
static const struct update {
	const char *name;
	u64 before;
	u32 missed;
	u64 stall;
	u64 after[PSISCOPE_NR_WINDOWS];
	u64 consumed;
} updates[] = {
	{ "idle", 0, 0, 0, { 0, 0, 0 }, 0 },
	{ "a whole period", 0, 0, PERIOD, { 37100, 6700, 1400 }, PERIOD },
	{ "half a period", 0, 0, PERIOD / 2, { 18550, 3350, 700 }, PERIOD / 2 },
	{ "99.99% is 99%", 0, 0, PERIOD - 1, { 36729, 6633, 1386 }, PERIOD - 1 },
	{ "0.99% is 0%", 0, 0, 20039999, { 0, 0, 0 }, 20039999 },
	{ "decay", 204800, 0, 0, { 167700, 198100, 203400 }, 0 },
	{ "a rise rounds up", 1, 0, 20040000, { 372, 68, 15 }, 20040000 },
	{ "a rise arrives", 204799, 0, PERIOD, { 204800, 204800, 204800 }, PERIOD },
	{ "a fall arrives", 1, 0, 0, { 0, 0, 0 }, 0 },
	{ "steady", 102400, 0, PERIOD / 2, { 102400, 102400, 102400 }, PERIOD / 2 },
	{ "no cap above 100%", 1000000, 0, PERIOD, { 855947, 973985, 994564 }, PERIOD },
	{ "more than a period", 0, 0, PERIOD + 1, { 37100, 6700, 1400 }, PERIOD },
	{ "a backlog is cut to 32 bits", 0, 0, (1ULL << 32) + 7, { 0, 0, 0 }, 7 },
	{ "1 missed", 204800, 1, 0, { 137320, 191619, 202009 }, 0 },
	{ "2 missed", 204800, 2, 0, { 112427, 185331, 200619 }, 0 },
	{ "7 missed", 204800, 7, 0, { 41351, 156893, 193766 }, 0 },
	{ "150 missed", 204800, 150, 0, { 0, 1354, 72203 }, 0 },
	{ "3 missed, then a stall", 204800, 3, 3 * SEC, { 129139, 185938, 200629 }, PERIOD },
	{ "a day missed", 204800, 43200, PERIOD / 2, { 18550, 3350, 700 }, PERIOD / 2 },
};

DEFINE_TABLE(updates);

static void averages_move_towards_the_whole_percent(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	const struct update *row = test->param_value;
	int s, w;

	for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
		snap->avg_total[s] = s * SEC;
		snap->total[PSISCOPE_AVGS][s] = s * SEC + row->stall;
		for (w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			snap->avg[w][s] = row->before;
	}
	fixture_wait(snap, (row->missed + 1) * PERIOD);

	KUNIT_EXPECT_TRUE(test, psiscope_average(snap));
	for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
		KUNIT_EXPECT_EQ(test, snap->avg_total[s], s * SEC + row->consumed);
		for (w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			KUNIT_EXPECT_EQ_MSG(test, snap->avg[w][s], row->after[w],
					    "state %d, window %d", s, w);
	}
}

/* Times are since the last update, when there was a backlog of 4.2 s. */
static const struct schedule {
	const char *name;
	u64 now;
	bool due;
	u64 next;
	u64 consumed;
} schedules[] = {
	{ "1 ns early", PERIOD - 1, false, PERIOD, 0 },
	{ "on time", PERIOD, true, 2 * PERIOD, PERIOD },
	{ "late", PERIOD + SEC, true, 2 * PERIOD, PERIOD + SEC },
	{ "1 ns short of a miss", 2 * PERIOD - 1, true, 2 * PERIOD, 2 * PERIOD - 1 },
	{ "a miss", 2 * PERIOD, true, 3 * PERIOD, PERIOD },
	{ "late after misses", 5 * PERIOD + 9, true, 6 * PERIOD, PERIOD + 9 },
};

DEFINE_TABLE(schedules);

static void updates_keep_to_their_grid(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	const struct schedule *row = test->param_value;

	total_of(snap) = 4200 * MSEC;
	fixture_wait(snap, row->now);
	KUNIT_EXPECT_EQ(test, psiscope_average(snap), row->due);
	KUNIT_EXPECT_EQ(test, snap->last_update, EPOCH + (row->due ? row->now : 0));
	KUNIT_EXPECT_EQ(test, snap->next_update, EPOCH + row->next);
	KUNIT_EXPECT_EQ(test, snap->avg_total[STALL], row->consumed);
}

static void spike_reads_as_two_periods_of_full_pressure(struct kunit *test)
{
	/* 100%, 100%, and the remaining 286966796 ns, which is 14%. */
	static const u64 consumed[] = { PERIOD, 2 * PERIOD, 4294966796U };
	static const u64 avg10[] = { 37100, 67480, 60449 };
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	int i;

	snap->cpu->active = STATE(NONIDLE);
	prev_of(snap->cpu) = 500;
	for (i = 0; i < ARRAY_SIZE(avg10); i++) {
		fixture_wait(snap, PERIOD);
		psiscope_aggregate(snap);
		KUNIT_EXPECT_EQ(test, total_of(snap), 4294966796U);
		KUNIT_EXPECT_EQ(test, snap->avg_total[STALL], consumed[i]);
		KUNIT_EXPECT_EQ(test, snap->avg[PSISCOPE_AVG10][STALL], avg10[i]);
	}
}

static void corrupt_clock_divides_nothing_by_zero(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);

	total_of(snap) = SEC;
	snap->next_update = snap->now;
	snap->last_update = snap->now - (1ULL << 32);
	KUNIT_EXPECT_TRUE(test, psiscope_average(snap));
	KUNIT_EXPECT_EQ(test, snap->avg[PSISCOPE_AVG10][STALL], 0);
}

static struct kunit_case cases[] = {
	TABLE_CASE(weight_is_whole_jiffies, weights),
	TABLE_CASE(growth_is_the_mean_weighted_by_nonidle_time, means),
	TABLE_CASE(only_a_kernel_known_to_clamp_is_clamped, means),
	KUNIT_CASE(aggregators_keep_to_their_own_rows),
	KUNIT_CASE(fast_polling_consumes_time_and_adds_none),
	TABLE_CASE(stall_longer_than_a_wrap_is_counted_whole, kernels),
	TABLE_CASE(round_after_an_oversample_is_right_again, kernels),
	TABLE_CASE(averages_move_towards_the_whole_percent, updates),
	TABLE_CASE(updates_keep_to_their_grid, schedules),
	KUNIT_CASE(spike_reads_as_two_periods_of_full_pressure),
	KUNIT_CASE(corrupt_clock_divides_nothing_by_zero),
	{}
};

DEFINE_SUITE(aggregate, cases);
