// SPDX-License-Identifier: GPL-2.0
/*
 * Missing barriers. One side is held with those of its stores withheld that no barrier
 * has ordered, while the other runs at once; see kernel/order.c.
 */
#include "../steps/handshakes.h"

#define WHILE	(100 * MS)

static struct task *task;
static struct handle *handle;

TEST(the_monitor_gives_up_its_claim_before_its_last_look)
{
	need_traced_build();
	begin_a_stall_during_the_last_look(EVERY_WEAK_POINT);
}

TEST(a_change_is_visible_before_it_relies_on_the_monitor)
{
	need_traced_build();
	take_the_last_look_while_a_stall_begins(EVERY_WEAK_POINT);
}

TEST(an_event_is_visible_before_its_pollers_are_looked_for)
{
	need_traced_build();
	poll_while_an_event_is_signalled(EVERY_WEAK_POINT);
}

TEST(the_timers_request_is_visible_before_the_monitor_is_looked_for)
{
	need_traced_build();
	if (choose(2))
		fire_the_timer_unseen_beside_the_monitor();
	else
		let_the_monitor_run_beside_its_timer(EVERY_WEAK_POINT);
}

TEST(the_monitor_is_visibly_asleep_before_it_looks_for_a_request)
{
	need_traced_build();
	fire_the_timer_beside_the_monitor(EVERY_WEAK_POINT);
}

static void write_trigger(void)
{
	EXPECT(!write_text(handle, "some 100000 2000000"), "the trigger is refused");
}

/* With a monitor there already, or none needed, no fork is a barrier by chance. */
TEST(a_trigger_is_whole_when_a_poller_finds_it)
{
	const struct cred *cred = choose(2) ? &unprivileged : &privileged;
	poll_table poller = { };
	__poll_t mask;

	need_traced_build();
	task = boot_with_task(false);
	arm(ROOT, MEM_SOME, WHILE, 2 * SECOND, cred);
	handle = open_file(ROOT, RES_IO, cred);
	start_racing(write_trigger, EVERY_WEAK_POINT);
	say("another thread polls that file");
	mask = handle->ops->proc_poll(&handle->file, &poller);
	EXPECT((mask & (EPOLLPRI | EPOLLERR)) != EPOLLPRI, "a trigger is born with an event");
	stop_racing();
	poll_forget(&poller);
}

static void end_io(void)
{
	task_wake(task, 0);
}

static void interrupt(void)
{
	task_interrupt(task, US, NULL);
}

TEST(a_reader_sees_all_of_a_change_or_none)
{
	bool ends_stall = choose(2);

	need_traced_build();
	task = boot_with_task(false);
	BLOCK(task_make(ROOT, 0), .iowait = true);
	if (ends_stall)
		BLOCK(task, .iowait = true);
	else
		task_run(task);
	pass(WHILE);
	read_state(ROOT, IO_SOME);
	pass(WHILE);
	start_racing(ends_stall ? end_io : interrupt, EVERY_WEAK_POINT);
	read_state(ROOT, IO_SOME);
	stop_racing();
	pass(WHILE);
}

TEST(a_trigger_is_whole_when_a_worker_finds_it)
{
	const struct cred *cred = choose(2) ? &unprivileged : &privileged;

	need_traced_build();
	task = boot_with_task(false);
	arm(ROOT, MEM_SOME, WHILE, 2 * SECOND, cred);
	handle = open_file(ROOT, RES_IO, cred);
	task_memstall(task, true);
	BLOCK(task, .iowait = true);
	pass(PERIOD - 1);
	if (cred == &privileged)
		pass_until_timer_is_due();
	else
		advance(1, true);
	start_racing(write_trigger, EVERY_WEAK_POINT);
	pass(0);
	stop_racing();
}

static void show_group(void)
{
	group_hide(task->group, false);
}

TEST(a_stall_that_begins_as_its_cgroup_is_shown_is_counted)
{
	need_traced_build();
	task = boot_with_task(true);
	group_hide(task->group, true);
	start_racing(show_group, choose(2) ? EVERY_WEAK_POINT : EVERY_POINT);
	BLOCK(task, .iowait = true);
	stop_racing();
	pass(WHILE);
	expect_stall(task->group, IO_SOME, WHILE);
}
