// SPDX-License-Identifier: GPL-2.0
/* When a trigger gives an event, and when it gives none. */
#include "../steps/steps.h"

static const struct cred *either_user(void)
{
	return choose(2) ? &unprivileged : &privileged;
}

TEST(a_trigger_watches_its_own_state)
{
	enum state state = choose(NR_STATES);
	const struct cred *cred = either_user();
	struct task *task = boot_with_task(state == CPU_FULL || choose(2));
	struct watch *watch = arm(task->group, state, 100 * MS, 2 * SECOND, cred);

	for (int other = 0; other < NR_STATES; other += 2)
		if (states[other].resource != states[state].resource)
			stall(task, other, 200 * MS);
	pass(3 * PERIOD);
	expect_events(watch, 0, 0);
	stall(task, state, 200 * MS);
	pass(watch->lag);
	expect_events(watch, 1, 1);
}

TEST(some_is_not_full)
{
	enum state some = ONE_OF(IO_SOME, MEM_SOME, CPU_SOME);
	const struct cred *cred = either_user();
	struct task *task = boot_with_task(true);
	struct watch *on_some = arm(task->group, some, 100 * MS, 2 * SECOND, cred);
	struct watch *on_full = arm(task->group, some + 1, 100 * MS, 2 * SECOND, cred);

	stall_begin(task, some);
	task_run(task_make(task->group, 0));
	pass(3 * SECOND);
	expect_events(on_some, 1, 2);
	expect_events(on_full, 0, 0);
}

TEST(a_trigger_watches_its_own_cgroup_and_those_below)
{
	const struct cred *cred = either_user();
	struct group *a = boot_with_task(true)->group, *b = group_make(a, "b");
	struct watch *above = arm(a, IO_SOME, 100 * MS, 2 * SECOND, cred);
	struct watch *beside = arm(group_make(a, "c"), IO_SOME, 100 * MS, 2 * SECOND, cred);

	stall(task_make(b, 0), IO_SOME, 200 * MS);
	pass(3 * PERIOD);
	expect_events(above, 1, 1);
	expect_events(beside, 0, 0);
}

TEST(an_unprivileged_threshold_is_exact)
{
	u64 missing = ONE_OF(0, US);
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 500 * MS, 2 * SECOND, &unprivileged);

	stall(task, IO_SOME, 500 * MS - missing);
	pass(5 * PERIOD);
	expect_events(watch, !missing, !missing);
}

/* The jiffy in which the monitor starts may go unseen. */
TEST(a_privileged_threshold_is_exact_to_two_jiffies)
{
	u64 window = ONE_OF(100 * MS, 500 * MS, 2 * SECOND, 10 * SECOND);
	bool enough = choose(2);
	struct task *task = boot_with_task(choose(2));
	struct watch *watch = arm(task->group, IO_SOME, window / 4, window, &privileged);

	pass(2 * window);
	stall(task, IO_SOME, enough ? window / 4 + 2 * jiffy : window / 4 - US);
	pass(watch->lag);
	expect_events(watch, enough, enough);
	pass(5 * window);
	expect_events(watch, enough, enough);
}

static const struct {
	u64 window;
	const struct cred *cred;
} kinds[] = {
	{ 500 * MS, &privileged }, { 2 * SECOND, &privileged }, { 4300 * MS, &privileged },
	{ 6 * SECOND, &privileged }, { 10 * SECOND, &privileged }, { 2 * SECOND, &unprivileged },
	{ 4 * SECOND, &unprivileged }, { 10 * SECOND, &unprivileged },
};

/* For 20 windows, stall at that share of the rate which would just reach the threshold. */
static struct watch *run_steadily(int percent)
{
	int kind = choose(ARRAY_SIZE(kinds));
	u64 window = kinds[kind].window, beat = window / 10, on = beat / 2 * percent / 100;
	struct task *task = boot_with_task(true);
	struct watch *watch = arm(task->group, MEM_SOME, window / 2, window, kinds[kind].cred);

	stall_often(task, MEM_SOME, on, beat - on, 200);
	return watch;
}

TEST(a_steady_stall_under_the_threshold_gives_no_event)
{
	expect_events(run_steadily(75), 0, 0);
}

TEST(a_steady_stall_over_the_threshold_gives_an_event_in_each_window)
{
	expect_events(run_steadily(130), 16, 20);
}

TEST(a_threshold_can_be_the_whole_window)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, SECOND, SECOND, &privileged);

	stall(task, IO_SOME, 1300 * MS);
	expect_events(watch, 1, 1);
}

TEST(stalls_that_are_windows_apart_do_not_add_up)
{
	u64 gap = ONE_OF(2500 * MS, 60 * SECOND);
	struct task *task = boot_with_task(choose(2));
	struct watch *watch = arm(task->group, IO_SOME, 200 * MS, SECOND, &privileged);

	stall_often(task, IO_SOME, 160 * MS, gap, 6);
	expect_events(watch, 0, 0);
}

TEST(stalls_within_a_window_add_up)
{
	const struct cred *cred = either_user();
	struct task *task = boot_with_task(true);
	struct watch *watch = arm(task->group, IO_SOME, 200 * MS, 4 * SECOND, cred);

	stall_often(task, IO_SOME, 80 * MS, 1400 * MS, 3);
	pass(watch->lag);
	expect_events(watch, 1, 1);
}

/* 35% of one fixed window, and a burst early in the next. */
TEST(a_window_slides)
{
	bool enough = choose(2);
	struct task *task = boot_with_task(true);
	struct watch *watch = arm(task->group, IO_SOME, 2 * SECOND, 4 * SECOND, &privileged);

	stall_often(task, IO_SOME, 28 * MS, 52 * MS, 52);
	stall(task, IO_SOME, enough ? 1200 * MS : 480 * MS);
	pass(2 * SECOND);
	expect_events(watch, enough, enough);
}

TEST(a_new_trigger_starts_with_an_empty_window)
{
	bool monitoring = choose(2);
	struct task *task = boot_with_task(choose(2));
	struct watch *watch;

	if (monitoring)
		arm(task->group, IO_SOME, SECOND, SECOND, &privileged);
	stall_often(task, IO_SOME, 100 * MS, 100 * MS, 20);
	watch = arm(task->group, IO_SOME, 500 * MS, SECOND, &privileged);
	stall_often(task, IO_SOME, 20 * MS, 180 * MS, 20);
	expect_events(watch, 0, 0);
}

TEST(the_first_trigger_sees_a_stall_that_is_under_way)
{
	struct task *task = boot_with_task(true);
	struct watch *watch;

	if (!tree->start_monitor)
		skip("this tree's monitor starts at the next change of a task");
	BLOCK(task, .iowait = true);
	pass(SECOND);
	watch = arm(task->group, IO_SOME, 100 * MS, SECOND, &privileged);
	pass(500 * MS);
	expect_events(watch, 1, 1);
}

/* Stock kernels need the last stall to deliver it: see defects.c. */
TEST(a_breach_soon_after_an_event_is_not_lost)
{
	struct task *task = boot_with_task(choose(2));
	struct watch *watch = arm(task->group, IO_SOME, 200 * MS, SECOND, &privileged);

	stall(task, IO_SOME, 800 * MS);
	expect_events(watch, 1, 1);
	pass(5 * SECOND);
	stall(task, IO_SOME, 20 * MS);
	pass(SECOND);
	expect_events(watch, 2, 2);
	stall_often(task, IO_SOME, 20 * MS, 3 * SECOND, 3);
	expect_events(watch, 2, 2);
}

TEST(an_unprivileged_breach_soon_after_an_event_is_delivered_without_more_stall)
{
	struct task *task = boot_with_task(true);
	struct watch *watch = arm(task->group, IO_SOME, 200 * MS, 10 * SECOND, &unprivileged);

	stall_often(task, IO_SOME, 400 * MS, 3 * SECOND, 2);
	expect_events(watch, 1, 1);
	task_run(task);
	pass(10 * SECOND);
	expect_events(watch, 2, 2);
	pass(60 * SECOND);
	expect_events(watch, 2, 2);
}

TEST(events_end_with_the_stall)
{
	const struct cred *cred = either_user();
	struct task *task = boot_with_task(true);
	struct watch *watch = arm(task->group, IO_SOME, 100 * MS, 2 * SECOND, cred);
	int events;

	arm(task->group, MEM_SOME, SECOND, 2 * SECOND, cred);
	stall(task, IO_SOME, 9 * SECOND);
	expect_events(watch, 4, 5);
	events = watch->nr_events;
	stall(task, MEM_SOME, 30 * SECOND);
	expect_events(watch, events, events + 1);
}

TEST(an_event_waits_for_one_poll)
{
	struct task *task = boot_with_task(choose(2));
	struct handle *handle = open_file(task->group, RES_IO, &privileged);

	EXPECT(!write_text(handle, "some 100000 1000000"), "the trigger is refused");
	EXPECT(file_poll(handle) == DEFAULT_POLLMASK, "poll() finds more than readiness");
	stall(task, IO_SOME, 5 * SECOND);
	pass(60 * SECOND);
	EXPECT(file_poll(handle) == (DEFAULT_POLLMASK | EPOLLPRI), "poll() finds no event");
	EXPECT(file_poll(handle) == DEFAULT_POLLMASK, "poll() finds the event a second time");
}

/* One of two busy CPUs stalls, which is half the time. */
TEST(a_trigger_weighs_the_cpus)
{
	const struct cred *cred = either_user();
	struct task *task = boot_with_task(true);
	struct watch *low = arm(task->group, IO_SOME, 800 * MS, 2 * SECOND, cred);
	struct watch *high = arm(task->group, IO_SOME, 1200 * MS, 2 * SECOND, cred);

	task_run(task_make(task->group, 1));
	stall(task, IO_SOME, 9 * SECOND);
	expect_events(low, 3, 5);
	expect_events(high, 0, 0);
}

TEST(reads_do_not_disturb_a_privileged_trigger)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 400 * MS, SECOND, &privileged);

	BLOCK(task, .iowait = true);
	for (int i = 0; i < 60; i++) {
		pass(10 * MS);
		read_state(ROOT, IO_SOME);
	}
	expect_events(watch, 1, 1);
}

TEST(triggers_can_be_closed_in_any_order)
{
	struct task *task = boot_with_task(true);
	struct watch *watches[] = {
		arm(task->group, IO_SOME, 100 * MS, 500 * MS, &privileged),
		arm(task->group, IO_SOME, 100 * MS, 2 * SECOND, &privileged),
		arm(task->group, IO_FULL, 100 * MS, SECOND, &privileged),
		arm(task->group, IO_SOME, 100 * MS, 2 * SECOND, &unprivileged),
	};

	for (int left = ARRAY_SIZE(watches) - 1; left; left--) {
		int n = choose(left + 1), before[ARRAY_SIZE(watches)];

		disarm(watches[n]);
		watches[n] = watches[left];
		for (int i = 0; i < left; i++)
			before[i] = watches[i]->nr_events;
		stall(task, IO_SOME, 400 * MS);
		pass(3 * PERIOD);
		for (int i = 0; i < left; i++)
			expect_events(watches[i], before[i] + 1, before[i] + 2);
	}
}

TEST(a_trigger_works_after_the_last_was_closed_in_mid_stall)
{
	u64 gap = ONE_OF(0, 20 * SECOND), window = ONE_OF(500 * MS, 10 * SECOND);
	struct task *task = boot_with_task(choose(2));
	struct watch *watch = arm(task->group, IO_SOME, 100 * MS, window, &privileged);

	stall(task, IO_SOME, 300 * MS);
	disarm(watch);
	stall(task, IO_SOME, SECOND + gap);
	watch = arm(task->group, IO_SOME, 400 * MS, SECOND, &privileged);
	stall(task, IO_SOME, 200 * MS);
	expect_events(watch, 0, 0);
	stall(task, IO_SOME, 600 * MS);
	expect_events(watch, 1, 1);
}
