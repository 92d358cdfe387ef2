// SPDX-License-Identifier: GPL-2.0
/*
 * Each operation on a cgroup is held at each point of its way in turn, while each
 * other one runs or time passes. Whatever met, a long stall must then be counted, keep
 * the averaging going, and fire every trigger that is open.
 */
#include "../steps/steps.h"

#define WHILE	(100 * MS)

enum { OLD_PRIVILEGED, OLD_UNPRIVILEGED, NEW_PRIVILEGED, NEW_UNPRIVILEGED, NR_WATCHES };

static struct watch *watches[NR_WATCHES];
static struct task *task, *neighbour;
/* A trigger has been made since the stall began, and need not see it before the next change. */
static bool needs_a_change;

static void begin_stall(void)
{
	BLOCK(task, .iowait = true);
}

static void stall_on_another_cpu(void)
{
	BLOCK(neighbour, .iowait = true);
}

static void read_io(void)
{
	read_state(task->group, IO_SOME);
}

static void open_trigger(int n, u64 window, const struct cred *cred)
{
	if (cred == &privileged || tree->unprivileged)
		watches[n] = arm(task->group, IO_SOME, WHILE, window, cred);
	needs_a_change = true;
}

static void close_trigger(int n)
{
	struct watch *watch = watches[n];

	watches[n] = NULL;
	if (watch)
		disarm(watch);
}

static void open_privileged(void)
{
	open_trigger(NEW_PRIVILEGED, 2 * SECOND, &privileged);
}

static void open_unprivileged(void)
{
	open_trigger(NEW_UNPRIVILEGED, 2 * SECOND, &unprivileged);
}

static void close_privileged(void)
{
	close_trigger(OLD_PRIVILEGED);
}

static void close_unprivileged(void)
{
	close_trigger(OLD_UNPRIVILEGED);
}

static void pass_two_ticks(void)
{
	pass(2 * jiffy);
}

/* Both workers come due. After much longer, a clamp would drop a sample. */
static void pass_a_while(void)
{
	pass(900 * MS);
}

static void (*const operations[])(void) = {
	begin_stall, stall_on_another_cpu, read_io, open_privileged, open_unprivileged,
	close_privileged, close_unprivileged,
	/* These are never held. */
	pass_two_ticks, pass_a_while,
};

#define NR_HELD		(ARRAY_SIZE(operations) - 2)

/* Afterwards the monitor is under way, and the averaging is due in 500 ms. */
static void set_up(void)
{
	need_traced_build();
	BOOT(.cpus = 3, .housekeeping = true, .clock_cost = 1);
	task = task_make(group_make(ROOT, "a"), 0);
	neighbour = task_make(task->group, 1);
	/* So that the next thread to run is one of the cgroup's. */
	if (tree->hiding)
		group_hide(ROOT, true);
	open_trigger(OLD_PRIVILEGED, 4 * SECOND, &privileged);
	open_trigger(OLD_UNPRIVILEGED, 2 * SECOND, &unprivileged);
	needs_a_change = false;
	stall(task, IO_SOME, 10 * MS);
	task_run(task);
	task_run(neighbour);
	pass(PERIOD - 510 * MS);
}

static void meet(void (*operation)(void))
{
	int before[NR_WATCHES];

	operation();
	stop_racing();
	for (int n = 0; n < NR_WATCHES; n++)
		before[n] = watches[n] ? watches[n]->nr_events : 0;
	if (needs_a_change || !(task->iowait || neighbour->iowait))
		begin_stall();
	expect_worker_runs(task->group, 2 * PERIOD + SECOND, 2, 4);
	for (int n = 0; n < NR_WATCHES; n++)
		if (watches[n])
			expect_events(watches[n], before[n] + 1, before[n] + 3);
}

TEST(any_call_can_be_held_while_another_runs)
{
	int held = choose(NR_HELD), other = choose(ARRAY_SIZE(operations));

	set_up();
	if (held == other)
		return;
	start_racing(operations[held], EVERY_CALL);
	meet(operations[other]);
}

TEST(either_worker_can_be_held_while_a_call_runs)
{
	int other = choose(ARRAY_SIZE(operations));

	set_up();
	if (choose(2)) {
		pass_until_timer_is_due();
	} else {
		pass(500 * MS - jiffy);
		freeze(jiffy);
	}
	race_next_thread(EVERY_POINT);
	pass(0);
	meet(operations[other]);
}
