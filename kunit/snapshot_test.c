// SPDX-License-Identifier: GPL-2.0
#include "fixture.h"

enum field { RATE, PERIOD_NS, STATES, ANSWER, CLOCK, UNLOCKED, CPUS, SECOND_ID };

/* One change to a sound snapshot of the CPUs 4 and 5. */
static const struct change {
	const char *name;
	enum field field;
	u64 value;
	bool valid;
} changes[] = {
	{ "hz 0", RATE, 0, false },
	{ "hz 1", RATE, 1, true },
	{ "the highest hz", RATE, 100000, true },
	{ "hz too high", RATE, 100001, false },
	{ "period 0", PERIOD_NS, 0, false },
	{ "the longest period", PERIOD_NS, U32_MAX, true },
	{ "period beyond 32 bits", PERIOD_NS, 1ULL << 32, false },
	{ "no irq_full", STATES, 0xbf, true },
	{ "no nonidle", STATES, 0x7f, false },
	{ "no io_some", STATES, 0xfe, false },
	{ "an unknown state", STATES, 0x1ff, false },
	{ "the last answer", ANSWER, 2, true },
	{ "an unknown answer", ANSWER, 3, false },
	{ "the last clock", CLOCK, 1, true },
	{ "an unknown clock", CLOCK, 2, false },
	{ "both locks stuck", UNLOCKED, 3, true },
	{ "an unknown lock", UNLOCKED, 4, false },
	{ "no CPU", CPUS, 0, false },
	{ "one CPU", CPUS, 1, true },
	{ "a CPU twice", SECOND_ID, 4, false },
	{ "CPUs out of order", SECOND_ID, 3, false },
	{ "the highest CPU", SECOND_ID, 8191, true },
	{ "a CPU too high", SECOND_ID, 8192, false },
};

DEFINE_TABLE(changes);

static void only_what_a_capture_can_give_is_valid(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 2);
	const struct change *row = test->param_value;

	snap->cpu[0].id = 4;
	snap->cpu[1].id = 5;
	KUNIT_ASSERT_TRUE(test, psiscope_snapshot_valid(snap));

	switch (row->field) {
	case RATE:
		snap->hz = row->value;
		break;
	case PERIOD_NS:
		snap->period_ns = row->value;
		break;
	case STATES:
		snap->states = row->value;
		break;
	case ANSWER:
		snap->kernel_clamp = row->value;
		break;
	case CLOCK:
		snap->clock = row->value;
		break;
	case UNLOCKED:
		snap->unlocked = row->value;
		break;
	case CPUS:
		snap->nr_cpus = row->value;
		break;
	case SECOND_ID:
		snap->cpu[1].id = row->value;
		break;
	}
	KUNIT_EXPECT_EQ(test, psiscope_snapshot_valid(snap), row->valid);
}

static void broken_kernels_counters_are_valid(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, psiscope_snapshot_valid(fixture_widest(test, 2)));
}

static void size_has_room_for_every_cpu(struct kunit *test)
{
	KUNIT_EXPECT_GE(test, psiscope_snapshot_size(8192),
			offsetof(struct psiscope_snapshot, cpu[8192]));
}

static struct kunit_case cases[] = {
	TABLE_CASE(only_what_a_capture_can_give_is_valid, changes),
	KUNIT_CASE(broken_kernels_counters_are_valid),
	KUNIT_CASE(size_has_room_for_every_cpu),
	{}
};

DEFINE_SUITE(snapshot, cases);
