// SPDX-License-Identifier: GPL-2.0
/*
 * A compiler may drop or move the arguments of a static function, and Clang does
 * not even rename it then. But whoever aggregates holds that aggregator's mutex
 * of that group, and no other of PSI's. The mutex says so.
 */
#include "held_group.h"
#include "symbols.h"

/* All groups have the same worker. */
static bool is_group(const struct psi_group *group)
{
	work_func_t func;

	return !get_kernel_nofault(func, &group->avgs_work.work.func) &&
	       func == psiscope_kernel.system->avgs_work.work.func;
}

static bool holds_one_lock(struct psi_group *group, enum psiscope_aggregator *aggregator)
{
	bool avgs = psiscope_mutex_owner(psiscope_lock_of(group, PSI_AVGS)) == current;
	bool poll = psiscope_mutex_owner(psiscope_lock_of(group, PSI_POLL)) == current;

	*aggregator = avgs ? PSISCOPE_AVGS : PSISCOPE_POLL;
	return avgs != poll;
}

struct psi_group *psiscope_held_group(unsigned long hint, enum psiscope_aggregator *aggregator)
{
	struct psi_group *group = (struct psi_group *)hint;

	if (is_group(group) && holds_one_lock(group, aggregator))
		return group;
	/* Without cgroups, the group too can become a constant. */
	group = psiscope_kernel.system;
	return holds_one_lock(group, aggregator) ? group : NULL;
}
