// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "census.h"
#include "core/aggregate.h"
#include "core/decode.h"
#include "interval.h"
#include "util.h"

struct sweep {
	struct census *old;
	struct census fresh;
	struct interval interval;
	struct psiscope_snapshot *scratch;
};

static int by_id(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	return (a->group.id > b->group.id) - (a->group.id < b->group.id);
}

struct member *census_find(const struct census *census, u64 id)
{
	const struct member key = { .group.id = id };

	return census->nr ? bsearch(&key, census->members, census->nr, sizeof(key), by_id) : NULL;
}

static int add_member(const struct psiscope_group *group,
		      const struct psiscope_snapshot *snap, void *arg)
{
	struct sweep *sweep = arg;
	struct member *old = census_find(sweep->old, group->id);
	struct census *fresh = &sweep->fresh;
	struct member *member;

	fresh->members = xgrow(fresh->members, fresh->nr, sizeof(*member));
	member = &fresh->members[fresh->nr++];
	member->group = *group;
	member->group.path = xstrdup(group->path);
	if (old) {
		member->snap = old->snap;
		old->snap = NULL;
	}
	interval_measure(&sweep->interval, member->snap, snap);
	member->gap = sweep->interval.gap;
	copy_snapshot(&member->snap, snap);

	/* An idle group's stored averages stand still until something reads them. */
	copy_snapshot(&sweep->scratch, snap);
	psiscope_aggregate(sweep->scratch);
	for (int s = 0; snap->enabled && s < PSISCOPE_NR_STALLS; s++) {
		member->level[s] = interval_level(&sweep->interval, s);
		member->avg10[s] = psiscope_percent(sweep->scratch->avg[PSISCOPE_AVG10][s]);
	}
	return 0;
}

int census_take(struct census *census, struct source *src)
{
	struct sweep sweep = { .old = census };
	int err = src->ops->groups(src, add_member, &sweep);

	interval_free(&sweep.interval);
	free(sweep.scratch);
	census_free(census);
	*census = sweep.fresh;
	if (census->nr)
		qsort(census->members, census->nr, sizeof(*census->members), by_id);
	return err;
}

void census_free(struct census *census)
{
	for (size_t i = 0; i < census->nr; i++) {
		free((char *)census->members[i].group.path);
		free(census->members[i].snap);
	}
	free(census->members);
}

bool census_within(const struct census *census, u64 id, u64 ancestor)
{
	/* A parent is older and so has a lower id, which also bounds the walk. */
	while (ancestor != PSISCOPE_ROOT_CGROUP && id != ancestor) {
		const struct member *member = census_find(census, id);

		if (!member || member->group.parent >= id)
			return false;
		id = member->group.parent;
	}
	return true;
}

static u32 score(const struct member *member, u32 states)
{
	const u32 *values = member->gap ? member->avg10 : member->level;
	u32 most = 0;

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (states & BIT(s) && values[s] > most)
			most = values[s];
	}
	return most;
}

size_t census_worst(const struct census *census, u64 ancestor, u32 states,
		    const struct member **worst, size_t room)
{
	bool *covered = xzalloc(census->nr);
	size_t nr = 0;

	for (size_t i = 0; i < census->nr; i++) {
		const struct member *child = &census->members[i];
		const struct member *parent = census_find(census, child->group.parent);

		if (parent && score(child, states) * 10 >= score(parent, states) * 9)
			covered[parent - census->members] = true;
	}

	for (size_t i = 0; i < census->nr; i++) {
		const struct member *member = &census->members[i];
		size_t place = nr;

		if (covered[i] || !score(member, states) || member->group.id == ancestor ||
		    !census_within(census, member->group.id, ancestor))
			continue;
		for (; place && score(worst[place - 1], states) < score(member, states); place--) {
			if (place < room)
				worst[place] = worst[place - 1];
		}
		if (place < room)
			worst[place] = member;
		nr += nr < room;
	}
	free(covered);
	return nr;
}
