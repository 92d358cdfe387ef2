// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "capture.h"
#include "lock_holder.h"
#include "run_queue.h"
#include "symbols.h"

/* The scheduler nearly always leaves its section within this many tries. */
#define CAPTURE_SPINS	200
#define BOTH_LOCKS	(BIT(PSI_AVGS) | BIT(PSI_POLL))

struct psiscope_snapshot *psiscope_snapshot_alloc(void)
{
	struct psiscope_snapshot *snap;
	int id;

	snap = kvzalloc(psiscope_snapshot_size(num_possible_cpus()), GFP_KERNEL);
	if (!snap)
		return NULL;
	for_each_possible_cpu(id)
		snap->cpu[snap->nr_cpus++].id = id;
	return snap;
}

/* Not read_seqcount_begin(), which spins for as long as the count is odd. */
static bool copy_cpu(struct psiscope_cpu *to, const struct psi_group_cpu *from,
		     seqcount_t *seq)
{
	const struct psiscope_layout *layout = &psiscope_kernel_layout;
	unsigned int start;
	int a;

	/* First, in case we lack the locks: a later copy could be ahead. */
	for (a = 0; a < NR_PSI_AGGREGATORS; a++)
		psiscope_layout_times(layout, to->times_prev[a],
				      from->times_prev[a]);

	start = raw_read_seqcount(seq);
	to->now = cpu_clock(to->id);
	to->state_start = from->state_start;
	to->mask = from->state_mask;
	memcpy(to->tasks, from->tasks, sizeof(to->tasks));
	psiscope_layout_times(layout, to->times, from->times);
	to->coherent = !read_seqcount_retry(seq, start) && !(start & 1);

	to->active = psiscope_layout_active(layout, to->mask);
	return to->coherent;
}

static seqcount_t *seq_of(struct psi_group *group, int cpu)
{
	return per_cpu_ptr(psiscope_seq_of(group, psiscope_kernel.seq), cpu);
}

/* Copy each CPU that still lacks a coherent copy; true if none is left. */
static bool copy_cpus(struct psiscope_snapshot *snap, struct psi_group *group)
{
	struct psiscope_cpu *cpu;
	bool all = true;
	int spins;

	psiscope_for_each_cpu(cpu, snap) {
		for (spins = 0; !cpu->coherent && spins < CAPTURE_SPINS; spins++) {
			if (!copy_cpu(cpu, per_cpu_ptr(group->pcpu, cpu->id),
				      seq_of(group, cpu->id)))
				cpu_relax();
		}
		all &= cpu->coherent;
	}
	return all;
}

/* An aggregation while the locks were free may have sampled beyond our copies. */
static void drop_outdated_cpus(struct psiscope_snapshot *snap, struct psi_group *group)
{
	u32 times_prev[PSISCOPE_NR_STATES];
	struct psiscope_cpu *cpu;
	int a;

	psiscope_for_each_cpu(cpu, snap) {
		for (a = 0; a < NR_PSI_AGGREGATORS; a++) {
			psiscope_layout_times(&psiscope_kernel_layout, times_prev,
					      per_cpu_ptr(group->pcpu, cpu->id)->times_prev[a]);
			if (memcmp(times_prev, cpu->times_prev[a], sizeof(times_prev)))
				cpu->coherent = false;
		}
	}
}

static __always_inline void
copy_stall(struct psiscope_snapshot *snap, int to,
	   const struct psi_group *group, int from)
{
	bool present = from != PSISCOPE_ABSENT;
	int i;

	for (i = 0; i < PSISCOPE_NR_AGGREGATORS; i++)
		snap->total[i][to] = present ? group->total[i][from] : 0;
	for (i = 0; i < PSISCOPE_NR_WINDOWS; i++)
		snap->avg[i][to] = present ? group->avg[from][i] : 0;
	snap->avg_total[to] = present ? group->avg_total[from] : 0;
}

void psiscope_capture_group(struct psiscope_snapshot *snap,
			    const struct psi_group *group)
{
	int s;

	snap->hz = HZ;
	snap->states = psiscope_kernel.states;
	snap->period_ns = psiscope_kernel.period_ns;
	snap->kernel_clamp = psiscope_kernel.clamp;
	snap->clock = PSISCOPE_CLOCK_KERNEL;
	snap->enabled = READ_ONCE(group->enabled);
	snap->now = sched_clock();
	snap->last_update = group->avg_last_update;
	snap->next_update = group->avg_next_update;
	snap->poll_next_update = group->rtpoll_next_update;
	snap->poll_until = group->rtpoll_until;
#pragma GCC unroll 8
	for (s = 0; s < PSISCOPE_NR_STALLS; s++)
		copy_stall(snap, s, group, psiscope_kernel_layout.index[s]);
}

enum attempt {
	FIRST_ATTEMPT,
	FURTHER_ATTEMPT,
	/* Copy what is there, with whichever locks are free. */
	LAST_ATTEMPT,
};

/* This alone takes the locks, and it never waits. Returns whether the copy is whole. */
static bool attempt(struct psiscope_snapshot *snap, struct psi_group *group, enum attempt which)
{
	unsigned int held = 0;
	bool whole = false;
	int a;

	for (a = 0; a < NR_PSI_AGGREGATORS; a++) {
		if (mutex_trylock(psiscope_lock_of(group, a)))
			held |= BIT(a);
	}
	snap->unlocked = BOTH_LOCKS & ~held;

	if (!snap->unlocked || which == LAST_ATTEMPT) {
		if (which != FIRST_ATTEMPT)
			drop_outdated_cpus(snap, group);
		whole = copy_cpus(snap, group) && !snap->unlocked;
		/* Last, so that no CPU's live time reaches beyond the group's now. */
		psiscope_capture_group(snap, group);
	}

	for (a = NR_PSI_AGGREGATORS - 1; a >= 0; a--) {
		if (held & BIT(a))
			mutex_unlock(psiscope_lock_of(group, a));
	}
	return whole;
}

/*
 * A writer whose virtual CPU has been descheduled leaves the count odd for any
 * length of time too, but holds the run queue lock all the while.
 */
static bool mark_stuck_sequences(struct psiscope_snapshot *snap, struct psi_group *group,
				 unsigned long ticket)
{
	struct psiscope_cpu *cpu;
	unsigned int count;
	bool any = false;

	psiscope_for_each_cpu(cpu, snap) {
		cpu->stuck = !cpu->coherent &&
			     psiscope_run_queue_sequence(ticket, cpu->id, seq_of(group, cpu->id),
							 &count) &&
			     count & 1;
		any |= cpu->stuck;
	}
	return any;
}

static noinline void capture_after_waiting(struct psiscope_snapshot *snap, struct psi_group *group,
					   struct psiscope_wait_budget *budget)
{
	struct psiscope_holder holders[NR_PSI_AGGREGATORS] = {};
	unsigned long ticket = psiscope_run_queue_ticket();
	bool sequence_stuck;
	int a;

	budget->spent_ns = 0;
	while (psiscope_nap(budget)) {
		if (attempt(snap, group, FURTHER_ATTEMPT))
			return;
		for (a = 0; a < NR_PSI_AGGREGATORS; a++)
			psiscope_holder_look(&holders[a], psiscope_lock_of(group, a),
					     budget->spent_ns);
	}
	if (attempt(snap, group, LAST_ATTEMPT) || budget->spent_ns < PSISCOPE_WAIT_NS)
		return;

	sequence_stuck = mark_stuck_sequences(snap, group, ticket);
	for (a = 0; a < NR_PSI_AGGREGATORS; a++) {
		if (psiscope_holder_stuck(&holders[a], budget->spent_ns, sequence_stuck))
			snap->stuck |= snap->unlocked & BIT(a);
	}
}

void psiscope_capture(struct psiscope_snapshot *snap, struct psi_group *group,
		      struct psiscope_wait_budget *budget)
{
	struct psiscope_cpu *cpu;

	snap->stuck = 0;
	psiscope_for_each_cpu(cpu, snap) {
		cpu->online = cpu_online(cpu->id);
		cpu->coherent = false;
		cpu->stuck = false;
	}
	if (!attempt(snap, group, FIRST_ATTEMPT))
		capture_after_waiting(snap, group, budget);
}
