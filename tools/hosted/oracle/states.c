// SPDX-License-Identifier: GPL-2.0
/* Which states a group is in on each CPU, and for how long it has been. */
#include <stdlib.h>

#include "oracle.h"

const struct state_words states[NR_STATES] = {
	{ "io some", "some", "a task waits for I/O", RES_IO },
	{ "io full", "full", "a task waits for I/O and none is runnable", RES_IO },
	{ "memory some", "some", "a task is in a memory stall", RES_MEMORY },
	{ "memory full", "full",
	  "a task is in a memory stall, and it is on the CPU or no other is runnable", RES_MEMORY },
	{ "cpu some", "some", "a runnable task is not on the CPU", RES_CPU },
	{ "cpu full", "full", "a task is runnable and none is on the CPU", RES_CPU },
	{ "irq full", "full", "a task is on the CPU, which handles interrupts", RES_IRQ },
};

u64 leeway;

bool has_state(enum state state)
{
	if (state == IRQ_FULL)
		return tree->irq_time;
	return state != CPU_FULL || tree->cpu_full;
}

/* What can be said of a task. A group has what any of its tasks has. */
enum {
	WAITS_FOR_IO	= 0x01,
	WAITS_FOR_CPU	= 0x02,
	LACKS_MEMORY	= 0x04,
	ON_CPU		= 0x08,
	RECLAIMS	= 0x10,
	COULD_WORK	= 0x20,
};

static unsigned int describe(const struct task *task)
{
	unsigned int facts = (task->iowait ? WAITS_FOR_IO : 0) |
			     (task->memstalls ? LACKS_MEMORY : 0);

	if (!task->runnable)
		return facts;
	if (running_on(task->core.cpu) != task)
		facts |= WAITS_FOR_CPU;
	else
		facts |= ON_CPU | (task->memstalls ? RECLAIMS : 0);
	return facts | (task->memstalls ? 0 : COULD_WORK);
}

static unsigned int states_of(unsigned int facts)
{
	unsigned int mask = facts ? BIT(NONIDLE) : 0;

	if (facts & WAITS_FOR_IO) {
		mask |= BIT(IO_SOME);
		if (!(facts & (WAITS_FOR_CPU | ON_CPU)))
			mask |= BIT(IO_FULL);
	}
	if (facts & LACKS_MEMORY) {
		mask |= BIT(MEM_SOME);
		/* Where the tick samples a running reclaimer, see ledger_tick(). */
		if (facts & RECLAIMS ? !tree->task_tick : !(facts & COULD_WORK))
			mask |= BIT(MEM_FULL);
	}
	if (facts & WAITS_FOR_CPU) {
		mask |= BIT(CPU_SOME);
		if (!(facts & ON_CPU))
			mask |= BIT(CPU_FULL);
	}
	return mask;
}

/* Into an array that starts as zeros. */
static void find_states(const struct group *group, unsigned int *by_cpu)
{
	for (const struct task *task = tasks; task; task = task->next)
		if (is_within(task->group, group))
			by_cpu[task->core.cpu] |= describe(task);
	for (int cpu = 0; cpu < machine.cpus; cpu++)
		by_cpu[cpu] = states_of(by_cpu[cpu]);
}

static struct moment *new_moment(struct ledger *ledger, u64 time)
{
	int n = ledger->nr_moments++;

	/* Whenever the count reaches a power of two. */
	if (!(n & (n - 1)))
		ledger->history = reallocarray(ledger->history, 2 * n + 1, sizeof(struct moment));
	ledger->history[n] = n ? ledger->history[n - 1] : (struct moment){ };
	ledger->history[n].time = time;
	return &ledger->history[n];
}

void ledger_open(struct group *group)
{
	struct ledger *ledger = calloc(1, sizeof(*ledger) + machine.cpus * sizeof(struct span));

	ledger->averages.sampled = now;
	ledger->averages.due = now + PERIOD;
	/* Their periods go by the clock of whichever CPU aggregates. */
	ledger->averages.unknown = machine.unstable_clock && machine.cpus > 1;
	new_moment(ledger, now);
	group->ledger = ledger;
}

/* A hidden group may go on counting on each CPU until its states change there. */
void ledger_hide(struct group *group)
{
	unsigned int active[MAX_CPUS] = { };

	find_states(group, active);
	for (int cpu = 0; cpu < machine.cpus; cpu++)
		group->ledger->cpu[cpu].lingering = active[cpu];
}

static void elapse_in(struct group *group, u64 ns)
{
	struct moment *moment = new_moment(group->ledger, now + ns);
	unsigned int active[MAX_CPUS] = { };

	find_states(group, active);
	for (int cpu = 0; cpu < machine.cpus; cpu++) {
		struct span *span = &group->ledger->cpu[cpu];

		if (group->hidden && span->lingering != active[cpu]) {
			span->lingering = 0;
			continue;
		}
		for (int s = 0; active[cpu] >> s; s++) {
			if (!(active[cpu] & BIT(s)))
				continue;
			span->time[s].low += group->hidden ? 0 : ns;
			span->time[s].high += ns;
			if (s != NONIDLE)
				moment->stall[s] += ns;
		}
	}
}

void ledger_elapse(u64 ns)
{
	if (held_fiber || kernel_is_busy)
		leeway += ns;
	for (struct group *group = &root_group; group; group = group->next)
		if (group->ledger)
			elapse_in(group, ns);
}

/* Where the tick samples a running reclaimer, each counts for the jiffy before it, at most. */
void ledger_tick(struct task *task, bool whole)
{
	for (struct group *group = task->group; group; group = group->parent) {
		struct range *time = &group->ledger->cpu[task->core.cpu].time[MEM_FULL];

		time->low += whole ? jiffy : 0;
		time->high += jiffy;
	}
}

void ledger_interrupt(struct task *task, u64 ns)
{
	if (held_fiber || self != &main_fiber)
		leeway += ns;
	if (!tree->irq_time || machine.no_irq_time)
		return;
	for (struct group *group = task->group; group; group = group->parent) {
		struct range *time = &group->ledger->cpu[task->core.cpu].time[IRQ_FULL];

		if (group->hidden)
			continue;
		time->low += ns;
		time->high += ns;
		new_moment(group->ledger, now)->stall[IRQ_FULL] += ns;
	}
}
