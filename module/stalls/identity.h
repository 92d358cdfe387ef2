/* SPDX-License-Identifier: GPL-2.0 */
/* What a task is known by. Call these with preemption off. */
#ifndef PSISCOPE_IDENTITY_H
#define PSISCOPE_IDENTITY_H

#include <linux/cgroup.h>

#include "../core/ledger.h"
#include "../kernel/symbols.h"

static __always_inline u64 psiscope_cgroup_of(struct task_struct *task)
{
#ifdef CONFIG_CGROUPS
	if (psiscope_kernel.cgroups)
		return cgroup_ino(task_dfl_cgroup(task));
#endif
	return PSISCOPE_ROOT_CGROUP;
}

static __always_inline void psiscope_identify(struct psiscope_who *who, struct task_struct *task)
{
	who->cgroup = psiscope_cgroup_of(task);
	who->tid = task->pid;
	/* The kernel pads a name with zeros, and never writes anything else to the last byte. */
	memcpy(who->comm, task->comm, sizeof(who->comm));
}

#endif
