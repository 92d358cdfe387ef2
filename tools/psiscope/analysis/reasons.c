// SPDX-License-Identifier: GPL-2.0
/*
 * PSI counts the time in which any task stalls, where the shares sum over tasks.
 * So a cgroup's PSI time is divided in the proportion of its tasks' shares. Only
 * if they fall short of it is the difference unknown.
 */
#include "causes.h"

/* A reason names only the cgroup's own tasks if they have this part of it. */
#define OWN_TASKS_PART	1000
/* A cgroup that was measured for less than this part of the window is said to be so. */
#define WHOLE_WINDOW	9000

static void describe_unknown(struct analysis *a, struct draft *draft);

static void (*const describers[NR_CAUSES])(struct analysis *a, struct draft *draft) = {
	[CAUSE_UNKNOWN]		= describe_unknown,
	[CAUSE_CPU_LIMIT]	= describe_cpu_limit,
	[CAUSE_CPU_CONTENTION]	= describe_cpu_contention,
	[CAUSE_MEMORY_HIGH]	= describe_memory,
	[CAUSE_MEMORY_MAX]	= describe_memory,
	[CAUSE_MEMORY_GLOBAL]	= describe_memory,
	[CAUSE_SWAP_IN]		= describe_memory,
	[CAUSE_REFAULT]		= describe_memory,
	[CAUSE_COMPACTION]	= describe_compaction,
	[CAUSE_IO_LIMIT]	= describe_io_limit,
	[CAUSE_IO_WAIT]		= describe_io_wait,
	[CAUSE_CPU_AFFINITY]	= describe_cpu_affinity,
	[CAUSE_CPU_REALTIME_LIMIT] = describe_realtime_limit,
	[CAUSE_IO_CONTENTION]	= describe_io_contention,
	[CAUSE_DIRTY_THROTTLE]	= describe_dirty_throttle,
	[CAUSE_SWAP_HIGH]	= describe_memory,
};

/* The system's cpu_full grows only while a CPU runs nothing, and no other cgroup has waited. */
static bool left_cpu_idle(const struct analysis *a, const struct series *series)
{
	const struct series *root = a->root;

	for_each_within(other, a->summary, a->summary->top) {
		if (series_level(other, PSISCOPE_CPU_SOME) >= NOTABLE &&
		    !cgroup_within(series->cgroup, other->cgroup))
			return false;
	}
	return !a->summary->others_waited && root->cgroup->system &&
	       root->stall[PSISCOPE_CPU_FULL] > root->stall[PSISCOPE_CPU_SOME] / 2;
}

static bool may_be_hidden_limit(const struct analysis *a, enum psiscope_state state)
{
	if (state == PSISCOPE_CPU_SOME)
		return is_hidden(a, CONTROLLER_CPU);
	if (state == PSISCOPE_IO_SOME)
		return is_hidden(a, CONTROLLER_IO);
	return is_hidden(a, CONTROLLER_MEMORY);
}

static enum fact_kind why_unknown(const struct analysis *a, const struct draft *draft)
{
	const struct series *series = draft->series;
	bool cpu = draft->reason->state == PSISCOPE_CPU_SOME;

	if (!analysis_has(a, HAS_COUNTERS) && cpu && left_cpu_idle(a, series))
		return UNKNOWN_CPU_LEFT_IDLE;
	if (!analysis_has(a, HAS_COUNTERS))
		return UNKNOWN_NO_COUNTERS;
	if (!series->usage.known)
		return UNKNOWN_COUNTERS_UNREAD;
	if (may_be_hidden_limit(a, draft->reason->state))
		return UNKNOWN_OUT_OF_VIEW;
	if (draft->reason->state == PSISCOPE_IO_SOME && a->of[series->place].disk.is_obscure)
		return UNKNOWN_USERS_OF_DISK;
	if (series->hides_cgroups)
		return UNKNOWN_HIDDEN_CGROUP;
	if (!has_stalls(a, series) && cpu && may_be_waking(a, series))
		return UNKNOWN_SHORT_WAITS;
	if (!has_stalls(a, series))
		return UNKNOWN_TO_COUNTERS;
	if (!draft->tasks.nr && a->summary->lost.no_room)
		return UNKNOWN_NO_ROOM;
	if (!draft->tasks.nr)
		return UNKNOWN_NO_STALL;
	if (cpu)
		return UNKNOWN_NO_HOLDER;
	return UNKNOWN_TO_SITE;
}

static void describe_unknown(struct analysis *a, struct draft *draft)
{
	ADD_PLAIN_FACT(&draft->reason->evidence, why_unknown(a, draft));
}

/* What every reason has, whatever its cause. */
static void describe(struct analysis *a, struct draft *draft)
{
	struct reason *reason = draft->reason;
	const struct ranked *task = draft->tasks.list;

	describers[draft->cause.kind](a, draft);
	reason->decisive = MAX(draft->decisive, 1);
	reason->tasks = parties_of(a, &draft->tasks);
	if (*draft->site) {
		reason->site = xstrdup(draft->site);
		ADD_FACT(&reason->evidence, FACT_SITE, TEXT(draft->site));
		if (!reason->held.nr)
			ADD_FACT(&reason->held, HELD_IN_SITE, TEXT(draft->site));
	} else if (reason->kind != CAUSE_UNKNOWN && reason->state == PSISCOPE_MEM_SOME) {
		ADD_PLAIN_FACT(&reason->evidence, FACT_NOT_DIVIDED);
	}

	if (has_stalls(a, draft->series) && draft->tasks.nr && task->who.tid)
		ADD_FACT(&reason->evidence, FACT_TASK_LOST, TEXT(task->who.comm), TIME(task->ns));
	else if (has_stalls(a, draft->series) && draft->tasks.nr &&
		 strcmp(task->who.comm, PSISCOPE_UNNAMED) != 0)
		ADD_FACT(&reason->evidence, FACT_NAMESAKES_LOST, TEXT(task->who.comm),
			 TIME(task->ns));
	if (!a->summary->instant &&
	    ratio(draft->series->elapsed, a->summary->elapsed) < WHOLE_WINDOW)
		ADD_FACT(&reason->evidence, FACT_FOLLOWED_FOR, TIME(draft->series->elapsed));
}

/* A task's cgroup may have no figure of its own: its stall is then in the nearest that has. */
static const struct series *counted_in(const struct analysis *a, const struct psiscope_who *who,
				       enum psiscope_state state)
{
	const struct series *series = summary_find(a->summary, who->cgroup);

	while (series && !series->stall[state])
		series = series->parent;
	if (!series)
		return a->summary->top;
	return series;
}

/* Without the stalls of tasks: who waited by /proc, or else who was seen in the state. */
static void guess_tasks(struct ranking *tasks, const struct analysis *a, const struct share *share)
{
	const struct threads *threads = &share->series->threads;
	const struct sightings *sightings = &a->summary->sightings;
	enum psiscope_state state = state_of_wait(share->line->wait);
	size_t before = tasks->nr;

	for_each_of(thread, threads->list, threads->nr) {
		if (state == PSISCOPE_CPU_SOME && thread->waited &&
		    thread->who.tid != a->summary->self)
			ranking_add(tasks, &thread->who, thread->waited);
		if (state == PSISCOPE_IO_SOME && thread->seen_blocked && !sightings->looks &&
		    !(thread->flags & THREAD_KERNEL))
			ranking_add(tasks, &thread->who, 0);
	}
	if (tasks->nr > before)
		return;
	/* A task on a CPU is seen in cpu_some, and one that waits for it in cpu_full too. */
	for_each_of(sighting, sightings->list, sightings->nr) {
		if (sighting->seen[state + 1] &&
		    counted_in(a, &sighting->who, state) == share->series)
			ranking_add(tasks, &sighting->who, 0);
	}
}

static bool same_cause(const struct cause *a, const struct cause *b)
{
	return a->kind == b->kind && a->file == b->file && a->setter == b->setter &&
	       a->device == b->device;
}

/* Whether no reason of a cgroup below @series tells of @share, and it is no kernel thread's. */
static bool is_own(const struct analysis *a, const struct share *share, const struct series *series)
{
	enum psiscope_wait wait = share->line->wait;

	for (const struct series *below = share->series; below != series; below = below->parent) {
		if (a->of[below->place].claims[wait].listed)
			return false;
	}
	if (share_is_observers(a, share))
		return false;
	if (!(thread_of(a, &share->line->who)->flags & THREAD_KERNEL))
		return true;
	if (wait == PSISCOPE_WAIT_CPU)
		return is_starved(thread_of(a, &share->line->who), share->whole,
				  a->summary->elapsed);
	return share->cause.kind == CAUSE_MEMORY_GLOBAL &&
	       claim_has_kswapd(&a->of[series->place].claims[wait]);
}

/* Some shares with one cause, their sum, and the part of that which is the cgroup's own. */
struct pile {
	struct cause cause;
	const struct share **shares;
	size_t nr;
	u64 ns;
	u64 own;
};

struct piles {
	struct pile *list;
	size_t nr;
};

static struct pile *pile_for(struct piles *piles, const struct cause *cause)
{
	/* The shares come cgroup by cgroup, so the latest piles are the likeliest. */
	for (size_t i = piles->nr; i--;) {
		if (same_cause(&piles->list[i].cause, cause))
			return &piles->list[i];
	}
	APPEND(piles->list, piles->nr)->cause = *cause;
	return &piles->list[piles->nr - 1];
}

/* Name those behind a reason: the cgroup's own tasks, unless they have next to no part in it. */
static void complete(struct analysis *a, struct draft *draft, const struct pile *pile,
		     bool own_only)
{
	u64 longest = 0;

	for (size_t i = 0; i < pile->nr; i++) {
		const struct share *share = pile->shares[i];
		const struct stall *line = share->line;

		if (own_only && !is_own(a, share, draft->series))
			continue;
		if (has_stalls(a, share->series))
			ranking_add(&draft->tasks, &line->who, share->ns);
		else
			guess_tasks(&draft->tasks, a, share);
		draft->ns += share->ns;
		if (line->holder.cgroup)
			ranking_add(&draft->holders, &line->holder, share->ns);
		if (*line->site && share->ns > longest) {
			longest = share->ns;
			draft->site = line->site;
		}
	}
	ranking_sort_with_exited(&draft->tasks);
	ranking_sort(&draft->holders);
	describe(a, draft);
	free(draft->tasks.list);
	free(draft->holders.list);
}

void reasons_add(struct reasons *reasons, struct analysis *a, const struct series *series,
		 enum psiscope_wait wait)
{
	const struct worked_out *worked_out = &a->of[series->place];
	u64 left = series->stall[state_of_wait(wait)], all = 0;
	struct piles piles = {};

	for (size_t i = worked_out->first_share; i < worked_out->end_share; i++) {
		const struct share *share = &a->shares[i];
		struct pile *pile;

		if (share->line->wait != wait)
			continue;
		pile = pile_for(&piles, &share->cause);
		*APPEND(pile->shares, pile->nr) = share;
		pile->ns += share->ns;
		if (is_own(a, share, series))
			pile->own += share->ns;
		all += share->ns;
	}
	if (left > all) {
		pile_for(&piles, &(struct cause){ .kind = CAUSE_UNKNOWN })->ns += left - all;
		all = left;
	}

	for_each_of(pile, piles.list, piles.nr) {
		struct reason *reason = APPEND(reasons->list, reasons->nr);
		struct draft draft = { .cause = pile->cause,
				       .series = series,
				       .site = "",
				       .reason = reason };
		bool own = ratio(pile->own, pile->ns) >= OWN_TASKS_PART;

		reason->kind = pile->cause.kind;
		reason->state = state_of_wait(wait);
		reason->cgroup = cgroup_hold(series->cgroup);
		reason->stall = left;
		if (pile->ns < all)
			reason->stall = prorate(left, pile->ns, all);
		reason->level = ratio(reason->stall, series->elapsed);
		reason->echo = !own && worked_out->claims[wait].listed_below;
		reason->own_stall = reason->stall;
		if (worked_out->claims[wait].listed_below)
			reason->own_stall = MIN(reason->stall, pile->own);
		reason->own_level = ratio(reason->own_stall, series->elapsed);
		left -= reason->stall;
		all -= pile->ns;
		complete(a, &draft, pile, own);
		free((void *)pile->shares);
	}
	free(piles.list);
}

/* Of two that are as large, the deeper cgroup comes first. */
static int by_stall(const void *left, const void *right)
{
	const struct reason *a = left, *b = right;
	int order = compare(b->stall, a->stall);

	if (!order)
		order = strcmp(b->cgroup->path, a->cgroup->path);
	if (!order)
		order = compare(a->state, b->state);
	if (!order)
		order = compare(b->kind, a->kind);
	return order;
}

void reasons_sort(struct reasons *reasons)
{
	SORT(reasons->list, reasons->nr, by_stall);
}

void reasons_find(struct reasons *reasons, struct analysis *a)
{
	for_each_within(series, a->summary, a->summary->top) {
		for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
			if (a->of[series->place].claims[wait].listed)
				reasons_add(reasons, a, series, wait);
		}
	}
	reasons_sort(reasons);
}
