// SPDX-License-Identifier: GPL-2.0
#include "../module/core/delta.h"
#include "fixture.h"

/* The period is 2 * HZ + 1 jiffies. */
static const struct rate {
	const char *name;
	u64 period;
	u32 threshold;
} rates[] = {
	{ "HZ=100", 2010000000, 3015000000U },
	{ "HZ=250", 2004000000, 3006000000U },
	{ "HZ=300", 2003333000, 3004999500U },
	{ "HZ=1000", 2001000000, 3001500000U },
};

DEFINE_TABLE(rates);

static void clamp_drops_only_what_is_above_the_threshold(struct kunit *test)
{
	const struct rate *row = test->param_value;
	u32 at = row->threshold;

	KUNIT_EXPECT_EQ(test, psiscope_clamp_ns(row->period), at);
	KUNIT_EXPECT_EQ(test, psiscope_clamp(at - 1, row->period), at - 1);
	KUNIT_EXPECT_EQ(test, psiscope_clamp(at, row->period), at);
	KUNIT_EXPECT_EQ(test, psiscope_clamp(at + 1, row->period), 0);
	KUNIT_EXPECT_EQ(test, psiscope_clamp(U32_MAX, row->period), 0);
}

static void clamp_keeps_what_a_sign_test_would_drop(struct kunit *test)
{
	const struct rate *row = test->param_value;
	u32 honest = 2500 * MSEC;

	KUNIT_ASSERT_LT(test, (s32)honest, 0);
	KUNIT_EXPECT_EQ(test, psiscope_clamp(honest, row->period), honest);
}

static const struct reading {
	const char *name;
	u32 times;
	u32 prev;
	bool active;
	s64 since_start;
	u32 sample;
	u32 pending;
} readings[] = {
	{ "no change", 700, 700, false, 0, 700, 0 },
	{ "concluded time", 900, 700, false, 0, 900, 200 },
	{ "another state's live time", 900, 700, false, 50, 900, 200 },
	{ "live time", 900, 700, true, 50, 950, 250 },
	{ "times_prev ahead in a stall", 900, 1000, true, 150, 1050, 50 },
	{ "times has wrapped", 4, 4294967290U, false, 0, 4, 10 },
	{ "live time wraps it", 4294967290U, 4294967290U, true, 16, 10, 16 },
	{ "live beyond 32 bits", 0, 0, true, 5000000000, 705032704, 705032704 },
	{ "oversampled", 1000, 1500, false, 0, 1000, 4294966796U },
	{ "clock skew", 1000, 1000, true, -371, 629, 4294966925U },
};

DEFINE_TABLE(readings);

static void pending_is_sample_less_previous_modulo_u32(struct kunit *test)
{
	const struct reading *row = test->param_value;
	const int s = PSISCOPE_MEM_SOME;
	struct psiscope_cpu cpu = {
		.now = EPOCH,
		.state_start = EPOCH - row->since_start,
		.active = STATE(NONIDLE) | (row->active ? BIT(s) : 0),
	};

	cpu.times[s] = row->times;
	cpu.times_prev[PSISCOPE_AVGS][s] = row->prev;
	KUNIT_EXPECT_EQ(test, psiscope_live(&cpu), row->since_start);
	KUNIT_EXPECT_EQ(test, psiscope_sample(&cpu, s), row->sample);
	KUNIT_EXPECT_EQ(test, psiscope_pending(&cpu, PSISCOPE_AVGS, s), row->pending);
	/* The other aggregator has a row of its own, which is still 0. */
	KUNIT_EXPECT_EQ(test, psiscope_pending(&cpu, PSISCOPE_POLL, s), row->sample);
}

static void cpu_with_no_active_state_has_no_live_time(struct kunit *test)
{
	struct psiscope_cpu cpu = { .now = EPOCH };

	KUNIT_EXPECT_EQ(test, psiscope_live(&cpu), 0);
	cpu.active = STATE(ONCPU);
	KUNIT_EXPECT_EQ(test, psiscope_live(&cpu), 0);
}

static const struct suspect {
	const char *name;
	u32 delta;
	s64 elapsed;
	enum psiscope_verdict verdict;
} suspects[] = {
	{ "nothing", 0, 2 * SEC, PSISCOPE_HONEST },
	{ "at the threshold", THRESHOLD, 0, PSISCOPE_HONEST },
	{ "above the threshold", THRESHOLD + 1, 2 * SEC, PSISCOPE_UNDERFLOW },
	{ "-500 ns", 4294966796U, 2 * SEC, PSISCOPE_UNDERFLOW },
	{ "a guest stopped for 3.5 s", 3500 * MSEC, 3600 * MSEC, PSISCOPE_LATE },
	{ "within the slack", 3500 * MSEC, 3400 * MSEC, PSISCOPE_LATE },
	{ "beyond the slack", 3500 * MSEC + 1, 3400 * MSEC, PSISCOPE_UNDERFLOW },
	{ "time enough for any delta", U32_MAX, 60 * SEC, PSISCOPE_LATE },
	{ "a clock that steps back", 4294966796U, -1, PSISCOPE_UNDERFLOW },
};

DEFINE_TABLE(suspects);

static void underflow_is_a_delta_above_the_time_passed(struct kunit *test)
{
	const struct suspect *row = test->param_value;

	KUNIT_EXPECT_EQ(test, row->verdict,
			psiscope_judge(row->delta, PERIOD, EPOCH, EPOCH + row->elapsed));
}

static void averager_last_sampled_no_earlier_than_its_update(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	u64 since = 0;

	fixture_wait(snap, SEC);
	KUNIT_EXPECT_TRUE(test, psiscope_sampled_since(snap, PSISCOPE_AVGS, &since));
	KUNIT_EXPECT_EQ(test, since, EPOCH);
}

/* No trigger is polled less often than once a second. */
static const struct poll {
	const char *name;
	u64 next_update;
	u64 until;
	bool polling;
	u64 since;
} polls[] = {
	{ "never had a trigger", U64_MAX, 0, false },
	{ "its last trigger is gone", 50 * SEC, 0, false },
	{ "gone quiet", U64_MAX, 50 * SEC, false },
	{ "polling", 50 * SEC, 51 * SEC, true, 49 * SEC },
	{ "polling just after boot", 300 * MSEC, SEC, true, 0 },
};

DEFINE_TABLE(polls);

static void poll_deltas_count_only_while_polling(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	const struct poll *row = test->param_value;
	u64 since = 1;

	snap->poll_next_update = row->next_update;
	snap->poll_until = row->until;
	KUNIT_EXPECT_EQ(test, psiscope_sampled_since(snap, PSISCOPE_POLL, &since),
			row->polling);
	if (row->polling)
		KUNIT_EXPECT_EQ(test, since, row->since);
}

static struct kunit_case cases[] = {
	TABLE_CASE(clamp_drops_only_what_is_above_the_threshold, rates),
	TABLE_CASE(clamp_keeps_what_a_sign_test_would_drop, rates),
	TABLE_CASE(pending_is_sample_less_previous_modulo_u32, readings),
	KUNIT_CASE(cpu_with_no_active_state_has_no_live_time),
	TABLE_CASE(underflow_is_a_delta_above_the_time_passed, suspects),
	KUNIT_CASE(averager_last_sampled_no_earlier_than_its_update),
	TABLE_CASE(poll_deltas_count_only_while_polling, polls),
	{}
};

DEFINE_SUITE(delta, cases);
