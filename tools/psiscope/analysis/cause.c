// SPDX-License-Identifier: GPL-2.0
#include "cause.h"
#include "util/util.h"

void share_out(struct shares *shares, struct share *whole, struct cause cause, u64 ns)
{
	ns = MIN(ns, whole->ns);
	whole->ns -= ns;
	if (ns)
		*APPEND(shares->list, shares->nr) =
			(struct share){ cause, whole->line, whole->cgroup, ns, false };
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

const struct usage *machine_of(const struct scene *scene)
{
	static const struct usage unknown;

	return evidence_usage(&scene->evidence, PSISCOPE_ROOT_CGROUP) ?: &unknown;
}

bool hides_cgroups(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	const struct usage *usage = evidence_usage(&scene->evidence, cgroup->group.id);
	const struct cgroup_table *table = &scene->table;
	u64 measured = 0;

	/* The module tells each task's cgroup, unless the kernel keeps PSI for none. */
	if (!usage || !usage->descendants || (scene->evidence.has_stalls && table->nr > 1))
		return false;
	for (const struct cgroup_entry *other = cgroup + 1; other < table->entries + table->nr; other++)
		measured += !other->gap && cgroup_table_within(table, other->group.id, cgroup->group.id);
	return measured < usage->descendants;
}
