// SPDX-License-Identifier: GPL-2.0
/* Each state, and each way in which the scheduler changes one, with totals reckoned by hand. */
#include "../steps/steps.h"

#define WHILE	(100 * MS)

/* A letter for a task: running, waiting, in I/O, asleep. In capitals, in a memory stall too. */
static void pose(struct task *task, char letter)
{
	if (letter < 'a')
		task_memstall(task, true);
	switch (letter | ' ') {
	case 'r':
		task_run(task);
		break;
	case 'w':
		task_wake(task, 0);
		task_throttle(task);
		break;
	default:
		BLOCK(task, .iowait = (letter | ' ') == 'i', .idle = true);
	}
}

TEST(each_state_follows_its_definition)
{
	static const struct {
		const char *tasks;
		unsigned int states;
	} cases[] = {
		{ "s", 0 },
		{ "r", 0 },
		{ "w", BIT(CPU_SOME) | BIT(CPU_FULL) },
		{ "wr", BIT(CPU_SOME) },
		{ "i", BIT(IO_SOME) | BIT(IO_FULL) },
		{ "ir", BIT(IO_SOME) },
		{ "iw", BIT(IO_SOME) | BIT(CPU_SOME) | BIT(CPU_FULL) },
		{ "R", BIT(MEM_SOME) | BIT(MEM_FULL) },
		{ "S", BIT(MEM_SOME) | BIT(MEM_FULL) },
		{ "Sr", BIT(MEM_SOME) },
		{ "Wr", BIT(MEM_SOME) | BIT(CPU_SOME) },
		{ "wR", BIT(MEM_SOME) | BIT(MEM_FULL) | BIT(CPU_SOME) },
		{ "WW", BIT(MEM_SOME) | BIT(MEM_FULL) | BIT(CPU_SOME) | BIT(CPU_FULL) },
		{ "Ww", BIT(MEM_SOME) | BIT(CPU_SOME) | BIT(CPU_FULL) },
		{ "I", BIT(IO_SOME) | BIT(IO_FULL) | BIT(MEM_SOME) | BIT(MEM_FULL) },
		{ "iR", BIT(IO_SOME) | BIT(MEM_SOME) | BIT(MEM_FULL) },
	};
	int n = choose(ARRAY_SIZE(cases));
	struct group *group;

	BOOT();
	group = group_make(ROOT, "a");
	for (const char *letter = cases[n].tasks; *letter; letter++)
		pose(task_make(group, 0), *letter);
	pass(WHILE);
	for (int s = 0; s < IRQ_FULL; s++)
		expect_stall(group, s, (cases[n].states >> s & 1) * WHILE);
}

TEST(a_lone_task_behind_another_cgroup_is_stalled)
{
	struct group *a, *b;

	BOOT();
	a = group_make(ROOT, "a");
	b = group_make(ROOT, "b");
	task_run(task_make(a, 0));
	task_run(task_make(b, 0));
	pass(WHILE);
	expect_stall(a, CPU_SOME, WHILE);
	expect_stall(a, CPU_FULL, WHILE);
	expect_stall(b, CPU_SOME, 0);
	expect_stall(ROOT, CPU_SOME, WHILE);
}

TEST(a_stall_counts_in_every_ancestor_and_nowhere_else)
{
	enum state state = choose(IRQ_FULL - 1);
	struct group *a, *b, *below, *beside;

	BOOT();
	a = group_make(ROOT, "a");
	b = group_make(a, "b");
	below = group_make(b, "c");
	beside = group_make(a, "d");
	stall(task_make(b, 0), state, WHILE);
	pass(WHILE);
	expect_stall(b, state, WHILE);
	expect_stall(a, state, WHILE);
	expect_stall(ROOT, state, WHILE);
	expect_stall(below, state, 0);
	expect_stall(beside, state, 0);
}

TEST(a_reclaimer_makes_its_ancestors_full_only_while_it_runs)
{
	struct task *reclaimer, *worker;
	struct group *a;

	BOOT();
	a = group_make(ROOT, "a");
	reclaimer = task_make(group_make(a, "b"), 0);
	worker = task_make(group_make(a, "c"), 0);
	task_memstall(reclaimer, true);
	task_run(worker);
	pass(WHILE);
	task_run(reclaimer);
	pass(2 * WHILE);
	task_run(worker);
	pass(4 * WHILE);
	expect_stall(a, MEM_SOME, 7 * WHILE);
	expect_stall(a, MEM_FULL, 2 * WHILE);
}

TEST(only_the_outermost_memory_stall_counts)
{
	struct task *task;

	BOOT();
	task = task_make(ROOT, 0);
	for (int i = 0; i < 4; i++) {
		task_memstall(task, i < 2);
		pass(WHILE);
	}
	expect_stall(ROOT, MEM_SOME, 3 * WHILE);
}

/* As the boot thread may, before it becomes idle. */
TEST(the_idle_task_does_not_stall)
{
	BOOT();
	say("the idle task enters a memory stall");
	sched_memstall(container_of(cpu_rq(0)->idle, struct task, core), true);
	pass(WHILE);
	expect_stall(ROOT, MEM_SOME, 0);
}

TEST(a_task_takes_its_stall_to_its_new_cgroup)
{
	enum state state = choose(IRQ_FULL);
	struct group *a, *b;
	struct task *task;

	BOOT();
	a = group_make(ROOT, "a");
	b = group_make(ROOT, "b");
	task = task_make(a, 0);
	stall_begin(task, state);
	pass(WHILE);
	task_move(task, b);
	pass(2 * WHILE);
	expect_stall(a, state, WHILE);
	expect_stall(b, state, 2 * WHILE);
}

TEST(a_task_can_be_moved_while_it_goes_to_sleep)
{
	bool iowait = choose(2), delayed = choose(2);
	struct group *a, *b;

	BOOT();
	a = group_make(ROOT, "a");
	b = group_make(ROOT, "b");
	BLOCK(task_make(a, 0), .iowait = iowait, .delayed = delayed, .moved_to = b);
	pass(WHILE);
	expect_stall(a, CPU_SOME, 0);
	expect_stall(b, CPU_SOME, 0);
	expect_stall(b, IO_SOME, iowait * WHILE);
}

TEST(a_wakeup_on_another_cpu_ends_the_wait_on_the_first)
{
	bool memstall = choose(2);
	struct task *task;

	BOOT(.cpus = 2);
	task = task_make(ROOT, 0);
	task_memstall(task, memstall);
	BLOCK(task, .iowait = true);
	pass(WHILE);
	expect_stall(ROOT, IO_SOME, WHILE);
	task_wake(task, 1);
	pass(WHILE);
	expect_stall(ROOT, IO_SOME, WHILE);
	expect_stall(ROOT, MEM_FULL, memstall * 2 * WHILE);
}

TEST(a_task_takes_its_stall_to_its_new_cpu)
{
	struct task *task;

	BOOT(.cpus = 2);
	task = task_make(ROOT, 0);
	task_memstall(task, true);
	task_migrate(task, 1);
	pass(WHILE);
	expect_stall(ROOT, MEM_FULL, WHILE);
	expect_stall(ROOT, CPU_SOME, WHILE);
}

TEST(a_requeue_in_place_changes_nothing)
{
	struct task *task;

	BOOT();
	task = task_make(ROOT, 0);
	task_memstall(task, true);
	task_requeue(task, choose(NR_CHANGES));
	pass(WHILE);
	expect_stall(ROOT, MEM_FULL, WHILE);
	expect_stall(ROOT, CPU_SOME, 0);
}

TEST(a_delayed_sleeper_stays_asleep_when_it_migrates)
{
	bool iowait = choose(2), memstall = choose(2);
	struct task *task = boot_with_delayed_dequeue();

	task_memstall(task, memstall);
	BLOCK(task, .iowait = iowait, .delayed = true);
	task_migrate(task, 1);
	pass(WHILE);
	expect_stall(ROOT, CPU_SOME, 0);
	expect_stall(ROOT, IO_SOME, iowait * WHILE);
	expect_stall(ROOT, MEM_SOME, memstall * WHILE);
	task_run(task);
}

TEST(a_wakeup_can_come_before_the_switch)
{
	bool iowait = choose(2), stays = choose(2);
	struct task *task = boot_with_delayed_dequeue();

	BLOCK(task, .iowait = iowait, .delayed = true, .woken = true, .stays = stays);
	pass(WHILE);
	expect_stall(ROOT, CPU_SOME, !stays * WHILE);
	expect_stall(ROOT, IO_SOME, 0);
}

TEST(a_task_that_is_blocked_off_the_cpu_stops_waiting)
{
	struct task *task;

	BOOT();
	if (!tree->proxy_exec)
		skip("this scheduler has no proxy execution");
	task = task_make(ROOT, 0);
	task_wake(task, 0);
	pass(WHILE);
	task_block_off_cpu(task);
	pass(WHILE);
	task_run(task);
	expect_stall(ROOT, CPU_SOME, WHILE);
}

TEST(busy_cpus_share_the_weight_and_idle_ones_have_none)
{
	int busy = ONE_OF(1, 2, 5, 128);

	BOOT(.cpus = 128);
	say("%d CPUs have a task that runs", busy);
	muted++;
	for (int cpu = 0; cpu < busy; cpu++)
		task_run(task_make(ROOT, 127 - cpu));
	muted--;
	task_wake(task_make(ROOT, 127), 127);
	pass(1280 * MS);
	expect_stall(ROOT, CPU_SOME, 1280 * MS / busy);
}

TEST(a_cpu_that_goes_offline_is_still_counted)
{
	BOOT(.cpus = 2);
	stall(task_make(ROOT, 1), IO_SOME, WHILE);
	say("CPU 1 goes offline");
	sched_set_online(1, false);
	expect_stall(ROOT, IO_SOME, WHILE);
}

TEST(a_stall_can_outlast_the_32_bits_of_its_counter)
{
	enum state state = choose(IRQ_FULL);
	struct task *task = boot_with_task(true);

	stall(task, state, 30 * SECOND);
	expect_stall(task->group, state, 30 * SECOND);
}

TEST(an_aggregation_can_be_half_a_period_late)
{
	BOOT();
	stall_begin(task_make(ROOT, 0), IO_SOME);
	freeze(PERIOD + PERIOD / 2);
	expect_stall(ROOT, IO_SOME, PERIOD + PERIOD / 2);
}

/* The price of a clamp at one and a half periods. */
TEST(a_later_aggregation_counts_all_or_nothing)
{
	u64 total;

	BOOT();
	stall_begin(task_make(ROOT, 0), IO_SOME);
	freeze(3500 * MS);
	total = read_state(ROOT, IO_SOME).total;
	note("an aggregation after 3500000 us of stall drops %llu us", 3500000 - total);
	EXPECT(!total || total == 3500000, "it counts %llu us of 3500000", total);
	pass(WHILE);
	expect_stall(ROOT, IO_SOME, total * US + WHILE);
}

static struct task *boot_with_irq_time(void)
{
	BOOT();
	need_state(IRQ_FULL);
	return task_make(group_make(group_make(ROOT, "a"), "b"), 0);
}

TEST(interrupts_are_charged_to_the_task_that_they_interrupt)
{
	bool switches = choose(2);
	struct task *task = boot_with_irq_time();
	struct task *next = task_make(group_make(ROOT, "c"), 0);

	task_wake(next, 0);
	for (int i = 0; i < 2; i++) {
		task_run(task);
		pass(WHILE);
		task_interrupt(task, 7 * MS, switches ? next : NULL);
	}
	expect_stall(task->group, IRQ_FULL, 14 * MS);
	expect_stall(task->group->parent, IRQ_FULL, 14 * MS);
	expect_stall(ROOT, IRQ_FULL, 14 * MS);
	expect_stall(next->group, IRQ_FULL, 0);
}

TEST(interrupts_of_an_idle_cpu_are_no_pressure)
{
	struct task *task = boot_with_irq_time();

	BLOCK(task, .iowait = true);
	pass(WHILE);
	say("interrupts take 7 ms from the idle CPU 0, which has a tick");
	sched_interrupt(0, 7 * MS);
	sched_tick(0);
	expect_stall(ROOT, IRQ_FULL, 0);
}

TEST(an_irq_clock_that_steps_back_adds_nothing)
{
	struct task *task = boot_with_irq_time();

	if (tree->irq_time_by_caller)
		skip("this tree's scheduler works out the IRQ time, not PSI");
	task_interrupt(task, 7 * MS, NULL);
	pass(WHILE);
	say("the IRQ time of CPU 0 steps back by 1 ms, and it has a tick");
	sched_interrupt(0, -MS);
	sched_tick(0);
	expect_stall(ROOT, IRQ_FULL, 7 * MS);
}

TEST(a_hidden_cgroup_counts_nothing_and_its_parent_all)
{
	enum state state = choose(NR_STATES);
	struct task *task = boot_with_irq_time();

	stall(task, state, WHILE);
	group_hide(task->group, true);
	stall(task, state, 2 * WHILE);
	group_hide(task->group, false);
	stall(task, state, 4 * WHILE);
	expect_stall(task->group, state, 5 * WHILE);
	expect_stall(task->group->parent, state, 7 * WHILE);
}

TEST(a_cgroup_that_is_shown_again_picks_up_its_tasks)
{
	enum state state = choose(IRQ_FULL);
	struct group *group;

	BOOT(.cpus = 2);
	group = group_make(ROOT, "a");
	group_hide(group, true);
	stall_begin(task_make(group, choose(2)), state);
	pass(WHILE);
	group_hide(group, false);
	pass(2 * WHILE);
	expect_stall(group, state, 2 * WHILE);
}

TEST(a_stall_that_was_read_can_end_while_its_cgroup_is_hidden)
{
	struct task *task;

	BOOT();
	task = task_make(group_make(ROOT, "a"), 0);
	BLOCK(task, .iowait = true);
	pass(WHILE);
	read_group(task->group);
	group_hide(task->group, true);
	task_run(task);
	group_hide(task->group, false);
	pass(2 * WHILE);
	expect_stall(task->group, IO_SOME, WHILE);
}

/* Here the scheduler is the one at fault. */
TEST(a_hook_out_of_turn_is_logged_once)
{
	int fault = choose(3);
	struct task *task;

	BOOT();
	task = task_make(group_make(ROOT, "a"), 0);
	task_wake(task, 0);
	complaints = 0;
	for (int i = 0; i < 2; i++) {
		if (fault == 0) {
			say("t1 is enqueued though it is runnable");
			sched_wake(task, 0);
		} else if (fault == 1) {
			say("t1 is woken from I/O that it did not wait for");
			BLOCK(task);
			task->core.in_iowait = true;
			sched_wake(task, 0);
		} else {
			task_run(task);
			say("t1 changes its cgroup, and PSI is not told");
			task->core.cgroups = &group_make(ROOT, "b")->set;
			BLOCK(task);
		}
		EXPECT(complaints == 1, "PSI has logged %d errors, and must log one", complaints);
	}
}
