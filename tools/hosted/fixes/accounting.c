// SPDX-License-Identifier: GPL-2.0
/* Probes for the bugs that Linux has had in counting stall time. See PROBE(). */
#include "../steps/steps.h"

#define WHILE	(100 * MS)
/* What PSI logs when its books no longer add up. */
#define LOGGED	"*psi: @(task underflow|inconsistent task state)*"

static struct task *task;

/* Let a WHILE pass, and say whether the state counts for that, or else for nothing. */
static bool counts(enum state state)
{
	u64 total = read_total(task->group, state);

	pass(WHILE);
	total = read_total(task->group, state) - total;
	EXPECT(!total || total == WHILE / US, "%llu us are counted", total);
	return total;
}

static void expect_cpu_full(bool expected)
{
	EXPECT(!tree->cpu_full || counts(CPU_FULL) == expected, "\"cpu full\" is wrong as well");
}

static void end_io(void)
{
	task_wake(task, 0);
}

PROBE(clock_outside_the_seqcount, "3840cbe24cf0",
	"a writer reads the clock before it enters the seqcount, so a reader can add 4.29 s",
	"*" STALE_CLOCK "*")
{
	task = boot_with_task(false);
	BLOCK(task, .iowait = true);
	pass(WHILE);
	start_racing(end_io, EVERY_POINT);
	pass(500);
	read_total(ROOT, IO_SOME);
	stop_racing();
	pass(WHILE);
	conclude_lacking(stale_clock_written &&
			 read_total(ROOT, IO_SOME) == (WHILE + (1ULL << 32)) / US);
}

PROBE(shared_seqcount_reset, "99b773d720ae",
	"a new cgroup resets the seqcounts that all groups share, so readers spin for ever",
	"@(races.a_cgroup_can_be_made*|schedules.*seqcount that stays odd*)")
{
	task = boot_with_task(false);
	BLOCK(task, .iowait = true);
	group_make(ROOT, "a");
	start_racing(end_io, EVERY_POINT);
	group_make(ROOT, "b");
	stop_racing();
	expect_fault("*seqcount that stays odd");
	read_group(ROOT);
}

PROBE(cpu_pressure_needs_two, "b05e75d61138",
	"a cgroup's only runnable task is not stalled while it waits for the CPU",
	"@(*\"cpu some\"*|*\"cpu full\"*|averages.*after * periods*|workers.*)")
{
	bool alone, with_another, behind_another;

	task = boot_with_task(true);
	task_wake(task, 0);
	alone = counts(CPU_SOME);
	expect_cpu_full(true);
	task_wake(task_make(task->group, 0), 0);
	with_another = counts(CPU_SOME);
	expect_cpu_full(true);
	task_run(task);
	behind_another = counts(CPU_SOME);
	expect_cpu_full(false);
	conclude_lacking(!alone && with_another && behind_another);
}

PROBE(waiting_reclaimer_is_productive, "cb0e52b77487",
	"a reclaimer that waits for the CPU counts as productive, which hides \"memory full\"",
	"*\"memory full\" of * has a total of *")
{
	bool running, asleep;

	task = boot_with_task(true);
	task_memstall(task, true);
	running = counts(MEM_FULL);
	BLOCK(task);
	asleep = counts(MEM_FULL);
	task_wake(task, 0);
	conclude_lacking(running && asleep && counts(MEM_SOME) && !counts(MEM_FULL));
}

PROBE(move_by_scheduler_state, "d583d360a620",
	"a task that changes cgroup between its dequeue and the switch corrupts the counts",
	"@(states.a_task_can_be_moved_while*|schedules.*)")
{
	struct group *group;

	task = boot_with_task(true);
	group = task->group;
	task_run(task);
	task_move(task, ROOT);
	BLOCK(task, .iowait = true);
	task_move(task, group);
	EXPECT(counts(IO_SOME), "the stall has not moved");
	task_run(task);
	expect_fault(LOGGED);
	BLOCK(task, .moved_to = group_make(ROOT, "b"));
}

PROBE(group_not_zeroed, "2b97cf76289a", "a new cgroup's psi_group is not zeroed", "*")
{
	garbage = 0x01;
	task = boot_with_task(true);
	conclude_lacking(read_total(task->group, IO_SOME) == 0x0101010101010101 / US);
}

PROBE(system_shows_cpu_full, "890d550d7dba",
	"the system shows a \"cpu full\", which has no meaning there",
	"*\"cpu full\" has no meaning*")
{
	task = boot_with_task(false);
	BLOCK(task, .iowait = true);
	EXPECT(counts(IO_FULL), "the system shows no \"io full\"");
	task_wake(task, 0);
	conclude_lacking(tree->cpu_full && counts(CPU_FULL));
}

PROBE(delayed_sleeper_runs_after_migration, "c6508124193d",
	"a task whose dequeue is delayed counts as runnable once it has migrated",
	"@(states.a_delayed_sleeper*|schedules.*)")
{
	task = boot_with_task(true);
	EXPECT(tree->delayed_dequeue, "no dequeue is delayed");
	BLOCK(task, .delayed = true);
	EXPECT(!counts(CPU_SOME), "the sleeper counts before it has migrated");
	task_migrate(task, 1);
	EXPECT(counts(CPU_SOME), "the sleeper does not count after it has migrated");
	/* Its wakeup sets TSK_RUNNING a second time. */
	expect_fault("*psi: inconsistent task state*");
	task_wake(task, 1);
}

PROBE(wakeup_before_the_switch, "7d9da040575b",
	"a wakeup between a delayed dequeue and the switch corrupts the task's flags",
	"@(states.a_wakeup_can_come_before*|schedules.*)" LOGGED)
{
	task = boot_with_task(true);
	BLOCK(task, .delayed = true);
	task_run(task);
	BLOCK(task);
	task_run(task);
	expect_fault("*psi: inconsistent task state*");
	BLOCK(task, .delayed = true, .woken = true);
}

PROBE(blocked_off_the_cpu, "c2ae8b0df2d1",
	"a task that proxy execution blocks off the CPU still counts as runnable",
	"@(states.a_task_that_is_blocked_off*|schedules.*)")
{
	bool after_sleep;

	task = boot_with_task(true);
	BLOCK(task);
	after_sleep = counts(CPU_SOME);
	task_wake(task, 0);
	task_block_off_cpu(task);
	conclude_lacking(tree->proxy_exec && !after_sleep && counts(CPU_SOME));
}

PROBE(period_of_no_length, "4e37504d1c49",
	"a sample that is exactly one period late makes the next divide by 0",
	"@(*divides by zero*|*has avg*)")
{
	BOOT();
	freeze(2 * PERIOD + 1);
	read_total(ROOT, IO_SOME);
	read_total(ROOT, IO_SOME);
	freeze(2 * PERIOD - 1);
	read_total(ROOT, IO_SOME);
	expect_fault("*divides by zero");
	read_total(ROOT, IO_SOME);
}

/* In its first period it is stalled for two thirds of the time since boot, and in the next for all. */
PROBE(first_period_from_boot, "3dfbe25c27ea", "a new cgroup's first period starts at boot",
	"@(*has avg*|*avg* must be about*|*divides by zero*)")
{
	double first, second;

	BOOT(.cpus = 2, .housekeeping = true, .clock = 1);
	pass(SECOND);
	task = task_make(group_make(ROOT, "a"), 0);
	BLOCK(task, .iowait = true);
	pass(PERIOD);
	first = read_unjudged(task->group, IO_SOME).average[0];
	pass(PERIOD);
	second = read_unjudged(task->group, IO_SOME).average[0];
	conclude_lacking(first > 11.8 && first < 12.2 && second > 27.5 && second < 28.2);
}
