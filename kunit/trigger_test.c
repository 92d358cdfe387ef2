// SPDX-License-Identifier: GPL-2.0
/* Telling a stale trigger from a starved one, and both from a sound one. */
#include "../module/core/aggregate.h"
#include "../module/core/decode.h"
#include "fixture.h"
#include "rng.h"

#define STALL	PSISCOPE_CPU_SOME

enum answer { SOUND, STALE, STARVED, UNDECIDED };

static enum answer judge(struct kunit *test, const struct psiscope_trigger *trigger,
			 const struct psiscope_snapshot *snap)
{
	struct psiscope_report report = fixture_report(test);
	const char *line = report_text(&report)->data;

	PSISCOPE_EXAMINE(&report, TRIGGER, 42, .snap = snap, .trigger = trigger);
	KUNIT_EXPECT_EQ(test, report.errors, 0);
	KUNIT_EXPECT_LE(test, report.warnings + report.undecided, 1);
	KUNIT_EXPECT_EQ(test, psiscope_report_skipped(&report), !report.undecided ? 0 :
			BIT(PSISCOPE_FIND_STALE_TRIGGER) | BIT(PSISCOPE_FIND_TRIGGER_STARVED));
	if (report.warnings)
		return str_has_prefix(line, "stale-trigger ") ? STALE : STARVED;
	return report.undecided ? UNDECIDED : SOUND;
}

/* The trigger is "some 1000000 2000000", and its window began @age ago at @seed. */
static const struct arming {
	const char *name;
	enum psiscope_aggregator aggregator;
	u64 age;
	u64 seed;
	u64 total_avgs;
	u64 total_poll;
	u64 avg_total;
	u64 prev_growth;
	u64 last_event;
	enum answer answer;
} armings[] = {
	{ "before any stall", .age = SEC },
	{ "just after 3 s of stall", .age = MSEC, .total_avgs = 3 * SEC, .answer = STALE },
	{ "privileged", PSISCOPE_POLL, .age = MSEC, .total_avgs = 3 * SEC },
	{ "in a later window", .age = MSEC, .total_avgs = 3 * SEC, .prev_growth = 1 },
	{ "stalled ever since", .age = 3 * SEC, .total_avgs = 3100 * MSEC },
	{ "stalled for longer than that", .age = 3 * SEC, .total_avgs = 3100 * MSEC + 1,
	  .answer = STALE },
	{ "enough stall to fire, of no known date", .age = 60 * SEC, .total_avgs = SEC,
	  .avg_total = SEC, .answer = UNDECIDED },
	{ "too little to fire", .age = 60 * SEC, .total_avgs = SEC - 1, .avg_total = SEC - 1 },
	{ "it has fired for its own stall", .age = 60 * SEC, .total_avgs = SEC,
	  .avg_total = SEC, .last_event = EPOCH - SEC },
	{ "both totals in step", .age = MSEC, .seed = 9 * SEC, .total_avgs = 9 * SEC,
	  .total_poll = 9 * SEC, .avg_total = 9 * SEC },
	{ "the poller is a period ahead", .age = MSEC, .seed = 9 * SEC,
	  .total_avgs = 7 * SEC, .total_poll = 9 * SEC, .avg_total = 7 * SEC },
	{ "the poller is ahead for good", .age = MSEC, .seed = 9 * SEC,
	  .total_avgs = SEC, .total_poll = 9 * SEC, .avg_total = SEC, .answer = STALE },
	{ "more stall than time before it was armed", .age = EPOCH - 5 * SEC,
	  .total_avgs = 6 * SEC, .avg_total = 5 * SEC + 1, .answer = STARVED },
	{ "a later window is full", .age = 4 * SEC, .seed = 9 * SEC, .prev_growth = 1,
	  .total_avgs = 10 * SEC, .avg_total = 10 * SEC, .answer = STARVED },
	{ "a later window is nearly full", .age = 4 * SEC, .seed = 9 * SEC, .prev_growth = 1,
	  .total_avgs = 11 * SEC, .avg_total = 10 * SEC - 1 },
	{ "a later window has fired", .age = 4 * SEC, .seed = 9 * SEC, .prev_growth = 1,
	  .total_avgs = 11 * SEC, .avg_total = 11 * SEC, .last_event = EPOCH - 2 * SEC },
	{ "and has filled further since", .age = 4 * SEC, .seed = 9 * SEC, .prev_growth = 1,
	  .total_avgs = 12 * SEC, .avg_total = 11 * SEC + 1, .last_event = EPOCH - 2 * SEC,
	  .answer = STARVED },
};

DEFINE_TABLE(armings);

static struct psiscope_trigger armed(const struct arming *row)
{
	return (struct psiscope_trigger) {
		.cgroup = 42,
		.state = STALL,
		.aggregator = row->aggregator,
		.threshold = SEC,
		.window = 2 * SEC,
		.window_start = EPOCH - row->age,
		.window_value = row->seed,
		.prev_growth = row->prev_growth,
		.last_event = row->last_event,
		.now = EPOCH,
		.total = { row->total_avgs, row->total_poll },
		.avg_total = row->avg_total,
	};
}

static void what_a_trigger_alone_proves(struct kunit *test)
{
	const struct arming *row = test->param_value;
	struct psiscope_trigger trigger = armed(row);

	KUNIT_EXPECT_EQ(test, judge(test, &trigger, NULL), row->answer);
}

static void each_line_has_its_evidence(struct kunit *test)
{
	const struct arming row = { .age = 4, .seed = 5, .total_avgs = 3 * SEC, .total_poll = 6 };
	struct psiscope_report report = fixture_report(test);
	struct psiscope_trigger trigger = armed(&row);

	PSISCOPE_EXAMINE(&report, TRIGGER, 42, .trigger = &trigger);
	trigger.prev_growth = 1;
	trigger.avg_total = 3 * SEC;
	PSISCOPE_EXAMINE(&report, TRIGGER, 42, .trigger = &trigger);
	KUNIT_EXPECT_STREQ(test, report_text(&report)->data,
			   "stale-trigger severity=warning cgroup=42 state=cpu_some threshold_ns=1000000000 window_ns=2000000000 window_value=5 total_poll=6 total_avgs=3000000000 age_ns=4\n"
			   "trigger-starved severity=warning cgroup=42 state=cpu_some threshold_ns=1000000000 window_ns=2000000000 window_value=5 total_avgs=3000000000 age_ns=4 remedy=read-less-often-or-arm-with-CAP_SYS_RESOURCE\n");
}

/* Let @ns pass, @percent of it in a stall, and update the averages as a reader does. */
static void pass(struct psiscope_snapshot *snap, u64 ns, u32 percent)
{
	fixture_wait(snap, ns);
	snap->total[PSISCOPE_AVGS][STALL] += div_u64(ns * percent, 100);
	psiscope_average(snap);
}

/* Periods at 60% and then at 0, before it is armed and after. No worker ever judges it. */
static const struct history {
	const char *name;
	int periods[4];
	enum answer answer;
} histories[] = {
	{ "no update since", { 2, 5, 0, 0 }, STALE },
	{ "only idle updates since", { 2, 2, 0, 5 }, STALE },
	{ "too long ago to date", { 2, 2, 0, 200 }, UNDECIDED },
	{ "one update with stall", { 0, 0, 1, 0 }, STARVED },
	{ "many", { 0, 0, 100, 0 }, STARVED },
	{ "and calm again", { 0, 0, 4, 10 }, STARVED },
	{ "stalled before as well", { 2, 0, 2, 0 }, STARVED },
	{ "stalled for long before", { 200, 0, 3, 0 }, STARVED },
};

DEFINE_TABLE(histories);

static void averages_tell_stale_from_starved(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_trigger trigger = armed(&armings[0]);
	const struct history *row = test->param_value;
	int phase, i;

	for (phase = 0; phase < 4; phase++) {
		if (phase == 2)
			trigger.window_start = snap->now + MSEC;
		for (i = 0; i < row->periods[phase]; i++)
			pass(snap, PERIOD, phase % 2 ? 0 : 60);
	}
	trigger.now = snap->now + 60 * SEC;
	trigger.total[PSISCOPE_AVGS] = snap->total[PSISCOPE_AVGS][STALL];
	trigger.avg_total = snap->avg_total[STALL];
	KUNIT_EXPECT_EQ(test, judge(test, &trigger, snap), row->answer);

	snap->unlocked = BIT(PSISCOPE_AVGS);
	KUNIT_EXPECT_EQ(test, judge(test, &trigger, snap), judge(test, &trigger, NULL));
}

static void deferred_event_that_an_update_passed_by_is_starved(struct kunit *test)
{
	const struct arming row = { .age = SEC, .prev_growth = 1, .last_event = EPOCH - 2 * SEC };
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_trigger trigger = armed(&row);

	KUNIT_EXPECT_EQ(test, judge(test, &trigger, snap), SOUND);
	trigger.pending = true;
	KUNIT_EXPECT_EQ(test, judge(test, &trigger, snap), STARVED);
	trigger.last_event++;
	KUNIT_EXPECT_EQ(test, judge(test, &trigger, snap), SOUND);
}

/* Updates that are punctual, late, or after a long sleep, and leave no backlog. */
static void random_updates(struct psiscope_snapshot *snap, struct rng *rng, bool stalled)
{
	u32 most = rng_one_in(rng, 2) ? 100 : 3;
	u32 n = rng_upto(rng, rng_one_in(rng, 8) ? 100 : 6);

	for (; n; n--) {
		u64 ns = snap->next_update > snap->now ? snap->next_update - snap->now : 1;

		if (rng_one_in(rng, 4))
			ns += rng_upto(rng, PERIOD);
		if (rng_one_in(rng, 8))
			ns += PERIOD * rng_upto(rng, 70);
		if (stalled)
			snap->total[PSISCOPE_AVGS][STALL] += PERIOD / 100 * rng_upto(rng, most);
		pass(snap, ns, 0);
	}
	snap->total[PSISCOPE_AVGS][STALL] = snap->avg_total[STALL];
}

static void averages_never_misdate_a_stall(struct kunit *test)
{
	struct psiscope_snapshot *start = fixture_snapshot(test, 1);
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	u32 dated[2] = {};
	struct rng rng;
	int i;

	rng_init(&rng, 0);
	for (i = 0; i < 10000; i++) {
		bool after = i % 2, said[2];
		u64 time;

		memcpy(snap, start, psiscope_snapshot_size(1));
		random_updates(snap, &rng, !after);
		fixture_wait(snap, 1 + rng_upto(&rng, 2 * PERIOD));
		time = snap->now;
		random_updates(snap, &rng, after);

		said[false] = psiscope_averaged_before(snap, STALL, time);
		said[true] = psiscope_averaged_after(snap, STALL, time);
		KUNIT_ASSERT_FALSE_MSG(test, said[!after], "round %d of seed %u", i, rng_seed);
		dated[after] += said[after];
	}
	/* Or answering "no" to all would pass. */
	KUNIT_EXPECT_GT(test, dated[false], 500);
	KUNIT_EXPECT_GT(test, dated[true], 500);
}

static struct kunit_case cases[] = {
	TABLE_CASE(what_a_trigger_alone_proves, armings),
	KUNIT_CASE(each_line_has_its_evidence),
	TABLE_CASE(averages_tell_stale_from_starved, histories),
	KUNIT_CASE(deferred_event_that_an_update_passed_by_is_starved),
	KUNIT_CASE(averages_never_misdate_a_stall),
	{}
};

DEFINE_SUITE(trigger, cases);
