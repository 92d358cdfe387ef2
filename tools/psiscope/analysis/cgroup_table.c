// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cgroup_table.h"
#include "util/util.h"

static int by_id(const void *left, const void *right)
{
	const struct cgroup_entry *a = left, *b = right;

	return (a->group.id > b->group.id) - (a->group.id < b->group.id);
}

struct cgroup_entry *cgroup_table_find(const struct cgroup_table *table, u64 id)
{
	const struct cgroup_entry key = { .group.id = id };

	return table->nr ? bsearch(&key, table->entries, table->nr, sizeof(key), by_id) : NULL;
}

static void take_levels(struct cgroup_entry *entry)
{
	entry->gap = entry->window.gap;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		entry->level[s] = window_level(&entry->window, s);
}

void cgroup_entry_set_window(struct cgroup_entry *entry, const struct window *window)
{
	window_copy(&entry->window, window);
	take_levels(entry);
}

/* All that a new cgroup has ever counted lies between the two sweeps. */
static void measure_from_birth(struct cgroup_sweep *sweep, const struct psiscope_snapshot *snap)
{
	struct interval *interval = &sweep->interval;
	u64 elapsed = snap->now - MIN(snap->now, sweep->old->swept);

	if (!sweep->old->nr || !snap->enabled || (snap->nr_cpus && interval->gap))
		return;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (snap->total[PSISCOPE_AVGS][s] > elapsed)
			return;
	}
	interval->gap = NULL;
	interval->exact = true;
	interval->elapsed = elapsed;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		interval->growth[s] += snap->nr_cpus ? snap->avg_total[s] :
						       snap->total[PSISCOPE_AVGS][s];
}

void cgroup_sweep_add(struct cgroup_sweep *sweep, const struct psiscope_group *group,
		      const struct psiscope_snapshot *snap)
{
	struct cgroup_entry *old = cgroup_table_find(sweep->old, group->id);
	u32 avg[PSISCOPE_NR_STALLS][PSISCOPE_NR_WINDOWS];
	struct cgroup_table *fresh = &sweep->fresh;
	struct cgroup_entry *entry;

	if (!fresh->nr)
		fresh->swept = snap->now;
	entry = APPEND(fresh->entries, fresh->nr);
	entry->group = *group;
	entry->group.path = xstrdup(group->path);
	if (old) {
		entry->snap = old->snap;
		old->snap = NULL;
	}
	if (old && sweep->old->sums) {
		entry->window = old->window;
		old->window = (struct window){};
	}
	interval_measure(&sweep->interval, entry->snap, snap);
	if (!old && sweep->old->sums && sweep->kind == SWEEP_ALL)
		measure_from_birth(sweep, snap);
	window_add(&entry->window, &sweep->interval);
	take_levels(entry);
	copy_snapshot(&entry->snap, snap);

	current_averages(avg, snap);
	for (int s = 0; snap->enabled && s < PSISCOPE_NR_STALLS; s++)
		entry->avg10[s] = avg[s][PSISCOPE_AVG10];
}

void cgroup_sweep_end(struct cgroup_sweep *sweep)
{
	struct cgroup_table *table = sweep->old, *fresh = &sweep->fresh;

	interval_free(&sweep->interval);
	while (sweep->kind == SWEEP_MORE && table->nr)
		*APPEND(fresh->entries, fresh->nr) = table->entries[--table->nr];
	fresh->sums = table->sums;
	cgroup_table_free(table);
	*table = *fresh;
	if (table->nr)
		qsort(table->entries, table->nr, sizeof(*table->entries), by_id);
}

void cgroup_table_free(struct cgroup_table *table)
{
	for (size_t i = 0; i < table->nr; i++) {
		free((char *)table->entries[i].group.path);
		free(table->entries[i].snap);
		window_free(&table->entries[i].window);
	}
	free(table->entries);
}

bool cgroup_table_within(const struct cgroup_table *table, u64 id, u64 ancestor)
{
	/* A parent is older and so has a lower id, which also bounds the walk. */
	while (ancestor != PSISCOPE_ROOT_CGROUP && id != ancestor) {
		const struct cgroup_entry *entry = cgroup_table_find(table, id);

		if (!entry || entry->group.parent >= id)
			return false;
		id = entry->group.parent;
	}
	return true;
}

u32 cgroup_entry_score(const struct cgroup_entry *entry, u32 states)
{
	const u32 *values = entry->gap ? entry->avg10 : entry->level;
	u32 most = 0;

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (states & BIT(s) && values[s] > most)
			most = values[s];
	}
	return most;
}

size_t cgroup_table_worst(const struct cgroup_table *table, u64 ancestor, u32 states,
			  const struct cgroup_entry **worst, size_t room)
{
	bool *covered = xzalloc(table->nr);
	size_t nr = 0;

	for (size_t i = 0; i < table->nr; i++) {
		const struct cgroup_entry *child = &table->entries[i];
		const struct cgroup_entry *parent = cgroup_table_find(table, child->group.parent);

		if (parent && cgroup_entry_score(child, states) * 10 >=
				      cgroup_entry_score(parent, states) * 9)
			covered[parent - table->entries] = true;
	}

	for (size_t i = 0; i < table->nr; i++) {
		const struct cgroup_entry *entry = &table->entries[i];
		u32 score = cgroup_entry_score(entry, states);
		size_t place = nr;

		if (covered[i] || !score || entry->group.id == ancestor ||
		    !cgroup_table_within(table, entry->group.id, ancestor))
			continue;
		for (; place && cgroup_entry_score(worst[place - 1], states) < score; place--) {
			if (place < room)
				worst[place] = worst[place - 1];
		}
		if (place < room)
			worst[place] = entry;
		nr += nr < room;
	}
	free(covered);
	return nr;
}
