// SPDX-License-Identifier: GPL-2.0
/*
 * No wakeup is lost: the waker or the sleeper is held at each point of its way in turn,
 * while the other does all of its part.
 */
#include "../steps/handshakes.h"

static struct task *task;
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
	task = boot_with_task(false);
	BLOCK(task, .iowait = true);
	pass(PERIOD - jiffy);
	/* It starts late, since a clamp would drop a sample that came after a whole period's wait. */
	read_state(ROOT, IO_SOME);
	freeze(1500 * MS);
	race_next_thread(EVERY_POINT);
	pass(600 * MS);
	stop_racing();
	expect_worker_runs(ROOT, 3 * PERIOD, 2, 5);
}

static void read_io(void)
{
	read_state(task->group, IO_SOME);
}

TEST(a_period_can_end_while_a_reader_is_held_up)
{
	double before;

	task = boot_with_running_clock(false);
	BLOCK(task, .iowait = true);
	pass(6 * PERIOD - 10 * jiffy);
	before = read_state(ROOT, IO_SOME).average[0];
	start_racing(read_io, EVERY_POINT);
	freeze(20 * jiffy);
	stop_racing();
	expect_worker_runs(ROOT, 2 * PERIOD, 2, 3);
	EXPECT(read_state(ROOT, IO_SOME).average[0] > before, "avg10 falls under a steady stall");
}

static void begin_io(void)
{
	BLOCK(task, .iowait = true);
}

/* Either holds the group's mutex, and may have found the CPU idle already. */
TEST(a_stall_that_begins_beside_an_aggregator_starts_the_averaging)
{
	bool reader = choose(2);

	task = boot_with_running_clock(true);
	if (tree->hiding)
		group_hide(ROOT, true);
	stall(task, IO_SOME, 10 * MS);
	if (reader) {
		pass(5 * PERIOD);
		start_racing(read_io, EVERY_POINT);
	} else {
		pass(PERIOD + SECOND);
		race_next_thread(EVERY_POINT);
		pass(SECOND + 10 * jiffy);
	}
	begin_io();
	stop_racing();
	expect_worker_runs(task->group, 3 * PERIOD, 2, 4);
}

TEST(a_monitor_that_is_held_up_as_it_stops_can_be_started_again)
{
	hold_up_one_of_the_last_looks();
}

static void arm_trigger(void)
{
	watch = arm(ROOT, IO_SOME, 100 * MS, SECOND, &privileged);
}

TEST(a_monitor_can_start_while_its_maker_is_held_up)
{
	task = boot_with_task(false);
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

/* The timer that it has set fires on another CPU meanwhile. */
TEST(a_monitor_can_start_while_the_change_that_asks_for_it_is_held_up)
{
	task = boot_with_task(false);
	arm_trigger();
	task_run(task);
	pass(5 * SECOND);
	start_racing(begin_io, EVERY_POINT);
	pass(2 * jiffy);
	stop_racing();
	pass(500 * MS);
	expect_events(watch, 1, 1);
}

static struct watch *old_watch;

static void close_old_trigger(void)
{
	disarm(old_watch);
}

/* No later change in the cgroup comes that could start its monitor again. */
TEST(a_new_monitor_goes_on_when_the_closing_of_the_last_ends)
{
	task = boot_with_task(true);
	old_watch = arm(task->group, MEM_SOME, 100 * MS, SECOND, &privileged);
	start_racing(close_old_trigger, EVERY_POINT);
	watch = arm(task->group, IO_SOME, 400 * MS, SECOND, &privileged);
	begin_io();
	pass(50 * MS);
	stop_racing();
	pass(800 * MS);
	expect_events(watch, 1, 1);
}

/* epoll joins a file's wait queue only in its first call. */
TEST(a_poller_whose_first_look_finds_an_event_gets_the_next_too)
{
	struct handle *handle;

	task = boot_with_task(choose(2));
	handle = open_file(task->group, RES_IO, &privileged);
	EXPECT(!write_text(handle, "some 100000 1000000"), "the trigger is refused");
	stall(task, IO_SOME, 150 * MS);
	pass(5 * SECOND);
	watch = watch_file(handle, (struct watch){ .threshold = 100 * MS, .window = SECOND });
	expect_events(watch, 1, 1);
	pass(5 * SECOND);
	stall(task, IO_SOME, 300 * MS);
	expect_events(watch, 2, 2);
}
