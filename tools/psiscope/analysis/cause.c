// SPDX-License-Identifier: GPL-2.0
#include "cause.h"
#include "util/util.h"

void share_out(struct shares *shares, struct share *whole, struct cause cause, u64 ns)
{
	ns = MIN(ns, whole->ns);
	whole->ns -= ns;
	if (ns)
		*APPEND(shares->list, shares->nr) =
			(struct share){ cause, whole->line, whole->cgroup, ns };
}

const struct cgroup_entry *parent_of(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	/* A parent is older and so has a lower id, which bounds every walk. */
	if (cgroup->group.parent >= cgroup->group.id)
		return NULL;
	return cgroup_table_find(&scene->table, cgroup->group.parent);
}

const struct usage *usage_of(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	static const struct usage unknown = {
		.gauge = { [MEMORY_HIGH] = NO_LIMIT, [MEMORY_MAX] = NO_LIMIT }
	};

	/* The root has no limits, and the usage under its id is the machine's. */
	if (cgroup->group.id == PSISCOPE_ROOT_CGROUP)
		return &unknown;
	return evidence_usage(&scene->evidence, cgroup->group.id) ?: &unknown;
}
