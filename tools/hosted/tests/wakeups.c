// SPDX-License-Identifier: GPL-2.0
/*
 * No wakeup is lost: the waker or the sleeper is held at each point of its way in turn,
 * while the other does all of its part.
 */
#include "../steps/handshakes.h"

static struct watch *watch;

TEST(a_stall_that_begins_as_the_monitor_stops_is_seen)
{
	begin_a_stall_during_the_last_look(EVERY_POINT);
}

TEST(a_stall_that_is_beginning_when_the_monitor_stops_is_seen)
{
	take_the_last_look_while_a_stall_begins(EVERY_POINT);
}

TEST(an_event_that_comes_while_a_poller_goes_to_sleep_wakes_it)
{
	signal_while_a_poller_goes_to_sleep(EVERY_POINT);
}

TEST(a_poller_that_looks_while_an_event_is_signalled_gets_it)
{
	poll_while_an_event_is_signalled(EVERY_POINT);
}

TEST(the_monitor_can_run_while_its_timer_is_waking_it)
{
	let_the_monitor_run_beside_its_timer(EVERY_POINT);
}

TEST(the_timer_can_fire_while_the_monitor_goes_to_sleep)
{
	fire_the_timer_beside_the_monitor(EVERY_POINT);
}

/* As when a hypervisor takes its CPU away. Its next run is overdue by then. */
TEST(an_averaging_worker_that_is_held_up_goes_on)
{
	struct task *task = boot_with_task(false);

	BLOCK(task, .iowait = true);
	pass(PERIOD - 1);
	race_next_thread(EVERY_POINT);
	pass(1);
	pass(PERIOD + 10 * jiffy);
	stop_racing();
	expect_worker_runs(ROOT, 3 * PERIOD, 2, 5);
}

static void arm_trigger(void)
{
	watch = arm(ROOT, IO_SOME, 100 * MS, SECOND, &privileged);
}

TEST(a_monitor_can_start_while_its_maker_is_held_up)
{
	struct task *task = boot_with_task(false);

	start_racing(arm_trigger, EVERY_POINT);
	switch (choose(3)) {
	case 0:
		stall(task, IO_SOME, 3 * jiffy);
		break;
	case 1:
		pass(3 * jiffy);
		break;
	default:
		if (held_fiber && pass_until_timer_is_due()) {
			say("the monitor's timer fires, and the monitor is slow to run");
			fire_next_timer();
		}
	}
	stop_racing();
	stall(task, IO_SOME, 500 * MS);
	expect_events(watch, 1, 1);
}

/* epoll joins a file's wait queue only in its first call. */
TEST(a_poller_whose_first_look_finds_an_event_gets_the_next_too)
{
	struct task *task = boot_with_task(choose(2));
	struct handle *handle = open_file(task->group, RES_IO, &privileged);

	EXPECT(!write_text(handle, "some 100000 1000000"), "the trigger is refused");
	stall(task, IO_SOME, 150 * MS);
	pass(5 * SECOND);
	watch = watch_file(handle, (struct watch){ .threshold = 100 * MS, .window = SECOND });
	expect_events(watch, 1, 1);
	pass(5 * SECOND);
	stall(task, IO_SOME, 300 * MS);
	expect_events(watch, 2, 2);
}
