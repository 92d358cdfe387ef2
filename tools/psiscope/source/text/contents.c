// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "contents.h"
#include "util/util.h"

void contents_add_group(struct contents *has, const struct psiscope_group *group,
			const struct psiscope_snapshot *snap)
{
	struct saved_group *added = APPEND(has->groups, has->nr_groups);

	added->group = *group;
	added->group.path = xstrdup(group->path);
	copy_snapshot(&added->snap, snap);
}

static int by_id(const void *left, const void *right)
{
	const struct saved_group *a = left, *b = right;

	return (a->group.id > b->group.id) - (a->group.id < b->group.id);
}

void contents_sort(struct contents *has)
{
	qsort(has->groups, has->nr_groups, sizeof(*has->groups), by_id);
}

const struct psiscope_snapshot *contents_snapshot(const struct contents *has, u64 cgroup)
{
	const struct saved_group key = { .group.id = cgroup }, *found;

	found = bsearch(&key, has->groups, has->nr_groups, sizeof(key), by_id);
	return found ? found->snap : NULL;
}

void contents_free(struct contents *has)
{
	for (size_t i = 0; i < has->nr_groups; i++) {
		free((char *)has->groups[i].group.path);
		free(has->groups[i].snap);
	}
	for (size_t i = 0; i < has->nr_events; i++)
		free(has->events[i]);
	free(has->groups);
	free(has->tasks);
	free(has->triggers);
	free(has->findings);
	free((void *)has->events);
}
