// SPDX-License-Identifier: GPL-2.0
/* The three averages. Every read also holds them to the oracle, which is tight to 0.01. */
#include <math.h>

#include "../steps/steps.h"

/* After a step to that percentage, an average has covered 1 - e^(-t / horizon) of the way. */
static void expect_curve(struct group *group, enum state state, double percent, int periods)
{
	static const int horizons[NR_AVERAGES] = { 10, 60, 300 };
	struct reading reading = read_state(group, state);

	for (int w = 0; w < NR_AVERAGES; w++) {
		double wanted = percent * (1 - exp(-2.0 * periods / horizons[w]));

		EXPECT(fabs(reading.average[w] - wanted) < 1.5,
		       "after %d periods at %.0f%%, avg%d is %.2f, and must be about %.2f", periods,
		       percent, horizons[w], reading.average[w], wanted);
	}
}

TEST(a_stall_from_boot_is_averaged_from_boot)
{
	enum state state = choose(CPU_FULL);

	BOOT(.cpus = 2, .housekeeping = true, .clock = 1);
	stall_begin(task_make(ROOT, 0), state);
	for (int periods = 1; periods <= 5; periods++) {
		pass(PERIOD);
		expect_curve(ROOT, state, 100, periods);
	}
}

TEST(a_cgroup_is_averaged_from_its_birth)
{
	u64 age = ONE_OF(1 * SECOND, 1ULL << 32, (1ULL << 32) - 2001 * MS, 400 * 86400 * SECOND);
	struct group *group;

	BOOT(.cpus = 2, .housekeeping = true, .clock = 1);
	pass(age - 1);
	group = group_make(ROOT, "a");
	stall_begin(task_make(group, 0), IO_SOME);
	pass(PERIOD);
	expect_curve(group, IO_SOME, 100, 1);
}

TEST(a_steady_load_is_reached_and_left_again)
{
	int percent = ONE_OF(1, 37, 100);
	struct task *task = boot_with_task(true);
	u64 busy = PERIOD / 100 * percent;

	for (int periods = 10; periods <= 400; periods += 10) {
		stall_often(task, MEM_SOME, busy, PERIOD - busy, 10);
		expect_curve(task->group, MEM_SOME, percent, periods);
	}
	for (int i = 0; i < 40; i++) {
		pass(PERIOD);
		read_group(task->group);
	}
	pass(4000 * SECOND);
	expect_curve(task->group, MEM_SOME, 0, 0);
}

TEST(reads_within_a_period_change_no_average)
{
	stall_begin(boot_with_task(false), IO_SOME);
	for (int i = 1; i <= 50; i++) {
		pass(PERIOD / 20);
		expect_curve(ROOT, IO_SOME, 100, i / 20);
	}
}

TEST(a_read_at_the_edge_of_a_period)
{
	int periods = ONE_OF(1, 2, 3), offset = ONE_OF(-1, 0, 1);
	struct task *task = boot_with_task(choose(2));

	stall(task, IO_SOME, SECOND);
	freeze(periods * PERIOD + offset - SECOND);
	read_group(task->group);
	freeze(1);
	read_group(task->group);
	stall(task, IO_SOME, SECOND);
	pass(PERIOD);
}

TEST(idle_periods_decay_the_averages)
{
	u64 periods = ONE_OF(3, 4, 5, 12, 100, 1000, 1000000);
	struct task *task = boot_with_task(true);

	stall(task, IO_SOME, 100 * PERIOD);
	read_group(task->group);
	idle_for(periods * PERIOD + SECOND);
	read_group(task->group);
	stall(task, IO_SOME, 2 * PERIOD);
}

TEST(a_late_sample_does_not_shift_the_later_ones)
{
	stall_begin(boot_with_task(false), IO_SOME);
	freeze(PERIOD + 900 * MS);
	expect_curve(ROOT, IO_SOME, 100, 1);
	freeze(PERIOD - 900 * MS);
	expect_curve(ROOT, IO_SOME, 100, 2);
}

/* A period is missed, so the one that is sampled is shorter than the stall. */
TEST(stall_beyond_a_period_waits_for_the_next)
{
	struct task *task = boot_with_task(false);
	double first;

	stall_begin(task, IO_SOME);
	freeze(PERIOD + 900 * MS);
	stall_end(task);
	freeze(PERIOD - 900 * MS);
	expect_curve(ROOT, IO_SOME, 100, 1);
	first = read_state(ROOT, IO_SOME).average[2];
	freeze(PERIOD);
	EXPECT(read_state(ROOT, IO_SOME).average[2] > first,
	       "the 900 ms that did not fit into one period never reach the averages");
}
