// SPDX-License-Identifier: GPL-2.0
#include "timeline.h"
#include "util/util.h"

struct entry *entry_make(enum entry_kind kind, struct cgroup *cgroup, struct instant start)
{
	static u64 last_serial;
	struct entry *entry = xzalloc(sizeof(*entry));

	entry->kind = kind;
	if (cgroup)
		entry->cgroup = cgroup_hold(cgroup);
	entry->start = start;
	entry->serial = ++last_serial;
	return entry;
}

void entry_free(struct entry *entry)
{
	cgroup_put(entry->cgroup);
	reasons_free(&entry->reasons);
	remedies_free(entry->remedies, entry->nr_remedies);
	advices_free(&entry->advice);
	limit_free(&entry->limit);
	free(entry->before);
	cgroup_put(entry->kill.growth.cgroup);
	free(entry);
}

/* What is mild, and what a cgroup does to itself, weighs less. */
u64 entry_gravity(const struct entry *entry)
{
	u64 stall = entry->stall + entry->repeats.stall;

	if (entry->kind == ENTRY_OOM_KILL)
		return NSEC_PER_HOUR;
	if (entry->kind == ENTRY_PIDS_LIMIT)
		return 10ULL * NSEC_PER_SEC;
	if (entry->kind != ENTRY_INCIDENT || (entry_root(entry)->own_stall < NSEC_PER_SEC &&
					      entry_root(entry)->own_level < SIZEABLE_STALL))
		return 0;
	if (!entry->is_severe)
		stall /= 10;
	if (entry_root(entry)->trouble < TROUBLE_SHARED)
		stall /= 10;
	return stall + 1;
}

static int gravest_first(const void *left, const void *right)
{
	const struct entry *a = *(const void *const *)left, *b = *(const void *const *)right;

	if (entry_gravity(a) != entry_gravity(b))
		return compare(entry_gravity(b), entry_gravity(a));
	return compare(a->serial, b->serial);
}

size_t gravest_entries(const struct timeline *timeline, const struct entry ***list)
{
	size_t nr = 0;

	*list = NULL;
	for_each_of(entry, timeline->entries, timeline->nr) {
		if (!(*entry)->original && entry_gravity(*entry))
			*APPEND(*list, nr) = *entry;
	}
	SORT(*list, nr, gravest_first);
	return nr;
}

void timeline_append(struct timeline *timeline, struct entry *entry)
{
	*APPEND(timeline->entries, timeline->nr) = entry;
}

void timeline_free(struct timeline *timeline)
{
	for_each_of(entry, timeline->entries, timeline->nr)
		entry_free(*entry);
	for_each_of(bar, timeline->bars, timeline->nr_bars)
		cgroup_put(bar->cgroup);
	free((void *)timeline->entries);
	free(timeline->bars);
	free(timeline->lanes);
}
