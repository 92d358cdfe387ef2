// SPDX-License-Identifier: GPL-2.0
/* The averaging worker and the monitor thread: asleep when idle, and awake when needed. */
#include "../steps/steps.h"

#define SCHED_FIFO	1

/* With PSI's threads on the task's CPU and on another, in the root and in a cgroup. */
static struct task *boot_every_way(void)
{
	BOOT(.cpus = 2, .housekeeping = choose(2));
	return task_make(choose(2) ? group_make(ROOT, "a") : ROOT, 0);
}

TEST(averaging_stops_on_an_idle_machine)
{
	struct task *task = boot_every_way();

	stall(task, ONE_OF(IO_SOME, MEM_SOME, CPU_SOME), 5 * SECOND);
	pass(4 * PERIOD);
	expect_worker_runs(task->group, 60 * SECOND, 0, 0);
	expect_worker_runs(ROOT, 60 * SECOND, 0, 0);
}

TEST(averaging_stops_in_an_idle_cgroup_of_a_busy_machine)
{
	struct group *group;

	BOOT(.cpus = 2);
	group = group_make(ROOT, "a");
	stall(task_make(group, 0), IO_SOME, SECOND);
	task_run(task_make(ROOT, 0));
	task_run(task_make(ROOT, 1));
	pass(3 * PERIOD);
	expect_worker_runs(group, 60 * SECOND, 0, 0);
}

TEST(averaging_stops_in_a_hidden_cgroup_and_starts_when_it_is_shown)
{
	struct task *task = boot_with_task(true);

	group_hide(task->group, true);
	BLOCK(task, .iowait = true);
	expect_worker_runs(task->group, 5 * PERIOD, 0, 0);
	group_hide(task->group, false);
	expect_worker_runs(task->group, PERIOD + jiffy, 1, 1);
}

TEST(any_change_starts_the_averaging_again)
{
	struct task *task = boot_every_way();

	stall(task, IO_SOME, SECOND);
	pass(60 * SECOND);
	task_wake(task, 0);
	expect_worker_runs(task->group, PERIOD + jiffy, 1, 1);
}

/* The worker may have stopped for a lone task on its own CPU. */
TEST(a_switch_alone_starts_the_averaging_again)
{
	bool leaves = choose(2);
	struct task *task;

	BOOT();
	/* Or the system's worker would preempt the task, which is a change too. */
	group_hide(ROOT, true);
	task = task_make(group_make(ROOT, "a"), 0);
	task_wake(task, 0);
	pass(2 * PERIOD);
	task_run(task);
	if (leaves)
		BLOCK(task, .iowait = true);
	expect_worker_runs(task->group, PERIOD + jiffy, 1, 2);
}

TEST(averaging_keeps_pace_with_another_cpu)
{
	struct task *task;

	BOOT(.cpus = 3, .housekeeping = true);
	task = task_make(group_make(ROOT, "a"), choose(2));
	if (choose(2))
		task_run(task);
	else
		BLOCK(task, .iowait = true);
	expect_worker_runs(task->group, 1000 * PERIOD + 2 * jiffy, 1000, 1001);
}

TEST(averaging_keeps_pace_with_its_own_cpu)
{
	int kind = choose(3);
	struct task *task;

	BOOT();
	task = task_make(ROOT, 0);
	task_memstall(task, kind == 0);
	if (kind == 2)
		task_wake(task, 0);
	else
		BLOCK(task, .iowait = kind == 1);
	expect_worker_runs(ROOT, 20 * PERIOD + 2 * jiffy, 20, 21);
}

TEST(a_group_has_one_monitor_while_it_has_a_privileged_trigger)
{
	struct group *group = boot_every_way()->group;
	struct watch *first, *second;

	if (tree->unprivileged)
		arm(group, IO_SOME, SECOND, 2 * SECOND, &unprivileged);
	EXPECT(!psi_thread(0), "an unprivileged user has started a real-time thread");
	first = arm(group, IO_SOME, 100 * MS, SECOND, &privileged);
	second = arm(group, MEM_SOME, 100 * MS, SECOND, &privileged);
	EXPECT(psi_thread(0) && !psi_thread(1), "two triggers must share one thread");
	disarm(first);
	EXPECT(psi_thread(0), "the thread is gone, though a trigger is left");
	disarm(second);
	EXPECT(!psi_thread(0), "the thread lives on without a privileged trigger");
}

/* The creator has CAP_SYS_RESOURCE, but may not set a policy itself. */
TEST(the_monitor_has_the_lowest_real_time_priority)
{
	struct task *task = boot_every_way();
	const struct task_struct *thread;

	arm(task->group, IO_SOME, 100 * MS, SECOND, &privileged);
	stall(task, IO_SOME, 10 * MS);
	EXPECT(psi_thread(0), "there is no monitor thread");
	thread = &psi_thread(0)->core;
	EXPECT(thread->policy == SCHED_FIFO && thread->rt_priority == 1,
	       "%s has policy %d and priority %d, and must have SCHED_FIFO and 1", thread->comm,
	       thread->policy, thread->rt_priority);
}

TEST(the_monitor_sleeps_through_stalls_that_nobody_watches)
{
	struct task *task = boot_every_way();

	arm(task->group, MEM_SOME, 100 * MS, SECOND, &privileged);
	disarm(arm(task->group, IO_SOME, 100 * MS, SECOND, &privileged));
	pass(2 * SECOND);
	task_interrupt(task, MS, NULL);
	BLOCK(task, .iowait = true);
	expect_polls(10 * SECOND, 0, 0);
}

TEST(the_monitor_looks_ten_times_in_a_window)
{
	u64 window = ONE_OF(500 * MS, 10 * SECOND);
	struct task *task = boot_every_way();

	arm(task->group, IO_SOME, window / 2, window, &privileged);
	BLOCK(task, .iowait = true);
	expect_polls(10 * window, 100 * window / (window + 10 * jiffy) - 1, 101);
}

TEST(the_monitor_starts_with_a_stall_and_stops_a_window_after_it)
{
	u64 window = ONE_OF(500 * MS, 10 * SECOND);
	struct task *task = boot_every_way();

	arm(task->group, IO_SOME, window / 2, window, &privileged);
	pass(2 * window);
	for (int i = 0; i < 2; i++) {
		BLOCK(task, .iowait = true);
		expect_polls(jiffy, 1, 1);
		pass(window / 4);
		BLOCK(task);
		expect_polls(window / 2, 4, 6);
		expect_polls(window / 2, 4, 6);
		pass(window / 4 + 4 * jiffy);
		expect_polls(10 * window, 0, 0);
	}
}

TEST(the_monitor_starts_with_irq_time_too)
{
	struct task *task = boot_every_way();

	arm(task->group, IRQ_FULL, 100 * MS, SECOND, &privileged);
	task_run(task);
	pass(2 * SECOND);
	task_interrupt(task, MS, NULL);
	expect_polls(jiffy, 1, 1);
}

TEST(the_monitor_follows_the_shortest_window)
{
	bool short_first = choose(2);
	struct task *task = boot_every_way();
	struct watch *watches[3];

	for (int i = 0; i < 3; i++) {
		int n = short_first ? i : 2 - i;

		watches[n] = arm(task->group, IO_SOME, 100 * MS, (1 + 2 * n) * SECOND, &privileged);
	}
	BLOCK(task, .iowait = true);
	expect_polls(30 * SECOND, 285, 305);
	disarm(watches[2]);
	expect_polls(30 * SECOND, 285, 305);
	disarm(watches[0]);
	expect_polls(30 * SECOND, 97, 102);
}

TEST(changes_between_two_looks_do_not_wake_the_monitor)
{
	struct task *task = boot_every_way();
	long polls;

	arm(task->group, IO_SOME, 500 * MS, SECOND, &privileged);
	polls = timer_interrupts;
	stall_often(task, IO_SOME, 8 * MS, 12 * MS, 100);
	polls = timer_interrupts - polls;
	EXPECT(polls <= 22, "the monitor was woken %ld times in two windows", polls);
}

TEST(a_change_during_a_look_does_not_cause_another)
{
	struct task *task = boot_with_task(true);

	arm(task->group, IO_SOME, 5 * SECOND, 10 * SECOND, &privileged);
	BLOCK(task, .iowait = true);
	pass(500 * MS);
	race_next_thread(EVERY_POINT);
	for (long polls = timer_interrupts; polls == timer_interrupts && now < 70 * SECOND;)
		pass(jiffy);
	BLOCK(task, .iowait = true);
	expect_polls(2 * jiffy, 0, 0);
	stop_racing();
	expect_polls(500 * MS, 0, 0);
}
