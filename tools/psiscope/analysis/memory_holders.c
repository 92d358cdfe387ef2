// SPDX-License-Identifier: GPL-2.0
/*
 * The culprit of a memory stall is whatever holds most of the memory: a process, the cache of a
 * cgroup, or something that no task owns. The cache of a cgroup that is losing it does not count.
 */
#include "causes.h"

/* A culprit has at least one part in so many of the memory. */
#define CULPRIT_PART	8

static u64 unowned(const struct usage *usage)
{
	u64 sum = 0;

	for (int use = 0; use < NR_UNOWNED; use++)
		sum += usage->use[use];
	return sum;
}

static bool is_losing_cache(const struct series *series)
{
	return series->usage.counter[FILE_REFAULTS] &&
	       (series_level(series, PSISCOPE_MEM_SOME) >= NOTABLE ||
		series_level(series, PSISCOPE_IO_SOME) >= NOTABLE);
}

/* What counts against the tasks of @series. Its figures have those of its children in them. */
static u64 cgroup_size(const struct series *series)
{
	u64 excused;

	if (!series || series->cgroup->system)
		return 0;
	excused = unowned(&series->usage);
	if (is_losing_cache(series))
		excused += series->usage.gauge[MEMORY_FILE];
	return MIN(series->own_memory, less(series->usage.gauge[MEMORY_USED], excused));
}

/* Growth counts twice, in the weight of a cgroup and in that of a process. */
static u64 cgroup_weight(const struct series *series)
{
	u64 size = cgroup_size(series);

	if (!size)
		return 0;
	return size + MIN(size, less(series->own_memory, series->own_memory_before));
}

/*
 * The resident size of a process has the cache that it maps in it. But the size of its cgroup is
 * no bound on a process that was killed before that was read.
 */
static u64 process_size(const struct series *series, const struct thread *process)
{
	if (series->usage.has_memory && !series->cgroup->system && is_losing_cache(series) &&
	    !series->usage.counter[TASKS_KILLED])
		return MIN(process->memory, series->usage.gauge[MEMORY_ANON]);
	return process->memory;
}

static void take_larger(struct worked_out *own, const struct thread *process, u64 size)
{
	u64 weight;

	if (!process)
		return;
	weight = size + MIN(size, process->grown);
	if (weight <= own->largest_weight)
		return;
	own->largest = process;
	own->largest_size = size;
	own->largest_weight = weight;
}

/* For all series at once, so that the work does not grow with the number of reasons. */
static void find_largest(struct analysis *a)
{
	const struct summary *summary = a->summary;

	if (a->of->fullest)
		return;
	for (size_t i = summary->nr; i--;) {
		const struct series *series = summary->list[i];
		struct worked_out *own = &a->of[i], *above;

		if (cgroup_weight(series) >= cgroup_weight(own->fullest))
			own->fullest = series;
		for_each_of(thread, series->threads.list, series->threads.nr) {
			if (thread->who.tid != summary->self && thread->who.cgroup)
				take_larger(own, thread, process_size(series, thread));
		}
		if (!series->parent)
			continue;
		above = &a->of[series->parent->place];
		if (cgroup_weight(own->fullest) >= cgroup_weight(above->fullest))
			above->fullest = own->fullest;
		take_larger(above, own->largest, own->largest_size);
	}
}

/* It is placed in the deepest cgroup within @top that has most of it. */
static void describe_unowned(struct analysis *a, struct draft *draft, const struct series *top,
			     enum use use)
{
	struct value charged = ABSENT;
	enum use whole = use;
	const struct series *place = top;
	struct culprit *culprit = &draft->reason->culprit;

	if (use == USE_TMPFS)
		whole = USE_SHARED;
	for_each_within(series, a->summary, top) {
		if (series->usage.use[use] > top->usage.use[use] / 2)
			place = series;
	}
	draft_culprit(draft, a, &(struct psiscope_who){ .cgroup = place->key });
	culprit->is_unowned = true;
	culprit->use = use;
	culprit->bytes = top->usage.use[whole];
	if (!place->cgroup->system)
		charged = CGROUP(place->cgroup);
	ADD_FACT(&draft->reason->evidence, FACT_HELD_BY, BYTES(culprit->bytes), USE(use), charged);
	draft->decisive = draft->reason->evidence.nr;
}

/* Where no one is large, many small ones may be together: the deepest cgroup that has half. */
static void describe_crowd(struct analysis *a, struct draft *draft, const struct series *top)
{
	const struct series *crowd = NULL;

	for_each_within(series, a->summary, top) {
		if (series != top && !cgroup_within(draft->series->cgroup, series->cgroup) &&
		    series->usage.gauge[MEMORY_USED] > top->usage.gauge[MEMORY_USED] / 2)
			crowd = series;
	}
	if (!crowd)
		return;
	draft_culprit(draft, a, &(struct psiscope_who){ .cgroup = crowd->key });
	draft->reason->culprit.bytes = crowd->usage.gauge[MEMORY_USED];
}

void find_memory_holder(struct analysis *a, struct draft *draft, const struct series *top)
{
	const struct worked_out *within = &a->of[top->place];
	u64 least = top->usage.gauge[MEMORY_USED] / CULPRIT_PART, weight, size = 0;
	struct psiscope_who who = {};
	enum use most = 0;

	/* What is left after a kill is no measure of what there was. */
	if (top->cgroup->system && top->usage.counter[TASKS_KILLED])
		least = top->usage.gauge[MEMORY_MAX] / CULPRIT_PART;
	find_largest(a);
	weight = MAX(cgroup_weight(within->fullest), within->largest_weight);
	for (int use = 0; use < NR_UNOWNED; use++) {
		if (top->usage.use[use] > top->usage.use[most])
			most = use;
	}
	if (top->usage.use[most] > MAX(weight, least)) {
		describe_unowned(a, draft, top, most);
		return;
	}
	if (!weight || weight < least) {
		describe_crowd(a, draft, top);
		return;
	}
	if (weight > within->largest_weight) {
		who.cgroup = within->fullest->key;
		size = cgroup_size(within->fullest);
		within = &a->of[within->fullest->place];
	}
	if (within->largest && within->largest_size >= size / 4) {
		who = within->largest->who;
		size = within->largest_size;
	}

	draft_culprit(draft, a, &who);
	draft->reason->culprit.bytes = size;
}

void advise_against_holder(const struct analysis *a, struct draft *draft)
{
	const struct culprit *culprit = &draft->reason->culprit;
	const struct party *party = &culprit->party;
	struct value task = ABSENT;

	if (!culprit->known || !party->cgroup)
		return;
	if (party->tid)
		task = TASK(party->tid, party->comm);
	if (culprit->is_unowned && (culprit->use == USE_TMPFS || culprit->use == USE_RAMFS))
		PROPOSE(a, draft, ADVICE_DELETE_FILES, USE(culprit->use));
	else if (culprit->is_unowned)
		PROPOSE(a, draft, ADVICE_FREE_UNOWNED, USE(culprit->use));
	else if (party->tid && draft->tasks.nr && party->tid == draft->tasks.list->who.tid)
		PROPOSE(a, draft, ADVICE_USE_LESS, TEXT(party->comm));
	else
		PROPOSE(a, draft, ADVICE_SHRINK, task, CGROUP(party->cgroup),
			BYTES(culprit->bytes));
}
