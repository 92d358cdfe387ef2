// SPDX-License-Identifier: GPL-2.0
/*
 * New values for limits and protections of memory. No counter tells how much a cgroup that is held
 * back would take. A limit is only a bound, so it is raised by plenty, if the machine has that.
 */
#include "causes.h"

#define MIB	(1ULL << 20)
#define GIB	(1ULL << 30)

static u64 in_mib(u64 bytes)
{
	return bytes - bytes % MIB;
}

/*
 * To four times as much or by 1 GiB, whichever is more; but by
 * half of what is available at most.
 */
static u64 raised(const struct analysis *a, u64 limit)
{
	u64 room = a->machine->gauge[MEMORY_AVAILABLE] / 2;

	if (limit > U64_MAX / 8 || room < MAX(limit / 4, MIB))
		return 0;
	return in_mib(limit + MIN(room, MAX(3 * limit, GIB)));
}

/* Any other limit that is as tight, here or above, would only take the place of the first. */
static void raise_all(struct proposal *proposal, const struct series *series, u64 old, u64 new)
{
	for (; series; series = series->parent) {
		const u64 *gauge = limits_of(series)->gauge;

		if (gauge[MEMORY_MAX] < MIN(new, 2 * old))
			propose_change(proposal, series,
				       (struct change){ .knob = KNOB_MEMORY_MAX, .value = new });
		else
			new = MIN(new, gauge[MEMORY_MAX]);
		if (gauge[MEMORY_HIGH] < MIN(new, 2 * old))
			propose_change(proposal, series,
				       (struct change){ .knob = KNOB_MEMORY_HIGH, .value = new });
	}
}

void advise_memory_limit(const struct analysis *a, struct draft *draft, u64 limit)
{
	const struct series *setter = draft->cause.setter;
	struct proposal proposal = propose_to_raise(a, draft);

	if (draft->cause.file == LIMIT_SWAP_HIGH) {
		limit = in_mib(MAX(limit, setter->usage.gauge[SWAP_USED]) +
			       a->machine->gauge[SWAP_TOTAL] / 2);
		if (a->machine->gauge[SWAP_TOTAL])
			propose_change(&proposal, setter,
				       (struct change){ .knob = KNOB_SWAP_HIGH, .value = limit });
	} else if (raised(a, limit)) {
		raise_all(&proposal, setter, MAX(limit, MIB), raised(a, limit));
	} else if (a->root->cgroup->system && proposal.advice->what.nr == 1) {
		ADD_PLAIN_FACT(&proposal.advice->what, ADVICE_ONCE_THERE_IS_ROOM);
	}
}

/* What reclaim could take from others instead: their cache, and with swap their other memory. */
static u64 reclaimable_elsewhere(const struct analysis *a, const struct series *victim)
{
	const u64 *own = victim->usage.gauge;
	u64 cache = less(a->machine->use[USE_CACHE], own[MEMORY_FILE]), anon = 0;
	const struct cgroup *cgroup = victim->cgroup;

	for_each_of(series, a->summary->list, a->summary->nr) {
		if (!cgroup_within((*series)->cgroup, cgroup) &&
		    !cgroup_within(cgroup, (*series)->cgroup))
			anon = MAX(anon, (*series)->usage.gauge[MEMORY_ANON]);
	}
	return cache + MIN(anon, a->machine->gauge[SWAP_TOTAL] / 2);
}

/* No cgroup has more protection than its parent, and so each above it gets as much more. */
static void protect(struct proposal *proposal, const struct series *series, enum tunable tunable,
		    u64 more)
{
	struct change change = { .knob = KNOB_MEMORY_LOW };
	struct lineage lineage = lineage_of(series);

	if (tunable == MEMORY_MIN)
		change.knob = KNOB_MEMORY_MIN;
	for_each_of(each, lineage.list, lineage.nr) {
		u64 old = (*each)->tuning.value[tunable];

		change.value = in_mib(old + more);
		if (!(*each)->cgroup->system && old < proposal->a->machine->gauge[MEMORY_MAX])
			propose_setting(proposal, *each, change);
	}
	free((void *)lineage.list);
}

static void advise_protection(const struct analysis *a, struct draft *draft, enum tunable tunable,
			      const char *file)
{
	const struct series *victim = draft->series;
	u64 all = a->machine->gauge[MEMORY_MAX], wanted;
	u64 elsewhere = reclaimable_elsewhere(a, victim);
	struct proposal proposal;

	if (victim->cgroup->system || elsewhere < all / 8 || !all)
		return;
	wanted = MIN(victim->usage.gauge[MEMORY_USED] + elsewhere / 2, all / 2);
	wanted = less(wanted, victim->tuning.value[tunable]);
	proposal = PROPOSE(a, draft, ADVICE_PROTECT, TEXT(file), CGROUP(victim->cgroup));
	protect(&proposal, victim, tunable, MAX(wanted, all / 8));
}

/*
 * Only by what can be reclaimed from it: above memory.high,
 * anything else would stall it for good.
 */
static void advise_confinement(const struct analysis *a, struct draft *draft,
			       const struct series *culprit)
{
	const u64 *gauge = culprit->usage.gauge, *refaults = draft->series->usage.counter;
	u64 least = a->machine->gauge[MEMORY_MAX] / 8, wanted, freed, high;
	struct proposal proposal;

	wanted = draft->series->usage.gauge[MEMORY_USED] +
		 (refaults[FILE_REFAULTS] + refaults[ANON_REFAULTS]) * a->summary->page_size;
	freed = gauge[MEMORY_FILE] / 4 * 3 +
		MIN(gauge[MEMORY_ANON], a->machine->gauge[SWAP_TOTAL]) / 2;
	high = in_mib(less(gauge[MEMORY_USED], MIN(freed, MAX(3 * wanted, 2 * least))));
	if (!high || freed < least ||
	    !can_be_set(culprit, CONTROLLER_MEMORY) ||
	    cgroup_within(draft->series->cgroup, culprit->cgroup))
		return;
	proposal = PROPOSE(a, draft, ADVICE_CONFINE, CGROUP(culprit->cgroup), BYTES(high));
	propose_change(&proposal, culprit,
		       (struct change){ .knob = KNOB_MEMORY_HIGH, .value = high });
}

/* The multi-generational LRU only puts a cgroup below its memory.low last, and then reclaims it. */
void advise_against_shortage(const struct analysis *a, struct draft *draft)
{
	const struct culprit *culprit = &draft->reason->culprit;
	bool low_works = !a->root->tuning.value[MULTI_GEN_LRU];

	if (culprit->party.cgroup == draft->series->cgroup)
		return;
	if (low_works)
		advise_protection(a, draft, MEMORY_LOW, "memory.low");
	if (culprit->party.cgroup && !culprit->is_unowned)
		advise_confinement(a, draft, summary_find(a->summary, culprit->party.cgroup->key));
	if (!low_works)
		advise_protection(a, draft, MEMORY_MIN, "memory.min");
}
