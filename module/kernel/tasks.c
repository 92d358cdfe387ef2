// SPDX-License-Identifier: GPL-2.0
/*
 * This walks the pid table rather than the task list, because a number can be
 * resumed from after leaving RCU, or after returning to user space.
 */
#include <linux/pid.h>
#include <linux/pid_namespace.h>

#include "tasks.h"

/* How many pids one RCU section looks at. */
#define CHUNK	256

static bool describe(struct psiscope_task *record, struct psiscope_ref *ref,
		     struct task_struct *task)
{
	if (!task || !READ_ONCE(task->psi_flags))
		return false;

	/*
	 * A task gives up its flags on one CPU before it moves to another, so
	 * flags seen between two equal readings belong to that CPU. The
	 * scheduler orders its side by the run queue locks.
	 */
	record->cpu = task_cpu(task);
	smp_rmb(); /* the CPU before the flags */
	record->flags = READ_ONCE(task->psi_flags);
	smp_rmb(); /* the flags before the CPU */
	if (!record->flags || record->cpu != task_cpu(task) ||
	    !psiscope_ref_by_task(ref, task))
		return false;

	record->cgroup = ref->id;
	strscpy(record->comm, task->comm, sizeof(record->comm));
	return true;
}

bool psiscope_next_task(struct psiscope_task *task, struct psiscope_ref *ref)
{
	bool found = false;
	struct pid *pid;
	int n;

	do {
		cond_resched();
		rcu_read_lock();
		for (n = 0; n < CHUNK && !found; n++) {
			pid = find_ge_pid(task->tid + 1, &init_pid_ns);
			if (!pid)
				break;
			task->tid = pid_nr(pid);
			found = describe(task, ref, pid_task(pid, PIDTYPE_PID));
		}
		rcu_read_unlock();
	} while (pid && !found);
	return found;
}
