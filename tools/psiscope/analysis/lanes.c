// SPDX-License-Identifier: GPL-2.0
/* The cgroups that are worth a lane in a plot: those that lost most, or had an event. */
#include "timeline_parts.h"

#define LANES_MAX	8
/*
 * A cgroup without an entry is noise beside one that has lost so many times as much; and beside
 * any entry, unless it has lost this much.
 */
#define NOISE_PART	20
#define NOISE_NS	(250 * NSEC_PER_MSEC)

/* @weight is its stall, and the gravity of its entries. */
struct candidate {
	struct lane lane;
	u64 weight;
	bool has_entry;
};

/* By rising key. */
struct candidates {
	struct candidate *list;
	size_t nr;
};

static bool key_is_below(const void *candidate, const void *cgroup)
{
	return ((const struct candidate *)candidate)->lane.cgroup->key <
	       ((const struct cgroup *)cgroup)->key;
}

static struct candidate *candidate_of(struct candidates *all, struct cgroup *cgroup)
{
	size_t i = lower_bound(cgroup, all->list, all->nr, sizeof(*all->list), key_is_below);

	if (i == all->nr || all->list[i].lane.cgroup != cgroup)
		INSERT(all->list, all->nr, i)->lane.cgroup = cgroup;
	return &all->list[i];
}

static void count_entry(struct candidates *all, struct cgroup *cgroup, const struct entry *entry)
{
	struct candidate *candidate;

	if (!cgroup)
		return;
	candidate = candidate_of(all, cgroup);
	candidate->has_entry = true;
	if (!entry->original)
		candidate->weight += entry_gravity(entry);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->weight != b->weight)
		return compare(b->weight, a->weight);
	return compare(a->lane.cgroup->key, b->lane.cgroup->key);
}

void timeline_choose_lanes(struct timeline *timeline)
{
	struct candidates all = {};
	u64 least = 0;

	for_each_of(bar, timeline->bars, timeline->nr_bars) {
		struct candidate *candidate = candidate_of(&all, bar->cgroup);

		candidate->lane.stall += bar->stall;
		candidate->weight += bar->stall;
		least = MAX(least, candidate->lane.stall / NOISE_PART);
	}
	for_each_of(entry, timeline->entries, timeline->nr) {
		count_entry(&all, (*entry)->cgroup, *entry);
		count_entry(&all, (*entry)->kill.growth.cgroup, *entry);
		if ((*entry)->cgroup)
			least = MAX(least, NOISE_NS);
	}
	SORT(all.list, all.nr, heaviest_first);
	for_each_of(candidate, all.list, all.nr) {
		if (timeline->nr_lanes < LANES_MAX &&
		    (candidate->has_entry || candidate->lane.stall >= least))
			*APPEND(timeline->lanes, timeline->nr_lanes) = candidate->lane;
	}
	free(all.list);
}
