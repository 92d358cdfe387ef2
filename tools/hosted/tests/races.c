// SPDX-License-Identifier: GPL-2.0
/* Two things at once: one is held at each point of its way in turn. */
#include <errno.h>

#include "../steps/steps.h"

#define WHILE	(100 * MS)
#define SKEW	500

static struct task *task, *other;
static struct group *group;
static struct watch *watch;

static void set_up(bool in_cgroup)
{
	task = boot_with_task(in_cgroup);
	group = task->group;
}

static void race(void (*held)(void), void (*intruder)(void))
{
	start_racing(held, EVERY_POINT);
	pass(SKEW);
	intruder();
	stop_racing();
}

static void read_io(void)
{
	read_state(group, IO_SOME);
}

static void end_io(void)
{
	task_wake(task, 0);
}

static void begin_io(void)
{
	BLOCK(task, .iowait = true);
}

/*
 * The oversample underflow, in the tree's own code. If a reader counts a stall past
 * the time at which the scheduler ends it, the next delta is negative.
 */
TEST(a_reader_does_not_count_past_the_end_of_a_stall)
{
	bool reader_is_held = choose(2);
	s64 total;

	set_up(false);
	begin_io();
	pass(WHILE);
	start_racing(reader_is_held ? read_io : end_io, EVERY_POINT);
	pass(SKEW);
	(reader_is_held ? end_io : read_io)();
	pass(SKEW / 2);
	stop_racing();
	pass(WHILE);

	/* Past the oracle, which would fail first, and in other words. */
	total = read_total(ROOT, IO_SOME);
	/* The race itself is shorter than the microsecond that the file shows. */
	total -= WHILE / US;
	EXPECT(!total,
	       "the total is off by %+lld us. A delta that underflows adds 2^32 ns, or 4294967 us.%s",
	       total, stale_clock_written ? "\n" STALE_CLOCK : "");
	note("a reader that races with the end of a stall adds %lld us", total);
}

static void enter_memstall(void)
{
	task_memstall(task, true);
}

static void preempt(void)
{
	task_run(other);
}

static void move_out(void)
{
	task_move(task, ROOT);
}

static void interrupt(void)
{
	task_interrupt(task, US, NULL);
}

static void show_group(void)
{
	group_hide(group, false);
}

static void read_cpu(void)
{
	read_state(group, CPU_SOME);
}

/* Each ends a state or begins one, so a torn or late sample has something to get wrong. */
TEST(every_writer_can_meet_a_reader)
{
	void (*writers[])(void) = { begin_io, enter_memstall, preempt, move_out, interrupt };
	void (*writer)(void) = writers[choose(ARRAY_SIZE(writers))];

	set_up(true);
	other = task_make(group, 0);
	task_wake(other, 0);
	task_run(task);
	pass(WHILE);
	if (choose(2))
		race(writer, read_cpu);
	else
		race(read_cpu, writer);
	BLOCK(other);
	task_run(task);
	pass(WHILE);
}

/* Without claim(), so that only PSI's own locking keeps the scheduler away. */
static void switch_memstall(void)
{
	sched_memstall(task, !task->memstalls);
}

/* Until it has switched interrupts off, the task can be preempted and go on elsewhere. */
TEST(a_task_can_migrate_while_it_enters_or_leaves_a_memory_stall)
{
	bool leaves = choose(2);

	set_up(true);
	task_memstall(task, leaves);
	task_run(task);
	pass(WHILE);
	say("t1 %s a memory stall", leaves ? "leaves" : "enters");
	start_racing(switch_memstall, EVERY_POINT);
	if (held_fiber && is_preemptible(held_fiber)) {
		task_migrate(task, 1);
		task_run(task);
		held_fiber->cpu = 1;
	}
	stop_racing();
	pass(WHILE);
}

static void move_unclaimed(void)
{
	say("t1 is moved to /");
	cgroup_attach(task, ROOT);
}

TEST(a_task_can_change_while_it_is_moved_to_another_cgroup)
{
	int change = choose(3);

	set_up(true);
	task_memstall(task, true);
	if (change == 2)
		begin_io();
	pass(WHILE);
	start_racing(move_unclaimed, EVERY_POINT);
	if (change == 0)
		task_migrate(task, 1);
	else if (change == 1)
		begin_io();
	else
		task_wake(task, 1);
	stop_racing();
	pass(WHILE);
}

TEST(the_averaging_worker_can_meet_a_writer_or_a_reader)
{
	bool reader = choose(2);

	set_up(false);
	begin_io();
	pass(PERIOD - 1);
	race_next_thread(EVERY_POINT);
	pass(1 + SKEW);
	if (reader)
		read_io();
	end_io();
	stop_racing();
	pass(WHILE);
	EXPECT(ROOT->ledger->worker_runs, "the averaging worker has not run");
}

TEST(two_readers_can_meet)
{
	set_up(false);
	begin_io();
	pass(WHILE);
	start_racing(read_io, EVERY_POINT);
	pass(SKEW);
	read_io();
	end_io();
	stop_racing();
	pass(WHILE);
}

TEST(a_group_can_be_shown_again_beside_a_reader_or_a_writer)
{
	set_up(false);
	group_hide(ROOT, true);
	begin_io();
	pass(WHILE);
	race(show_group, choose(2) ? read_io : end_io);
	pass(WHILE);
}

static void make_group(void)
{
	group_make(ROOT, "b");
}

TEST(a_cgroup_can_be_made_beside_a_writer_or_a_reader)
{
	void (*busy)(void) = choose(2) ? read_io : end_io;

	set_up(false);
	begin_io();
	pass(WHILE);
	if (choose(2))
		race(busy, make_group);
	else
		race(make_group, busy);
	pass(WHILE);
}

static void remove_group(void)
{
	group_remove(group);
}

static void arm_trigger(void)
{
	watch = arm(group, IO_SOME, WHILE, SECOND, &privileged);
}

static void close_trigger(void)
{
	disarm(watch);
}

TEST(a_cgroup_can_be_removed_under_its_workers)
{
	bool monitor = choose(2);

	set_up(true);
	if (monitor)
		arm_trigger();
	pass(5 * SECOND);
	begin_io();
	pass((monitor ? jiffy : PERIOD) - 1);
	race_next_thread(EVERY_POINT);
	pass(1);
	remove_group();
	stop_racing();
	pass(3 * PERIOD);
}

TEST(a_cgroup_can_be_removed_while_a_change_starts_its_monitor)
{
	set_up(true);
	arm_trigger();
	task_run(task);
	pass(5 * SECOND);
	race(begin_io, close_trigger);
	remove_group();
	pass(SECOND);
}

static void expect_working_trigger(void)
{
	int before = watch->nr_events;

	stall(task, IO_SOME, 4 * WHILE);
	expect_events(watch, before + 1, before + 1);
}

TEST(a_trigger_can_be_made_while_the_last_is_closed)
{
	bool stalling = choose(2), closing_is_held = choose(2);
	enum state state = stalling || choose(2) ? IO_SOME : MEM_SOME;
	struct watch *old;

	set_up(true);
	old = arm(group, state, WHILE, SECOND, &privileged);
	watch = old;
	if (stalling)
		stall(task, state, 20 * MS);
	if (closing_is_held) {
		start_racing(close_trigger, EVERY_POINT);
		arm_trigger();
	} else {
		start_racing(arm_trigger, EVERY_POINT);
		disarm(old);
	}
	stop_racing();
	expect_working_trigger();
}

TEST(two_first_triggers_can_be_made_at_once)
{
	struct watch *second;

	set_up(choose(2));
	start_racing(arm_trigger, EVERY_POINT);
	second = arm(group, IO_FULL, WHILE, SECOND, &privileged);
	stop_racing();
	EXPECT(!psi_thread(1), "the group has two monitor threads");
	expect_working_trigger();
	expect_events(second, 1, 1);
}

static struct handle *shared_file;
static int accepted;

static void write_shared_file(void)
{
	int error = write_text(shared_file, "some 100000 1000000");

	EXPECT(!error || error == -EBUSY, "a write fails with %d", error);
	accepted += !error;
}

TEST(two_writes_to_one_file_make_one_trigger)
{
	set_up(false);
	shared_file = open_file(ROOT, RES_IO, &privileged);
	race(write_shared_file, write_shared_file);
	EXPECT(accepted == 1, "%d of the two writes are accepted", accepted);
}

TEST(a_change_beside_a_new_trigger_does_not_stop_its_monitor)
{
	set_up(true);
	task_run(task);
	race(arm_trigger, begin_io);
	BLOCK(task);
	expect_working_trigger();
}

TEST(a_trigger_can_be_closed_under_its_worker)
{
	const struct cred *cred = choose(2) ? &unprivileged : &privileged;

	set_up(false);
	arm(ROOT, IO_FULL, 2 * SECOND, 2 * SECOND, cred);
	watch = arm(ROOT, IO_SOME, jiffy, 2 * SECOND, cred);
	begin_io();
	pass(cred == &privileged ? WHILE : PERIOD - 1);
	race_next_thread(EVERY_POINT);
	pass(cred == &privileged ? WHILE + 2 * jiffy : 1);
	close_trigger();
}
