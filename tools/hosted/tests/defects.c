// SPDX-License-Identifier: GPL-2.0
/*
 * What stock kernels get wrong today; see Documentation/defects.rst. Each test is an
 * expected failure if it sees just that symptom, and passes on a tree that fixes it. In a
 * series that never had the defect, it fails.
 */
#include <errno.h>
#include <string.h>

#include "../steps/steps.h"

/*
 * Whether the tree's PSI is that of this series or a later one. Unprivileged triggers
 * never reached stock kernels before 6.1, so a tree that has them under an older number
 * has taken its PSI from elsewhere. So may one that has no number.
 */
static bool is_at_least(int series)
{
	return tree->series >= series || !tree->series ||
	       (tree->series < SERIES(6, 1) && tree->unprivileged);
}

TEST(a_new_unprivileged_trigger_ignores_earlier_stall)
{
	struct task *task = boot_with_task(false);
	struct watch *watch;

	stall(task, IO_SOME, 5 * SECOND);
	pass(60 * SECOND);
	watch = arm(ROOT, IO_SOME, SECOND, 2 * SECOND, &unprivileged);
	stall(task, IO_SOME, 20 * MS);
	pass(2 * PERIOD);
	if (watch->nr_events)
		known_defect("it fires on 20 ms of stall, with a threshold of 1 s");
}

TEST(a_trigger_needs_no_terminator)
{
	const char *text = "some 1000000 1000000";
	ssize_t result;

	BOOT();
	say("\"%s\" is written to /proc/pressure/io without a newline or NUL", text);
	result = file_write(open_file(ROOT, RES_IO, &privileged), text, strlen(text));
	if (result == -EINVAL)
		known_defect("the window loses its last digit, so the write fails with EINVAL");
	EXPECT(result == strlen(text), "the write returns %zd", result);
}

TEST(a_reader_does_not_starve_an_unprivileged_trigger)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 100 * MS, 2 * SECOND, &unprivileged);

	pass(SECOND);
	BLOCK(task, .iowait = true);
	say("for 10 s, the io file of / is read once in each jiffy");
	muted++;
	pass(jiffy / 2);
	for (u64 end = now + 10 * SECOND; now < end; pass(jiffy))
		read_state(ROOT, IO_SOME);
	muted--;
	if (watch->nr_events < 4)
		known_defect("five windows of stall give %d events beside a fast reader",
			     watch->nr_events);
}

TEST(frequent_reads_lose_no_stall_time)
{
	struct task *task = boot_with_task(false);
	u64 total = 0;

	BLOCK(task, .iowait = true);
	say("for 100 ms, the io file of / is read twice in each jiffy");
	muted++;
	for (u64 end = now + 100 * MS; now < end; total = read_state(ROOT, IO_SOME).total)
		pass(jiffy / 2);
	muted--;
	if (total * US < 100 * MS - 2 * jiffy)
		known_defect("%llu us of 100000 are counted", total);
}

/* Nothing is paused here: the worker stops by itself for one task on its own CPU. */
TEST(a_long_stall_of_a_lone_task_is_counted_whole)
{
	struct group *group;
	u64 total;

	BOOT();
	expect_defect_if(is_at_least(SERIES(6, 1)));
	group = group_make(ROOT, "a");
	stall(task_make(group, 0), IO_SOME, 12 * SECOND);
	total = read_state(group, IO_SOME).total;
	if (total != 12 * SECOND / US)
		known_defect("%llu us of 12000000 are counted", total);
}

TEST(a_late_aggregation_loses_no_multiple_of_32_bits)
{
	u64 total;

	stall_begin(boot_with_task(false), IO_SOME);
	freeze(5 * SECOND);
	total = read_state(ROOT, IO_SOME).total;
	if (total == (u32)(5 * SECOND) / US)
		known_limit("%llu us of 5000000 are counted", total);
	/* A clamp may drop it all. */
	EXPECT(!total || total == 5 * SECOND / US, "%llu us of 5000000 are counted", total);
}

TEST(a_deferred_event_needs_no_new_stall)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 200 * MS, SECOND, &privileged);

	expect_defect_if(is_at_least(SERIES(6, 7)));
	stall(task, IO_SOME, 800 * MS);
	expect_events(watch, 1, 1);
	pass(60 * SECOND);
	if (watch->nr_events == 1)
		known_defect("a breach within the rate limit is still not reported after 60 s");
	expect_events(watch, 2, 2);
}

/* Like triggers.a_window_slides, with a window and stalls small enough for 64 bits. */
TEST(a_window_over_32_bits_slides)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 1500 * MS, 10 * SECOND, &privileged);

	stall_often(task, IO_SOME, 24 * MS, 176 * MS, 51);
	expect_events(watch, 0, 0);
	stall(task, IO_SOME, 700 * MS);
	pass(20 * SECOND);
	if (!watch->nr_events)
		known_defect("1.8 s of stall within 10 s give no event, with a threshold of 1.5 s");
}

TEST(unprivileged_stalls_that_are_windows_apart_do_not_add_up)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 200 * MS, 4 * SECOND, &unprivileged);

	stall_often(task, IO_SOME, 120 * MS, 3600 * SECOND, 2);
	if (watch->nr_events)
		known_defect("two stalls of 120 ms, an hour apart, count as 200 ms within 4 s");
}

TEST(a_short_window_does_not_reset_a_long_one)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 500 * MS, 10 * SECOND, &privileged);

	arm(ROOT, MEM_SOME, 100 * MS, 500 * MS, &privileged);
	stall_often(task, IO_SOME, 300 * MS, 700 * MS, 30);
	if (!watch->nr_events)
		known_limit("3 s of stall in each 10 s give no event, with a threshold of 500 ms");
}

/* The first stall keeps the monitor looking until the second has just ended. */
TEST(a_stall_before_the_monitors_last_look_is_not_discarded)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 500 * MS, 10 * SECOND, &privileged);

	stall(task, IO_SOME, 20 * MS);
	pass(10200 * MS);
	stall(task, IO_SOME, 700 * MS);
	pass(30 * SECOND);
	if (!watch->nr_events)
		known_defect("700 ms of stall on end give no event, with a threshold of 500 ms");
}

TEST(interrupts_of_an_idle_cpu_are_not_charged_to_the_next_task)
{
	struct task *task = boot_with_task(false);
	char text[256];

	need_state(IRQ_FULL);
	expect_defect_if(!tree->irq_time_by_caller);
	pass(SECOND);
	say("interrupts take 50 ms from the idle CPU 0, which has a tick");
	sched_interrupt(0, 50 * MS);
	sched_tick(0);
	task_run(task);
	pass(20 * MS);
	task_interrupt(task, 0, NULL);
	read_text(ROOT, RES_IRQ, text, sizeof(text));
	if (strstr(text, " total=50000\n"))
		known_defect("a task that ran for 20 ms without an interrupt is charged 50 ms");
}

/* Whatever else has a caller of dequeue_task() end it, only the wakeup may end the stall. */
TEST(a_delayed_dequeue_can_end_during_a_stall)
{
	enum finisher by = ONE_OF(BY_WAIT_TASK_INACTIVE, BY_CLASS_CHANGE);
	enum state state = ONE_OF(IO_SOME, MEM_SOME);
	struct task *task = boot_with_task(false);
	u64 total;

	if (!tree->delayed_dequeue)
		skip("this scheduler does not delay dequeues");
	expect_defect_if(tree->proxy_exec);
	task_memstall(task, state == MEM_SOME);
	BLOCK(task, .iowait = state == IO_SOME, .delayed = true);
	pass(100 * MS);
	task_finish_dequeue(task, by);
	pass(200 * MS);
	total = read_total(ROOT, state);
	if (total == 100 * MS / US) {
		came_with("c2ae8b0df2d1");
		known_defect("a sleeping task loses %s when dequeue_task() ends its delayed dequeue",
			     state == IO_SOME ? "TSK_IOWAIT" : "TSK_MEMSTALL");
	}
	EXPECT(total == 300 * MS / US, "%llu us of 300000 are counted", total);
	task_wake(task, choose(2));
	pass(100 * MS);
}

/* It waits for a mutex, in reclaim or in mutex_lock_io(), and has stayed queued as a donor. */
TEST(a_task_that_is_blocked_off_the_cpu_keeps_its_stall)
{
	enum state state = ONE_OF(IO_SOME, MEM_SOME);
	struct task *task = boot_with_task(true);
	u64 total;

	if (!tree->proxy_exec)
		skip("this scheduler has no proxy execution");
	task_memstall(task, state == MEM_SOME);
	task_prepare_to_block(task, state == IO_SOME);
	task_throttle(task);
	task_block_off_cpu(task);
	pass(100 * MS);
	total = read_total(task->group, state);
	if (!total)
		known_defect("a task that proxy execution blocks is not counted in \"%s\"",
			     states[state].name);
	EXPECT(total == 100 * MS / US, "%llu us of 100000 are counted", total);
	task_wake(task, choose(2));
	pass(100 * MS);
}

TEST(a_user_namespace_gives_no_privilege)
{
	struct task *task = boot_with_task(choose(2));
	struct handle *handle;
	int error;

	if (!tree->unprivileged)
		skip("this tree has no unprivileged triggers");
	handle = open_file(task->group, RES_IO, &in_user_namespace);
	caller.core.cred = &in_user_namespace;
	error = write_text(handle, "some 100000 1000000");
	if (!error)
		known_defect("any user gets a real-time monitor after unshare(CLONE_NEWUSER)");
	EXPECT(error == -EINVAL, "the write fails with %d, not with -EINVAL", error);
	EXPECT(!write_text(handle, "some 100000 2000000") && !psi_thread(0),
	       "it does not get the trigger that any user may have");
}

/* Modulo 2^32 ns, the window is 1.41 s and the threshold 0.7 s. */
TEST(a_long_window_fits_on_32_bits)
{
	struct task *task = boot_with_task(false);
	struct handle *handle = open_file(ROOT, RES_IO, &privileged);
	bool long_threshold = choose(2);
	struct watch *watch;

	need_32_bits();
	EXPECT(!write_text(handle, long_threshold ? "some 5000000 10000000" : "some 2000000 10000000"),
	       "the trigger is refused");
	/* Of no length, so that the oracle allows events at any pace. */
	watch = watch_file(handle, (struct watch){ });
	stall(task, IO_SOME, long_threshold ? 2 * SECOND : 4 * SECOND);
	pass(2 * SECOND);
	if (long_threshold && watch->nr_events)
		known_defect("2 s of stall give an event, with a threshold of 5 s in 10 s");
	if (!long_threshold && !watch->nr_events)
		known_defect("4 s of stall give no event, with a threshold of 2 s in 10 s");
	EXPECT(watch->nr_events <= 1, "there are %d events in one window", watch->nr_events);
}

TEST(skew_between_clocks_adds_no_stall)
{
	u64 total;

	BOOT(.cpus = 2, .skew = 300);
	BLOCK(task_make(ROOT, 1), .iowait = true);
	total = read_total(ROOT, IO_SOME);
	if (total >= (u32)-300 / US)
		known_defect("a stall that began 300 ns ahead of the reader's clock counts for %llu us",
			     total);
	EXPECT(!total, "a stall that has just begun counts for %llu us", total);
	pass(100 * MS);
}

TEST(a_deferred_unprivileged_event_outlasts_the_worker)
{
	struct task *task = boot_with_task(false);
	struct watch *watch = arm(ROOT, IO_SOME, 200 * MS, 10 * SECOND, &unprivileged);

	stall_often(task, IO_SOME, 400 * MS, 2 * SECOND, 2);
	expect_events(watch, 1, 1);
	pass(60 * SECOND);
	if (watch->nr_events == 1)
		known_defect("a breach within the rate limit is not reported once the machine is idle");
	expect_events(watch, 2, 2);
}
