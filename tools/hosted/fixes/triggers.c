// SPDX-License-Identifier: GPL-2.0
/* Probes for the bugs that Linux has had in triggers and their lifetime. See PROBE(). */
#include "../steps/steps.h"

#define WHILE	(100 * MS)

static struct task *task;
static struct watch *watch;

static void arm_trigger(void)
{
	watch = arm(task->group, IO_SOME, WHILE, SECOND, &privileged);
}

static void close_trigger(void)
{
	disarm(watch);
}

static int events_of_a_stall(u64 ns)
{
	int before = watch->nr_events;

	stall(task, IO_SOME, ns);
	pass(2 * WHILE);
	return watch->nr_events - before;
}

/* Beside a monitor that is under way, it fires if the total since boot reaches its threshold. */
PROBE(window_starts_from_zero, "915a087e4c47",
	"a new trigger takes all earlier stall for growth in its first window",
	"@(triggers.a_new_trigger_starts*|triggers.stalls_within_a_window*|events.*)")
{
	struct watch *above_total;

	task = boot_with_task(true);
	arm(task->group, IO_SOME, SECOND, SECOND, &privileged);
	stall_often(task, IO_SOME, 30 * MS, 170 * MS, 20);
	above_total = arm(task->group, IO_SOME, 700 * MS, SECOND, &privileged);
	watch = arm(task->group, IO_SOME, 500 * MS, SECOND, &privileged);
	conclude_lacking(events_of_a_stall(20 * MS) == 1 && !above_total->nr_events);
}

PROBE(breach_is_dropped, "e6df4ead85d9",
	"a breach within a window of the last event is dropped, not reported later",
	"@(triggers.*breach_soon_after*|defects.a_deferred_*)")
{
	int first, deferred, later;

	task = boot_with_task(true);
	arm_trigger();
	first = events_of_a_stall(6 * WHILE);
	pass(5 * SECOND);
	events_of_a_stall(20 * MS);
	deferred = watch->nr_events - first;
	pass(5 * SECOND);
	later = events_of_a_stall(3 * WHILE);
	/* A monitor that looks at the wrong times can lose a breach too. */
	BLOCK(task, .iowait = true);
	pass(WHILE);
	expect_polls(SECOND, 9, 10);
	conclude_lacking(first == 1 && !deferred && later == 1);
}

/* Whether a stall far under the threshold gives an event depends on what the memory held. */
PROBE(pending_flag_not_set_up, "e38f89af6a13",
	"a new trigger's pending_event is not initialised",
	"@(*load of value 165*|wakeups.*|ordering.*|words.*|defects.a_long_window*)")
{
	int events[2];

	task = boot_with_task(true);
	for (garbage = 0; garbage <= 1; garbage++) {
		arm_trigger();
		events[garbage] = events_of_a_stall(20 * MS);
		close_trigger();
	}
	conclude_lacking(!events[0] && events[1] == 1);
}

static int events_under_the_threshold(u64 window)
{
	watch = arm(task->group, IO_SOME, window / 2, window, &privileged);
	stall_often(task, IO_SOME, window / 40, window * 3 / 40, 40);
	close_trigger();
	return watch->nr_events;
}

PROBE(window_cut_as_a_divisor, "c3466952ca15",
	"a window of over 4.29 s is cut to 32 bits as a divisor, which gives false events",
	"@(triggers.a_steady_stall*|events.*is false*|defects.a_window_over_32_bits*)")
{
	task = boot_with_task(true);
	conclude_lacking(!events_under_the_threshold(4290 * MS) &&
			 events_under_the_threshold(4300 * MS));
}

PROBE(monitor_stays_scheduled, "7b2b55da1db1",
	"once the last trigger is closed in mid-stall, the next one never fires",
	"@(triggers|races|events).*@(has 0 events|event is lost)*")
{
	int after_rest;

	task = boot_with_task(true);
	arm_trigger();
	events_of_a_stall(3 * WHILE);
	pass(5 * SECOND);
	close_trigger();
	arm_trigger();
	after_rest = events_of_a_stall(3 * WHILE);
	close_trigger();
	arm_trigger();
	pass(5 * SECOND);
	conclude_lacking(after_rest == 1 && !events_of_a_stall(3 * WHILE));
}

PROBE(second_trigger_replaces_the_first, "a06247c6804f",
	"a second write replaces a file's trigger, and frees it under its pollers",
	"@(files.a_file_holds_one*|races.two_writes*)")
{
	struct handle *handle;
	int allocations;

	BOOT();
	handle = open_file(ROOT, RES_IO, &privileged);
	EXPECT(!write_text(handle, "some 100000 1000000"), "the trigger is refused");
	allocations = live_allocations();
	conclude_lacking(!write_text(handle, "some 200000 1000000") &&
			 live_allocations() == allocations);
}

PROBE(first_trigger_sets_up_again, "8f91efd870ea",
	"a group's first trigger sets up the timer and wait queue that the last one still uses",
	"*is set up anew*")
{
	task = boot_with_task(true);
	arm_trigger();
	close_trigger();
	arm_trigger();
	start_racing(close_trigger, EVERY_POINT);
	expect_fault("*is set up anew");
	arm_trigger();
	stop_racing();
}

PROBE(poller_outlives_its_queue, "c2dbe32d5db5",
	"removing a cgroup frees a trigger's wait queue while epoll still holds it",
	"*wait queue that epoll still holds is freed*")
{
	task = boot_with_task(true);
	arm_trigger();
	close_trigger();
	arm_trigger();
	expect_fault("a wait queue that epoll still holds is freed");
	group_remove(task->group);
}

static void begin_io(void)
{
	BLOCK(task, .iowait = true);
}

/* Without the race, closing the trigger deletes the timer. */
PROBE(timer_outlives_its_cgroup, "5457025fa8ca",
	"a cgroup is freed with the monitor's timer pending, if a change raced with its last trigger",
	"@(races|schedules).*a timer that is pending is freed*")
{
	struct group *second;

	task = boot_with_task(true);
	second = group_make(ROOT, "b");
	arm_trigger();
	stall(task, IO_SOME, 20 * MS);
	close_trigger();
	group_remove(task->group);

	task_move(task, second);
	arm_trigger();
	task_run(task);
	pass(5 * SECOND);
	start_racing(begin_io, EVERY_POINT);
	close_trigger();
	stop_racing();
	EXPECT(next_own_timer(), "the race has not set the monitor's timer");
	task_move(task, ROOT);
	pass(0);
	expect_fault("a timer that is pending is freed");
	group_remove(second);
}
