// SPDX-License-Identifier: GPL-2.0
#include "../module/core/layout.h"
#include "fixture.h"

static const struct kernel {
	const char *name;
	struct psiscope_layout layout;
	u32 states;
	/* The state_mask of a CPU with a task running and one waiting. */
	u32 contended;
	/* What the row 10, 11, 12, ... becomes. */
	u32 times[PSISCOPE_NR_STATES];
} kernels[] = {
	{
		.name = "without IRQ time",
		.layout = { { 0, 1, 2, 3, 4, 5, PSISCOPE_ABSENT, 6 }, 7 },
		.states = 0xbf,
		.contended = 0xd0,
		.times = { 10, 11, 12, 13, 14, 15, 0, 16 },
	}, {
		.name = "with IRQ time",
		.layout = { { 0, 1, 2, 3, 4, 5, 6, 7 }, 8 },
		.states = 0xff,
		.contended = 0x190,
		.times = { 10, 11, 12, 13, 14, 15, 16, 17 },
	}, {
		.name = "in another order",
		.layout = { { 7, 6, 5, 4, 3, 2, 1, 0 }, 12 },
		.states = 0xff,
		.contended = 0x1009,
		.times = { 17, 16, 15, 14, 13, 12, 11, 10 },
	},
};

DEFINE_TABLE(kernels);

static void only_the_kernels_states_are_present(struct kunit *test)
{
	const struct kernel *row = test->param_value;

	KUNIT_EXPECT_EQ(test, psiscope_layout_states(&row->layout), row->states);
}

static void mask_means_the_same_on_every_kernel(struct kunit *test)
{
	const struct kernel *row = test->param_value;

	KUNIT_EXPECT_EQ(test, psiscope_layout_active(&row->layout, row->contended),
			STATE(CPU_SOME) | STATE(NONIDLE) | STATE(ONCPU));
	KUNIT_EXPECT_EQ(test, psiscope_layout_active(&row->layout, 0), 0);
	KUNIT_EXPECT_EQ(test, psiscope_layout_active(&row->layout, BIT(20)), 0);
}

static void times_land_in_the_snapshots_order(struct kunit *test)
{
	static const u32 from[] = { 10, 11, 12, 13, 14, 15, 16, 17 };
	const struct kernel *row = test->param_value;
	u32 to[PSISCOPE_NR_STATES];
	int s;

	memset(to, 0xff, sizeof(to));
	psiscope_layout_times(&row->layout, to, from);
	for (s = 0; s < PSISCOPE_NR_STATES; s++)
		KUNIT_EXPECT_EQ_MSG(test, to[s], row->times[s], "state %d", s);
}

static struct kunit_case cases[] = {
	TABLE_CASE(only_the_kernels_states_are_present, kernels),
	TABLE_CASE(mask_means_the_same_on_every_kernel, kernels),
	TABLE_CASE(times_land_in_the_snapshots_order, kernels),
	{}
};

DEFINE_SUITE(layout, cases);
