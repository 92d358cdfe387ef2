/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a task is known by, and what it waits for. A program reads a task that a hook has passed
 * to it directly, which is fast. One that it has only the address of, it must probe.
 */
#ifndef PSISCOPE_BPF_TASK_H
#define PSISCOPE_BPF_TASK_H

#include "kernel.h"
#include "maps.h"

#define WAITS(name)	BIT(PSISCOPE_WAIT_##name)

/* It has no counter of its own since "sched/psi: Remove NR_ONCPU task accounting". */
static __always_inline u32 on_cpu_flag(void)
{
	if (bpf_core_enum_value_exists(enum psi_task_count, NR_ONCPU))
		return BIT(bpf_core_enum_value(enum psi_task_count, NR_ONCPU));
	return BIT(bpf_core_enum_value(enum psi_task_count, NR_PSI_TASK_COUNTS));
}

/* A bit for each psiscope_wait that these psi_flags stand for. */
static __always_inline u32 waits_in(u32 flags)
{
	u32 waits = 0;

	if ((flags & (BIT(NR_RUNNING) | on_cpu_flag())) == BIT(NR_RUNNING))
		waits |= WAITS(CPU);
	if (flags & BIT(NR_IOWAIT))
		waits |= WAITS(IO);
	if (flags & BIT(NR_MEMSTALL))
		waits |= WAITS(MEM);
	return waits;
}

static __always_inline const struct cgroup *cgroup_of(const struct task_struct *task)
{
	return task->cgroups->dfl_cgrp;
}

static __always_inline u64 id_of(const struct cgroup *cgroup)
{
	return cgroup->kn->id;
}

static __always_inline u32 cpu_of(const struct task_struct *task)
{
	const struct task_struct___cpu *older = (const void *)task;

	if (bpf_core_field_exists(older->cpu))
		return older->cpu;
	return task->thread_info.cpu;
}

static __always_inline u32 probe_cpu_of(const struct task_struct *task)
{
	const struct task_struct___cpu *older = (const void *)task;

	if (bpf_core_field_exists(older->cpu))
		return BPF_CORE_READ(older, cpu);
	return BPF_CORE_READ(task, thread_info.cpu);
}

static __always_inline void identify(struct psiscope_who *who, const struct task_struct *task,
				     u64 cgroup)
{
	const u64 *from = (const u64 *)task->comm;
	u64 *to = (u64 *)who->comm;

	who->cgroup = cgroup;
	who->tid = task->pid;
	for (size_t i = 0; i < PSISCOPE_COMM_LEN / sizeof(u64); i++)
		to[i] = from[i];
}

static __always_inline void probe_identity(struct psiscope_who *who,
					   const struct task_struct *task)
{
	who->cgroup = BPF_CORE_READ(task, cgroups, dfl_cgrp, kn, id);
	who->tid = BPF_CORE_READ(task, pid);
	bpf_core_read(who->comm, sizeof(who->comm), &task->comm);
}

static __always_inline struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

#endif
