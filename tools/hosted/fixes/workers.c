// SPDX-License-Identifier: GPL-2.0
/* Probes for the bugs that Linux has had in the averaging worker and psimon. See PROBE(). */
#include "../steps/steps.h"

#define WHILE		(100 * MS)
#define SCHED_FIFO	1
#define NEVER_IDLE	"*averaging worker of / ran * times, and must run 0 to 0*"

static struct task *task;

/* Of the next ten periods on a machine that has gone idle, in how many the system's worker runs. */
static int runs_when_idle(u64 clock_cost)
{
	int runs;

	task = boot_with_clock_cost(true, clock_cost);
	stall(task, IO_SOME, SECOND);
	pass(4 * PERIOD);
	runs = ROOT->ledger->worker_runs;
	works_armed_by_themselves = 0;
	/* A cgroup's worker is not among its tasks, so it has always stopped. */
	expect_worker_runs(task->group, 10 * PERIOD, 0, 0);
	return ROOT->ledger->worker_runs - runs;
}

static bool sleep_arms_the_worker(void)
{
	return runs_when_idle(0) >= 9 && !works_armed_by_themselves;
}

/* These series have the first of the two fixes, where it no longer takes effect. */
static bool sleeps_in_the_switch_unfixed(void)
{
	return tree->series >= SERIES(5, 13) && tree->series < SERIES(6, 1);
}

PROBE(sleep_in_the_switch_arms_the_worker, "c530a3c716b9",
	"the averaging worker's own sleep arms it again", NEVER_IDLE)
{
	conclude_lacking(sleep_arms_the_worker() && sleeps_in_the_switch_unfixed());
}

PROBE(any_sleep_arms_the_worker, "1b69ac6b40eb or c530a3c716b9",
	"the averaging worker's own sleep arms it again", NEVER_IDLE)
{
	conclude_lacking(sleep_arms_the_worker() && !sleeps_in_the_switch_unfixed());
}

PROBE(worker_counts_itself, "2fcd7bbae90a",
	"the averaging worker takes its own run for activity, and never stops", NEVER_IDLE)
{
	conclude_lacking(runs_when_idle(100) >= 9 && works_armed_by_themselves >= 9);
}

PROBE(timer_pending_for_a_flag, "710ffe671e01",
	"a change during one of the monitor's looks wakes it again at the next tick",
	"@(workers.*the monitor was woken*|ordering.a_change_is_visible*)")
{
	unsigned long polls;
	struct watch *watch;

	task = boot_with_task(true);
	watch = arm(task->group, IO_SOME, 5 * SECOND, 10 * SECOND, &privileged);
	BLOCK(task, .iowait = true);
	pass(500 * MS);
	expect_polls(7 * SECOND, 7, 7);
	expect_events(watch, 1, 1);
	BLOCK(task, .iowait = true);
	expect_polls(2 * jiffy, 0, 0);
	pass_until_timer_is_due();
	race_next_thread(EVERY_POINT);
	pass(0);
	BLOCK(task, .iowait = true);
	polls = timer_interrupts;
	pass(jiffy);
	conclude_lacking(timer_interrupts == polls + 1);
}

/* The real-time priority of the monitor of a trigger made with those credentials, or 0. */
static int monitor_priority(const struct cred *cred)
{
	struct watch *watch = arm(ROOT, IO_SOME, WHILE, SECOND, cred);
	int priority;

	stall(task, IO_SOME, 10 * MS);
	EXPECT(psi_thread(0), "there is no monitor");
	priority = psi_thread(0)->core.policy == SCHED_FIFO ? psi_thread(0)->core.rt_priority : 0;
	disarm(watch);
	return priority;
}

PROBE(highest_priority, "14f5c7b46a41", "the monitor has the highest real-time priority",
	"workers.the_monitor_has_the_lowest*")
{
	task = boot_with_task(false);
	conclude_lacking(monitor_priority(&all_capabilities) == 99);
}

PROBE(priority_needs_permission, "04e048cf09d7",
	"the monitor is real-time only if the trigger's creator may set that policy",
	"workers.the_monitor_has_the_lowest*")
{
	task = boot_with_task(false);
	conclude_lacking(monitor_priority(&all_capabilities) && !monitor_priority(&privileged));
}

PROBE(reclaim_does_not_start_the_monitor, "7fae6c8171d2",
	"a running reclaimer is only sampled by the tick, which starts no \"memory full\" trigger",
	"triggers.*\"memory full\"*has 0 events*")
{
	struct watch *watch;

	task = boot_with_task(true);
	watch = arm(task->group, MEM_FULL, WHILE, SECOND, &privileged);
	stall(task, MEM_FULL, 4 * WHILE);
	pass(SECOND);
	conclude_lacking(tree->task_tick && !watch->nr_events &&
			 read_total(task->group, MEM_FULL) > 3 * WHILE / US);
}
