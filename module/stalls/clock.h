/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When PSI made a change. It leaves the time in each group that it touches, and a
 * hook runs microseconds later: too late for short stalls to add up to PSI's sum.
 * Call these with preemption off.
 */
#ifndef PSISCOPE_CLOCK_H
#define PSISCOPE_CLOCK_H

#include <linux/cgroup.h>
#include <linux/sched/clock.h>

#include "../kernel/symbols.h"

static inline struct psi_group *psiscope_group_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	struct cgroup *cgroup = task_dfl_cgroup(task);

	if (psiscope_kernel.cgroups && cgroup_parent(cgroup))
		return cgroup->psi;
#endif
	return psiscope_kernel.system;
}

static inline u64 psiscope_last_change(struct psi_group *group, int cpu)
{
	if (!READ_ONCE(group->enabled))
		return cpu_clock(cpu);
	return READ_ONCE(per_cpu_ptr(group->pcpu, cpu)->state_start);
}

/* For a task whose flags have just changed. */
static inline u64 psiscope_change_time(struct task_struct *task)
{
	return psiscope_last_change(psiscope_group_of(task), task_cpu(task));
}

static inline u64 psiscope_switch_time(struct task_struct *prev, struct task_struct *next)
{
	struct psi_group *from, *to;
	int cpu = smp_processor_id();

	if (!prev->pid)
		return psiscope_change_time(next);
	if (!next->pid || !(prev->psi_flags & TSK_RUNNING))
		return psiscope_change_time(prev);

	/* A preemption leaves alone the groups that have both tasks. */
	from = psiscope_group_of(prev);
	to = psiscope_group_of(next);
	if (from == to)
		return local_clock();
	return max(psiscope_last_change(from, cpu), psiscope_last_change(to, cpu));
}

#endif
