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

bool psiscope_find_task(int *tid, bool (*match)(struct task_struct *task, void *arg), void *arg)
{
	struct task_struct *task;
	bool found = false;
	struct pid *pid;
	int n;

	do {
		cond_resched();
		rcu_read_lock();
		for (n = 0; n < CHUNK && !found; n++) {
			pid = find_ge_pid(*tid + 1, &init_pid_ns);
			if (!pid)
				break;
			*tid = pid_nr(pid);
			task = pid_task(pid, PIDTYPE_PID);
			found = task && match(task, arg);
		}
		rcu_read_unlock();
	} while (pid && !found);
	return found;
}

struct description {
	struct psiscope_task *record;
	struct psiscope_ref *ref;
};

static bool describe(struct task_struct *task, void *arg)
{
	const struct description *to = arg;
	struct psiscope_task *record = to->record;

	if (!READ_ONCE(task->psi_flags))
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
	    !psiscope_ref_by_task(to->ref, task))
		return false;

	record->cgroup = to->ref->id;
	strscpy(record->comm, task->comm, sizeof(record->comm));
	return true;
}

bool psiscope_next_task(struct psiscope_task *task, struct psiscope_ref *ref)
{
	struct description to = { task, ref };
	int tid = task->tid;
	bool found = psiscope_find_task(&tid, describe, &to);

	task->tid = tid;
	return found;
}

bool psiscope_task_by_id(struct psiscope_task *task, struct psiscope_ref *ref, int tid)
{
	struct description to = { task, ref };
	struct task_struct *holder;
	bool found;

	task->tid = tid;
	rcu_read_lock();
	holder = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	found = holder && describe(holder, &to);
	rcu_read_unlock();
	return found;
}
