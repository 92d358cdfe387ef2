// SPDX-License-Identifier: GPL-2.0
/*
 * A holder that is runnable proves nothing by itself. It may be waiting for a
 * CPU, its virtual CPU may be waiting for the host, or it may have let go and
 * taken the lock again between two looks.
 */
#include "lock_holder.h"
#include "wait_budget.h"

#define MOST_OF_A_WAIT_NS	(PSISCOPE_WAIT_NS / 4 * 3)

void psiscope_holder_look(struct psiscope_holder *holder, struct mutex *lock, u64 waited_ns)
{
	struct task_struct *task = psiscope_mutex_owner(lock);
	unsigned long voluntary = 0, forced = 0;
	unsigned int state = TASK_RUNNING;
	u64 runtime = 0;

	if (task && (get_kernel_nofault(state, &task->__state) ||
		     get_kernel_nofault(voluntary, &task->nvcsw) ||
		     get_kernel_nofault(forced, &task->nivcsw) ||
		     get_kernel_nofault(runtime, &task->se.sum_exec_runtime)))
		task = NULL;

	if (!task || task != holder->task) {
		holder->task = task;
		holder->since_ns = waited_ns;
		holder->awake_ns = waited_ns;
		holder->runtime_ns = runtime;
	}
	if (state == TASK_RUNNING || state == TASK_WAKING || voluntary + forced != holder->switches)
		holder->awake_ns = waited_ns;
	holder->switches = voluntary + forced;
	holder->ran_ns = runtime - holder->runtime_ns;
}

bool psiscope_holder_stuck(const struct psiscope_holder *holder, u64 waited_ns,
			   bool sequence_stuck)
{
	if (waited_ns - holder->awake_ns >= MOST_OF_A_WAIT_NS)
		return true;
	return sequence_stuck && waited_ns - holder->since_ns >= MOST_OF_A_WAIT_NS &&
	       holder->ran_ns >= PSISCOPE_WAIT_NS / 4;
}
