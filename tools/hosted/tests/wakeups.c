// SPDX-License-Identifier: GPL-2.0
/*
 * No wakeup is lost: the waker or the sleeper is held at each point of its way in turn,
 * while the other does all of its part.
 */
#include "../steps/handshakes.h"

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
