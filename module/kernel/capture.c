// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "capture.h"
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

/* Copy each CPU that still lacks a coherent copy; true if none is left. */
static bool copy_cpus(struct psiscope_snapshot *snap,
		      struct psi_group_cpu __percpu *pcpu,
		      seqcount_t __percpu *seq)
{
	struct psiscope_cpu *cpu;
	bool all = true;
	int spins;

	psiscope_for_each_cpu(cpu, snap) {
		for (spins = 0; !cpu->coherent && spins < CAPTURE_SPINS; spins++) {
			if (!copy_cpu(cpu, per_cpu_ptr(pcpu, cpu->id),
				      per_cpu_ptr(seq, cpu->id)))
				cpu_relax();
		}
		all &= cpu->coherent;
	}
	return all;
}

void psiscope_capture_cpus(struct psiscope_snapshot *snap,
			   struct psi_group_cpu __percpu *pcpu,
			   seqcount_t __percpu *seq,
			   struct psiscope_wait_budget *budget)
{
	struct psiscope_cpu *cpu;

	psiscope_for_each_cpu(cpu, snap) {
		cpu->online = cpu_online(cpu->id);
		cpu->coherent = false;
	}

	budget->spent_ns = 0;
	while (!copy_cpus(snap, pcpu, seq) && psiscope_nap(budget))
		;
	psiscope_for_each_cpu(cpu, snap)
		cpu->stuck = !cpu->coherent && !budget->doubtful;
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

void psiscope_capture(struct psiscope_snapshot *snap, struct psi_group *group,
		      struct psiscope_wait_budget *budget)
{
	unsigned int held = psiscope_lock(group, BOTH_LOCKS, budget);

	psiscope_capture_cpus(snap, group->pcpu,
			      psiscope_seq_of(group, psiscope_kernel.seq),
			      budget);
	/* Last, so that no CPU's live time reaches beyond the group's now. */
	psiscope_capture_group(snap, group);
	psiscope_unlock(group, held);
	snap->unlocked = BOTH_LOCKS & ~held;
	snap->stuck = budget->doubtful ? 0 : snap->unlocked;
}
