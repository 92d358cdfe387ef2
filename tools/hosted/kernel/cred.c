// SPDX-License-Identifier: GPL-2.0
/* Who may do what. */
#include <errno.h>

#include "kernel.h"

struct user_namespace init_user_ns;
const struct cred all_capabilities = { ~0ULL, ~0ULL, &init_user_ns };

/*
 * A capability counts in its holder's user namespace, and in those below it. Whoever
 * has made a namespace has every capability in it.
 */
bool cred_capable(const struct cred *cred, const struct user_namespace *ns, int capability)
{
	for (; ns; ns = ns->parent) {
		if (ns == cred->user_ns)
			return cred->cap_effective >> capability & 1;
		if (ns->parent == cred->user_ns && ns->owner.val == cred->euid.val)
			return true;
	}
	return false;
}

int set_policy(struct task_struct *task, int policy, int priority, bool check_permission)
{
	if (check_permission && priority &&
	    !cred_capable(self->task->cred, &init_user_ns, CAP_SYS_NICE))
		return -EPERM;
	task->policy = policy;
	task->rt_priority = priority;
	return 0;
}
