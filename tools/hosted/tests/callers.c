// SPDX-License-Identifier: GPL-2.0
/* The less usual ways in which the scheduler comes to call PSI's hooks. */
#include "../steps/steps.h"

#define WHILE	(100 * MS)

/* PSI runs on the caller's CPU then, and "current" is whatever that runs. */
TEST(another_cpu_can_wake_requeue_and_migrate_a_task)
{
	bool memstall = choose(2);
	struct task *task, *bystander;

	BOOT(.cpus = 3);
	task = task_make(group_make(ROOT, "a"), 0);
	bystander = task_make(group_make(ROOT, "b"), 2);
	task_memstall(bystander, !memstall);
	task_run(bystander);
	task_memstall(task, memstall);
	BLOCK(task, .iowait = true);
	act_from(2);
	task_wake(task, choose(2));
	task_requeue(task, NEW_NICE);
	task_migrate(task, !task->core.cpu);
	pass(WHILE);
	expect_stall(task->group, IO_SOME, 0);
	expect_stall(task->group, CPU_SOME, WHILE);
	expect_stall(task->group, MEM_SOME, memstall * WHILE);
}

/* io_schedule_prepare() sets in_iowait, and the task can be preempted and moved before it sleeps. */
TEST(a_task_that_is_preempted_on_its_way_to_sleep_is_runnable)
{
	bool iowait = choose(2), migrates = choose(2);
	struct task *task;

	BOOT(.cpus = 2);
	task = task_make(group_make(ROOT, "a"), 0);
	task_prepare_to_block(task, iowait);
	task_run(task_make(ROOT, 0));
	task_migrate(task, migrates);
	pass(WHILE);
	expect_stall(task->group, IO_SOME, 0);
	expect_stall(task->group, CPU_SOME, WHILE);
}

TEST(a_task_that_stops_or_exits_leaves_no_pressure)
{
	BOOT();
	BLOCK(task_make(ROOT, 0), .special = true);
	pass(WHILE);
	expect_stall(ROOT, CPU_SOME, 0);
}

/* For the same with a stall, see defects.c. */
TEST(a_delayed_dequeue_can_be_ended_by_any_caller)
{
	struct task *task = boot_with_delayed_dequeue();

	BLOCK(task, .delayed = true);
	task_finish_dequeue(task, choose(NR_FINISHERS));
	pass(WHILE);
	task_wake(task, choose(2));
	pass(WHILE);
	expect_stall(ROOT, CPU_SOME, WHILE);
}

TEST(a_delayed_dequeue_can_end_before_the_switch)
{
	bool iowait = choose(2);
	struct task *task = boot_with_delayed_dequeue();

	BLOCK(task, .iowait = iowait, .delayed = true, .finished = true);
	pass(WHILE);
	expect_stall(ROOT, CPU_SOME, 0);
	expect_stall(ROOT, IO_SOME, iowait * WHILE);
}

/* It is the task on the CPU that reclaims or works, whoever has lent it the time. */
TEST(a_donor_is_not_the_task_that_runs)
{
	bool owner_reclaims = choose(2);
	struct task *owner, *donor;

	BOOT();
	if (!tree->proxy_exec)
		skip("this scheduler has no proxy execution");
	owner = task_make(ROOT, 0);
	donor = task_make(ROOT, 0);
	task_memstall(donor, !owner_reclaims);
	task_wake(donor, 0);
	task_run(owner);
	say("t2 waits for a mutex that t1 holds, and lends it its time");
	cpu_rq(0)->donor = &donor->core;
	task_memstall(owner, owner_reclaims);
	task_wake(task_make(ROOT, 0), 0);
	pass(WHILE);
	expect_stall(ROOT, MEM_FULL, owner_reclaims * WHILE);
}
