// SPDX-License-Identifier: GPL-2.0
/* Clocks that run on while PSI works, and clocks that differ between CPUs. */
#include "../steps/steps.h"

#define WHILE	(100 * MS)

/* On a fast machine, and on one where a worker's run lasts for many jiffies. */
static struct task *boot_with_cost(void)
{
	BOOT(.cpus = 2, .housekeeping = choose(2), .clock_cost = ONE_OF(100, 3 * MS));
	return task_make(choose(2) ? group_make(ROOT, "a") : ROOT, 0);
}

TEST(the_averaging_worker_does_not_take_its_own_run_for_activity)
{
	struct task *task = boot_with_cost();

	stall(task, IO_SOME, SECOND);
	pass(5 * PERIOD);
	expect_worker_runs(ROOT, 60 * SECOND, 0, 0);
	expect_worker_runs(task->group, 60 * SECOND, 0, 0);
}

TEST(the_monitor_does_not_take_its_own_run_for_a_stall)
{
	struct task *task = boot_with_cost();

	arm(task->group, IO_SOME, WHILE, SECOND, &privileged);
	stall(task, IO_SOME, SECOND);
	pass(3 * SECOND);
	expect_polls(10 * SECOND, 0, 0);
}

TEST(the_averaging_does_not_drift_by_its_own_run)
{
	struct task *task = boot_with_clock_cost(true, 3 * MS);

	BLOCK(task, .iowait = true);
	expect_worker_runs(task->group, 1000 * PERIOD + SECOND, 1000, 1001);
}

/* The next look is due before this one has ended. */
TEST(the_monitor_goes_on_if_a_look_outlasts_its_period)
{
	struct task *task = boot_with_clock_cost(false, 30 * MS);
	struct watch *watch = arm(ROOT, IO_SOME, WHILE, 500 * MS, &privileged);

	/* Events are counted after the look that signals them, so their pace is not judged. */
	watch->window = 0;
	stall(task, IO_SOME, 10 * SECOND);
	expect_events(watch, 10, 21);
}

/* Only the changes that begin and end the stall may count for more or less. */
TEST(no_time_is_lost_or_counted_twice_between_changes)
{
	struct task *task, *other;
	u64 earliest, begun, ending, total;

	BOOT(.clock_cost = US);
	task = task_make(group_make(group_make(ROOT, "a"), "b"), 0);
	other = task_make(task->group, 0);
	earliest = now;
	BLOCK(task, .iowait = true);
	begun = now;
	say("1000 times, t2 runs, has a tick, stalls on memory and sleeps");
	muted++;
	for (int i = 0; i < 1000; i++) {
		task_interrupt(other, 100, NULL);
		stall(other, MEM_SOME, 100 * US);
	}
	muted--;
	ending = now;
	task_wake(task, 0);
	for (struct group *group = task->group; group; group = group->parent) {
		total = read_total(group, IO_SOME);
		EXPECT(total >= (ending - begun) / US && total <= (now - earliest) / US,
		       "\"io some\" of %s has a total of %llu us, for a stall of %llu", group->path,
		       total, (ending - begun) / US);
	}
}

/* cpu_clock() is then right for the CPU that it is asked for, and any other clock is not. */
TEST(clocks_that_differ_between_cpus_do_no_harm)
{
	int cpu = choose(3), other = choose(3);
	struct task *task;

	BOOT(.cpus = 3, .skew = 20 * MS, .unstable_clock = true);
	task = task_make(group_make(ROOT, "a"), cpu);
	act_from(other);
	BLOCK(task, .iowait = true);
	expect_stall(task->group, IO_SOME, 0);
	pass(WHILE);
	task_move(task, ROOT);
	expect_stall(ROOT, IO_SOME, WHILE);
	pass(WHILE);
	if (tree->hiding)
		group_hide(ROOT, true);
	task_wake(task, cpu);
	if (tree->hiding)
		group_hide(ROOT, false);
	pass(WHILE);
	expect_stall(ROOT, IO_SOME, 2 * WHILE);
	expect_stall(ROOT, CPU_SOME, WHILE);
}

/* On this one CPU, sched_clock() is 10 s ahead of local_clock(). The oracle judges each read. */
TEST(the_averages_go_by_one_clock)
{
	struct task *task;

	BOOT(.skew = 20 * SECOND, .unstable_clock = true);
	task = task_make(group_make(ROOT, "a"), 0);
	BLOCK(task_make(task->group, 0), .iowait = true);
	task_run(task);
	expect_worker_runs(task->group, 3 * PERIOD + SECOND, 3, 3);
	read_group(task->group);
	expect_worker_runs(task->group, 3 * PERIOD, 3, 3);
}

/* The worker and a reader can be on CPUs whose sched_clock() differ, either way round. */
TEST(averages_and_triggers_bear_a_clock_that_steps_back)
{
	const struct cred *cred = choose(2) ? &unprivileged : &privileged;
	struct watch *watch;
	struct task *task;

	BOOT(.cpus = 2, .skew = 20 * MS, .unstable_clock = true);
	task = task_make(ROOT, 0);
	act_from(1);
	watch = arm(ROOT, IO_SOME, SECOND, 2 * SECOND, cred);
	stall(task, IO_SOME, WHILE);
	pass(PERIOD - WHILE - 10 * MS);
	read_group(ROOT);
	act_from(0);
	read_group(ROOT);
	expect_events(watch, 0, 0);
	stall(task, IO_SOME, 3 * PERIOD);
	expect_events(watch, 2, 4);
	EXPECT(read_state(ROOT, IO_SOME).average[0] > 25, "avg10 does not follow a stall of 6 s");
}

/* The 32-bit times then step back by the skew, which does no harm while they grow in all. */
TEST(a_state_can_begin_ahead_of_the_clock_that_next_sees_it)
{
	bool reader = choose(2);
	struct task *task;

	BOOT(.cpus = 2, .skew = 300);
	task = task_make(ROOT, 1);
	stall(task, IO_SOME, WHILE);
	stall(task, CPU_SOME, WHILE);
	BLOCK(task, .iowait = true);
	act_from(0);
	if (reader)
		read_group(ROOT);
	else
		task_wake(task, 1);
	pass(WHILE);
}
