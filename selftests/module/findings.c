// SPDX-License-Identifier: GPL-2.0
/* The errors of "check" but for underflow and psi-bug, each caused and then cleared. */
#include <sys/mman.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

static void healthy_kernel_has_no_error(void)
{
	struct group *group = new_group(NULL, NULL);
	char *result;

	contend(new_group(group, "a"), 0);
	result = LINE(expect_no_error(), "result");
	EXPECT_EQ(number(result, "groups"), count_lines(read_file(PSISCOPE "cgroups"), "group"));
	if (strcmp(info("psi_bug"), "unknown")) {
		LINE(result, "result status=ok");
	} else {
		LINE(result, "result status=incomplete");
		EXPECT(among("psi-bug", value(result, "skipped")));
	}
}

static void leak(const char *counter, int state)
{
	struct group *group = new_group(NULL, NULL);
	int cpu = usable_cpus() - 1;
	s64 stall;

	inject("count %lld %d %s 1", group->id, cpu, counter);
	/* The state follows from the count when a task next comes by. */
	stop(spin(group, cpu));
	stall = sample(&capture(group)->cpu[cpu], state);
	AWAIT(sample(&capture(group)->cpu[cpu], state) > stall + 20 * MS);
	NO_LINE(read_file(PSISCOPE "tasks"), "task cgroup=%lld", group->id);
	finding("task-count severity=error cgroup=%lld cpu=%d counter=%s value=1 holders=0",
		group->id, cpu, counter);

	inject("count %lld %d %s -1", group->id, cpu, counter);
	stop(spin(group, cpu));
	expect_no_error();
}

static void leaked_iowait_count_keeps_pressure_high(void)
{
	leak("iowait", IO_SOME);
}

static void leaked_memstall_count_keeps_pressure_high(void)
{
	leak("memstall", MEM_SOME);
}

static void low_count_is_shown_beside_its_holders(void)
{
	struct group *group = new_group(NULL, NULL), *child = new_group(group, "a");
	char *line = NULL;

	pin(0);
	contend(child, 0);
	spin(group, 0);
	inject("count %lld 0 running -1", group->id);
	/* Nothing may fail here: the tasks would exit first, and the kernel warn. */
	for (int i = 0; i < 1000 && !line; i++)
		line = find_line(try_read(PSISCOPE "check") ?: "", "task-count");
	inject("count %lld 0 running 1", group->id);
	LINE(line ?: "", "task-count cgroup=%lld cpu=0 counter=running value=2 holders=3",
	     group->id);
	expect_no_error();
}

static void state_without_a_task_is_a_bad_mask(void)
{
	struct group *group = new_group(NULL, NULL);

	inject("mask %lld 0 io_full", group->id);
	finding("state-mask severity=error cgroup=%lld cpu=0 mask=2 active=io_full expected=none",
		group->id);
	inject("mask %lld 0 io_full", group->id);
	expect_no_error();
}

static void average_above_100_percent_is_out_of_range(void)
{
	struct group *group = new_group(NULL, NULL);
	struct snapshot *snap;

	inject("avg %lld io_some 204801", group->id);
	finding("avg-range severity=error cgroup=%lld state=io_some window=10 value=204801 %s",
		group->id, "max=204800");
	inject("avg %lld io_some 1000000", group->id);
	snap = capture(group);
	LINE(snap->text, "avg.10 io_some=1000000");
	LINE(snap->text, "percent.10 io_some=100.00");
	inject("avg %lld io_some 204800", group->id);
	expect_no_error();
}

static _Atomic s64 *ticks;

/* A clock that stands still whenever the host keeps this CPU from running. */
static void start_ticking(void)
{
	ticks = mmap(NULL, sizeof(*ticks), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	EXPECT(ticks != MAP_FAILED);
	pin(0);
	if (MUST(fork()))
		return;
	for (;; ++*ticks)
		sleep_ns(10 * MS);
}

/* The result of a read, which must have taken less than a second by that clock. */
#define WITHIN_A_SECOND(read) ({		\
	s64 before_ = *ticks;			\
	char *text_ = (read);			\
						\
	EXPECT_IN(*ticks - before_, 0, 99);	\
	text_;					\
})

static void expect_stuck_lock(const struct group *group, const char *aggregator)
{
	char *text;

	start_ticking();
	arm(group, aggregator, "some 2000000 2000000");
	inject("hold %lld %s 60000", group->id, aggregator);
	undo_with("release");
	text = WITHIN_A_SECOND(group_text(group));
	EXPECT(text);
	LINE(text, "psiscope locked=0 unlocked=%s stuck=%s", aggregator, aggregator);
	LINE(text, "end");
	finding("stuck-lock severity=error cgroup=%lld aggregator=%s", group->id, aggregator);

	text = WITHIN_A_SECOND(read_file(PSISCOPE "triggers"));
	LINE(text, "unreadable cgroup=%lld aggregator=%s locked=0", group->id, aggregator);
	if (group == whole_system)
		EXPECT_ERRNO(!try_read(PSISCOPE "pressure"), EBUSY);

	undo_latest();
	capture(group);
	expect_no_error();
}

static void held_avgs_lock_does_not_hang_a_reader(void)
{
	need("psi");
	expect_stuck_lock(whole_system, "avgs");
}

static void held_poll_lock_does_not_hang_a_reader(void)
{
	expect_stuck_lock(new_group(NULL, NULL), "poll");
}

static void hold_awake(const struct group *group)
{
	inject("dawdle %lld avgs 60000", group->id);
	undo_with("release");
}

static void capture_that_gave_up_on_a_runnable_holder_is_not_stuck(void)
{
	struct group *group = new_group(NULL, NULL);
	char *line;

	hold_awake(group);
	line = LINE(group_text(group) ?: "", "psiscope locked=0 unlocked=avgs");
	EXPECT(!among("avgs", value(line, "stuck") ?: ""));
	line = LINE(expect_no_error(), "result status=incomplete");
	EXPECT(among("stuck-lock", value(line, "skipped")));
}

static void error_is_listed_although_its_groups_wait_ran_out(void)
{
	struct group *group = new_group(NULL, NULL);
	char *text, *skipped;

	inject("mask %lld 0 io_full", group->id);
	hold_awake(group);
	text = read_file(PSISCOPE "check");
	LINE(text, "state-mask severity=error cgroup=%lld cpu=0", group->id);
	skipped = value(LINE(text, "result status=failed errors=1"), "skipped");
	EXPECT(skipped && among("stuck-lock", skipped) && among("underflow", skipped));
}

/* The counter may be shared by all groups, and any aggregator would spin on it. */
static void odd_sequence_does_not_hang_a_reader(void)
{
	char *text, *check;

	need("cgroups");
	need_disposable();
	AWAIT(!flat_number("/sys/fs/cgroup/cgroup.stat", "nr_dying_descendants"));
	if (count_lines(read_file(PSISCOPE "cgroups"), "group") > 1)
		skip("there are cgroups, whose aggregators would lock up");
	/* Until the last of them has been freed, which cancels its work. */
	sleep_ns(SECOND);
	start_ticking();
	defer_worker(whole_system);
	inject("sequence 1 0");
	undo_with("sequence 1 0");

	text = WITHIN_A_SECOND(read_file(PSISCOPE "snapshot"));
	check = WITHIN_A_SECOND(read_file(PSISCOPE "check"));
	finding("stuck-sequence severity=error cgroup=1 cpu=0 online=1");
	EXPECT_ERRNO(!try_read(PSISCOPE "pressure"), EBUSY);
	undo_latest();

	LINE(text, "psiscope locked=1");
	LINE(text, "cpu0.state coherent=0");
	NO_LINE(check, "result status=ok");
	capture(whole_system);
	expect_no_error();
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(healthy_kernel_has_no_error),
		QUICK(leaked_iowait_count_keeps_pressure_high),
		QUICK(leaked_memstall_count_keeps_pressure_high),
		QUICK(low_count_is_shown_beside_its_holders),
		QUICK(state_without_a_task_is_a_bad_mask),
		QUICK(average_above_100_percent_is_out_of_range),
		QUICK(held_avgs_lock_does_not_hang_a_reader),
		LONG(held_poll_lock_does_not_hang_a_reader),
		QUICK(capture_that_gave_up_on_a_runnable_holder_is_not_stuck),
		QUICK(error_is_listed_although_its_groups_wait_ran_out),
		LONG(odd_sequence_does_not_hang_a_reader),
		{}
	};

	run_cases(cases, argv);
}
