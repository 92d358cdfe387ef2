/* SPDX-License-Identifier: GPL-2.0 */
/* A group's triggers, beside the totals that they are judged against. */
#ifndef PSISCOPE_IMAGE_TRIGGERS_H
#define PSISCOPE_IMAGE_TRIGGERS_H

#include "cgroups.h"

/**
 * struct triggers - those of one group; start it zeroed
 * @trigger: an array, for the caller to free
 * @count: its length
 * @unreadable: a bit per aggregator whose list did not hold still
 */
struct triggers {
	struct psiscope_trigger *trigger;
	size_t count;
	u8 unreadable;
};

/**
 * triggers_capture() - capture a group together with its triggers
 * @k: the kernel
 * @cgroup: the group's cgroup
 * @snap: as for capture_group()
 * @triggers: replaced by the triggers
 *
 * Return: 0, or the result of fail().
 */
int triggers_capture(struct kernel *k, const struct cgroup *cgroup,
		     struct psiscope_snapshot *snap, struct triggers *triggers);

#endif
