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
}
