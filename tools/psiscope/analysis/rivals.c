// SPDX-License-Identifier: GPL-2.0
/*
 * Two cgroups compete where their paths part, since a weight counts only among siblings. So
 * those who are in a victim's way are summed by the branch of the tree that they are on.
 */
#include "causes.h"

/* In hundredths of a percent. A further rival is named if it has this part of the first one's. */
#define FURTHER		2500
/* The rivals that are named are few if they have this part of all. */
#define MOST		7000

/* The ancestor of @series that is a child of @above; NULL if it is @above itself. */
static const struct series *child_of(const struct series *above, const struct series *series)
{
	while (series && series->parent != above)
		series = series->parent;
	return series;
}

static const struct series *common_ancestor(const struct series *a, const struct series *b)
{
	while (a && !cgroup_within(b->cgroup, a->cgroup))
		a = a->parent;
	return a;
}

/* The top of the branch; for tasks directly in an ancestor of the victim, that ancestor. */
static const struct series *branch_of(const struct series *user, const struct series *victim)
{
	const struct series *common = common_ancestor(user, victim);

	if (common == user)
		return user;
	return child_of(common, user);
}

static struct rival rival_on(const struct analysis *a, const struct ranking *users,
			     const struct series *victim, const struct ranked *branch)
{
	const struct series *top = summary_find(a->summary, branch->who.cgroup);
	const struct series *common = common_ancestor(top, victim);
	struct rival rival = { .victims_side = child_of(common, victim) };

	if (top != common)
		rival.side = top;
	for_each_of(user, users->list, users->nr) {
		const struct series *series = summary_find(a->summary, user->who.cgroup);

		if (series && series != victim && branch_of(series, victim) == top) {
			rival.largest = series;
			break;
		}
	}
	return rival;
}

void rivals_find(struct rivals *rivals, const struct analysis *a, const struct ranking *users,
		 const struct series *victim)
{
	struct ranking branches = {};
	u64 named = 0;

	*rivals = (struct rivals){};
	for_each_of(user, users->list, users->nr) {
		const struct series *series = summary_find(a->summary, user->who.cgroup);

		if (series == victim) {
			rivals->own += user->ns;
			continue;
		}
		rivals->others += user->ns;
		if (series)
			series = branch_of(series, victim);
		if (series)
			ranking_add(&branches, &(struct psiscope_who){ .cgroup = series->key },
				    user->ns);
	}
	ranking_sort(&branches);
	for_each_of(branch, branches.list, MIN(branches.nr, ARRAY_SIZE(rivals->list))) {
		if (ratio(branch->ns, branches.list->ns) < FURTHER)
			break;
		rivals->list[rivals->nr++] = rival_on(a, users, victim, branch);
		named += branch->ns;
	}
	rivals->are_many = ratio(named, rivals->others) < MOST;
	free(branches.list);
}

const struct series *victim_of(const struct analysis *a, const struct draft *draft)
{
	const struct series *victim = NULL;

	if (draft->tasks.nr)
		victim = summary_find(a->summary, draft->tasks.list->who.cgroup);
	if (!victim)
		return draft->series;
	return victim;
}
