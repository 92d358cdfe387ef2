// SPDX-License-Identifier: GPL-2.0
/* When a trigger fires. The hosted kernel's suite "model" holds this to the kernel's own code. */
#include "../module/core/monitor.h"
#include "fixture.h"

#define START	(20 * SEC)

/* The window began at START with a total of 1 s, and 100 ms have been added since. */
static const struct estimate {
	const char *name;
	u64 window, age, before, growth;
} estimates[] = {
	{ "the first window",	SEC,	  SEC / 2,  0,		100 * MSEC },
	{ "at its start",	SEC,	  0,	    400 * MSEC,	500 * MSEC },
	{ "a quarter in",	SEC,	  SEC / 4,  400 * MSEC,	400 * MSEC },
	{ "at its end",		SEC,	  SEC,	    400 * MSEC,	100 * MSEC },
	{ "past its end",	SEC,	  SEC + 1,  400 * MSEC,	100 * MSEC },
	/* 5 s less 2^32 ns are 705,032,704 ns. */
	{ "5 s to go, in a u32", 10 * SEC, 5 * SEC, SEC,	100 * MSEC + 70503270 },
};

DEFINE_TABLE(estimates);

static void growth_has_a_part_of_the_window_before(struct kunit *test)
{
	const struct estimate *row = test->param_value;
	struct psiscope_trigger trigger = {
		.window = row->window, .window_start = START, .window_value = SEC,
		.prev_growth = row->before,
	};

	KUNIT_EXPECT_EQ(test, psiscope_trigger_growth(&trigger, START + row->age, SEC + 100 * MSEC),
			row->growth);
}

/*
 * All in ms from START, at HZ=1000. A poller wakes 1 ms into a stall, and then looks every
 * tenth of the window and 1 ms. The averages are updated at 1000, 3001, 5002 and so on.
 */
static const struct story {
	const char *name;
	enum psiscope_aggregator aggregator;
	u32 threshold, window;
	/* It rests and stalls in turn, until these times. */
	u32 turns[5];
	u32 events[3];
} stories[] = {
	{ "at the first look past it", PSISCOPE_POLL, 150, 1000, { 0, 200, 9000 }, { 203 } },
	{ "the first ms is unseen", PSISCOPE_POLL, 150, 1000, { 0, 150, 9000 } },
	{ "just enough", PSISCOPE_POLL, 150, 1000, { 0, 151, 9000 }, { 203 } },
	{ "once a window", PSISCOPE_POLL, 150, 1000, { 0, 2000, 9000 }, { 203, 1213 } },
	{ "held back until the next stall", PSISCOPE_POLL, 150, 1000,
	  { 0, 400, 5000, 5010, 9000 }, { 203, 5102 } },
	{ "two stalls in one window", PSISCOPE_POLL, 150, 1000, { 0, 100, 500, 600, 9000 }, { 607 } },
	{ "two stalls far apart", PSISCOPE_POLL, 150, 1000, { 0, 100, 5000, 5100, 9000 } },
	{ "at an update", PSISCOPE_AVGS, 500, 2000, { 100, 600, 9000 }, { 1000 } },
	{ "too little for one", PSISCOPE_AVGS, 500, 2000, { 100, 599, 9000 } },
	{ "held back until an update", PSISCOPE_AVGS, 500, 4000, { 0, 2000, 9000 }, { 1000, 5002 } },
};

DEFINE_TABLE(stories);

static void events_come_at_these_times(struct kunit *test)
{
	const struct story *row = test->param_value;
	struct psiscope_monitor monitor = {
		.trigger = {
			.aggregator = row->aggregator, .threshold = row->threshold * MSEC,
			.window = row->window * MSEC,
		},
	};
	int fired = 0;

	psiscope_monitor_arm(&monitor, 1000, START, SEC);
	for (int i = 0; i < ARRAY_SIZE(row->turns) && (!i || row->turns[i]); i++) {
		u64 end = START + row->turns[i] * MSEC;
		u64 total = monitor.total + (i % 2 ? end - monitor.now : 0);

		while (psiscope_monitor_run(&monitor, end, total))
			KUNIT_ASSERT_EQ(test, monitor.now - START, row->events[fired++] * MSEC);
	}
	KUNIT_EXPECT_EQ(test, row->events[fired], 0);
}

/* A fifth of 100 s: the products would not fit in 64 bits. */
static void a_long_stall_is_spread_evenly(struct kunit *test)
{
	struct psiscope_monitor monitor = {
		.trigger = { .aggregator = PSISCOPE_AVGS, .threshold = SEC, .window = 10 * SEC },
	};

	psiscope_monitor_arm(&monitor, 1000, START, 8 * SEC);
	KUNIT_ASSERT_TRUE(test, psiscope_monitor_run(&monitor, START + 100 * SEC, 20 * SEC));
	KUNIT_EXPECT_EQ(test, monitor.total, 1600 * MSEC);
	KUNIT_EXPECT_EQ(test, monitor.peak, 1600 * MSEC);
}

static struct kunit_case cases[] = {
	TABLE_CASE(growth_has_a_part_of_the_window_before, estimates),
	TABLE_CASE(events_come_at_these_times, stories),
	KUNIT_CASE(a_long_stall_is_spread_evenly),
	{}
};

DEFINE_SUITE(monitor, cases);
