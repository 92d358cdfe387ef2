// SPDX-License-Identifier: GPL-2.0
#include "handshakes.h"

#define THRESHOLD	(100 * MS)
#define MAX_LOOKS	20

static struct task *task;
static struct watch *watch;

static void begin_io(void)
{
	BLOCK(task, .iowait = true);
}

/* After a short stall, let the monitor take up to that many looks, and return how many it took. */
static int look_after_a_stall(int most)
{
	int looks = 0;

	stall(task, IO_SOME, 2 * jiffy);
	task_run(task);
	muted++;
	for (; looks < most && pass_until_timer_is_due(); looks++)
		pass(0);
	muted--;
	return looks;
}

/* A rehearsal shows how many looks there are. The last has @from_end 1. */
static void come_to_a_quiet_look(int from_end)
{
	int looks;

	task = boot_with_running_clock(true);
	watch = arm(task->group, IO_SOME, THRESHOLD, SECOND, &privileged);
	pass(5 * SECOND);
	looks = look_after_a_stall(MAX_LOOKS);
	pass(5 * SECOND);
	look_after_a_stall(looks - from_end);
	pass_until_timer_is_due();
	say("the monitor's last look%s is due", from_end > 1 ? " but one" : "");
}

/* No later change comes that could start the monitor. */
static void expect_the_stall_to_be_seen(void)
{
	stop_racing();
	pass(9 * THRESHOLD);
	expect_events(watch, 1, 1);
}

void begin_a_stall_during_the_last_look(int point)
{
	come_to_a_quiet_look(1);
	race_next_thread(point);
	pass(0);
	begin_io();
	expect_the_stall_to_be_seen();
}

void take_the_last_look_while_a_stall_begins(int point)
{
	come_to_a_quiet_look(1);
	start_racing(begin_io, point);
	pass(0);
	expect_the_stall_to_be_seen();
}

void hold_up_one_of_the_last_looks(void)
{
	come_to_a_quiet_look(1 + choose(2));
	race_next_thread(EVERY_POINT);
	pass(3 * THRESHOLD);
	stop_racing();
	pass(5 * SECOND);
	begin_io();
	expect_the_stall_to_be_seen();
}

/* The worker's next run signals an event. It is due when this returns. */
static void come_to_an_event(bool watched)
{
	const struct cred *cred = choose(2) ? &unprivileged : &privileged;

	task = boot_with_task(choose(2));
	/* One group has work to do, so that the next thread is the one that signals. */
	if (task->group != ROOT && cred == &unprivileged)
		skip("the system's worker would run beside the cgroup's");
	watch = arm(task->group, IO_SOME, THRESHOLD, 2 * SECOND, cred);
	if (!watched) {
		watch->handle->watched = false;
		poll_forget(&watch->handle->poller);
	}
	begin_io();
	if (cred == &privileged) {
		pass(THRESHOLD);
		pass_until_timer_is_due();
	} else {
		pass(PERIOD - 1);
		advance(1, true);
	}
}

static void begin_to_poll(void)
{
	say("a process polls the trigger's file, and will sleep if there is no event");
	file_watch(watch->handle);
}

void signal_while_a_poller_goes_to_sleep(int point)
{
	come_to_an_event(false);
	start_racing(begin_to_poll, point);
	pass(0);
	stop_racing();
	expect_events(watch, 1, 1);
}

void poll_while_an_event_is_signalled(int point)
{
	bool asleep = choose(2);

	come_to_an_event(asleep);
	race_next_thread(point);
	pass(0);
	if (!asleep)
		begin_to_poll();
	stop_racing();
	expect_events(watch, 1, 1);
}

static void come_to_a_look(void)
{
	task = boot_with_task(true);
	watch = arm(task->group, IO_SOME, 4 * THRESHOLD, SECOND, &privileged);
	begin_io();
	pass(THRESHOLD / 2);
	pass_until_timer_is_due();
}

static void fire_timer(void)
{
	say("the monitor's timer fires");
	fire_next_timer();
}

void let_the_monitor_run_beside_its_timer(int point)
{
	come_to_a_look();
	start_racing(fire_timer, point);
	expect_the_stall_to_be_seen();
}

/* If stores are withheld, no time may pass, so the timer fires early. */
void fire_the_timer_beside_the_monitor(int point)
{
	come_to_a_look();
	race_next_thread(point);
	pass(0);
	if (held_fiber && next_own_timer()) {
		if (point == EVERY_POINT)
			pass_until_timer_is_due();
		fire_timer();
	}
	expect_the_stall_to_be_seen();
}

void fire_the_timer_unseen_beside_the_monitor(void)
{
	come_to_a_look();
	race_next_thread(EVERY_POINT);
	pass(0);
	if (held_fiber && pass_until_timer_is_due())
		stop_racing_before_stores_of(fire_timer);
	expect_the_stall_to_be_seen();
}
