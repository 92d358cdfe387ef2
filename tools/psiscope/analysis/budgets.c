// SPDX-License-Identifier: GPL-2.0
/* A budget passes only a run that was seen, so each total has a doubt beside it. */
#include <search.h>

#include "rules.h"

/**
 * struct cgroup_total - the stall of one cgroup, over all of its lives
 * @cgroup: the cgroup
 * @id: the kernel's id for the latest life that stalled
 * @stall: its time in each state, as far as that is known to lie within the run
 * @doubt: how much more there may have been
 * @switched_off: whether PSI was switched off for it at some time
 */
struct cgroup_total {
	struct cgroup *cgroup;
	u64 id;
	u64 stall[PSISCOPE_NR_STALLS];
	u64 doubt[PSISCOPE_NR_STALLS];
	bool switched_off;
};

static int by_cgroup(const void *left, const void *right)
{
	const struct cgroup_total *a = left, *b = right;

	return compare(a->cgroup->key, b->cgroup->key);
}

static struct cgroup_total *total_of(struct tally *tally, const struct track *track)
{
	const struct cgroup_total wanted = { .cgroup = track->cgroup };
	struct cgroup_total **found = tfind(&wanted, &tally->by_cgroup, by_cgroup), *total;

	if (found) {
		total = *found;
	} else {
		total = xzalloc(sizeof(*total));
		total->cgroup = cgroup_hold(track->cgroup);
		*APPEND(tally->totals, tally->nr) = xtsearch(total, &tally->by_cgroup, by_cgroup);
	}
	total->id = track->group.id;
	return total;
}

static bool has_budget(const struct tally *tally, const struct track *track)
{
	const struct cgroup *chosen = tally->totals[0]->cgroup;

	return track->cgroup == chosen ||
	       (tally->descendants && cgroup_within(track->cgroup, chosen));
}

/* The part of a hole that lies outside the run. */
static u64 time_outside(const struct tally *tally, const struct frame *frame)
{
	u64 outside = less(tally->from, frame_start(frame).now);

	if (!frame->hole)
		return 0;
	if (tally->to)
		outside += less(frame->now, tally->to);
	return MIN(outside, frame->elapsed);
}

/* Where the run has only a part of a hole, the stall may have fallen in either part. */
static void add_growth(struct cgroup_total *total, const struct track *track, u64 inside,
		       u64 outside)
{
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		u64 least = less(track->growth[s], outside);

		total->stall[s] += least;
		total->doubt[s] += less(MIN(track->growth[s], inside), least);
	}
}

/*
 * A cgroup that is removed takes along what it counted since its last sample.
 * The nearest one above it that remains has counted that too, as "some".
 */
static void add_last_moments(struct tally *tally, const struct track *track, u64 inside)
{
	const struct track *above = track->parent;

	while (above && (above->parts & PART_GONE || !above->states))
		above = above->parent;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		u64 most = inside;

		if (above)
			most = MIN(above->growth[s - s % 2], inside);
		if (most)
			total_of(tally, track)->doubt[s] += most;
	}
}

void tally_add(struct tally *tally, const struct frame *frame, const struct track *top)
{
	u64 outside = time_outside(tally, frame), inside = frame->elapsed - outside;
	struct track **tracks = frame->changed;
	size_t nr = frame->nr_changed;

	/* A cgroup may have been switched off before the run, and so never be among the changed. */
	if (!tally->nr) {
		total_of(tally, top);
		tracks = frame->tracks;
		nr = frame->nr_tracks;
	}
	for (size_t i = 0; i < nr; i++) {
		const struct track *track = tracks[i];

		if (!has_budget(tally, track))
			continue;
		if (track->parts & PART_GONE)
			add_last_moments(tally, track, inside);
		else if (!track->states)
			total_of(tally, track)->switched_off = true;
		else if (track->parts & PART_GROWTH && frame->elapsed)
			add_growth(total_of(tally, track), track, inside, outside);
	}
	tally->gone = !top;
	if (top && top->states)
		tally->elapsed += inside;
	tally->summary.waits = ALL_WAITS;
	summary_add(&tally->summary, frame, top);
}

void tally_set_stall(struct tally *tally, const u64 stall[PSISCOPE_NR_STALLS])
{
	memcpy(tally->totals[0]->stall, stall, sizeof(tally->totals[0]->stall));
}

/* A "full" stall is a part of the "some" stall of its resource, and has its reasons. */
static void find_reasons(struct spending *spending, struct analysis *a)
{
	const struct series *series = summary_find(a->summary, spending->cgroup->key);

	for (int wait = 0; series && wait < PSISCOPE_NR_WAITS; wait++) {
		if (state_of_wait(wait) / 2 == spending->budget.state / 2)
			reasons_add(&spending->reasons, a, series, wait);
	}
	/* A budget is of the whole stall, and nothing is told of the cgroups below. */
	for_each_of(reason, spending->reasons.list, spending->reasons.nr) {
		reason->own_stall = reason->stall;
		reason->own_level = reason->level;
	}
	reasons_sort(&spending->reasons);
}

static void judge(struct spendings *all, struct analysis *a, const struct budget *budget,
		  const struct cgroup_total *total, bool chosen)
{
	struct spending spending = {
		.budget = *budget,
		.cgroup = total->cgroup,
		.id = total->id,
		.chosen = chosen,
		.switched_off = total->switched_off,
		/* A total is read a little after its time is taken. */
		.stall = MIN(total->stall[budget->state], all->elapsed),
		.allowed = budget_allowance(budget, all->elapsed),
	};

	spending.doubt = MIN(total->doubt[budget->state], all->elapsed - spending.stall);
	if (spending.stall > spending.allowed) {
		spending.verdict = BUDGET_OVER;
		find_reasons(&spending, a);
		all->exceeded++;
	} else if (spending.stall + spending.doubt > spending.allowed || total->switched_off ||
		   (chosen && all->unseen)) {
		spending.verdict = BUDGET_UNDECIDED;
		all->undecided++;
	} else if (!chosen) {
		return;
	}
	cgroup_hold(spending.cgroup);
	*APPEND(all->list, all->nr) = spending;
}

void tally_judge(struct spendings *all, struct tally *tally, const struct budget *budgets,
		 size_t nr_budgets)
{
	struct summary *summary = &tally->summary;
	struct analysis a;

	summary_close(summary);
	/*
	 * The frames may begin before a command does and end after it,
	 * but the levels are of the run.
	 */
	summary->elapsed = MIN(summary->elapsed, all->elapsed);
	for_each_of(series, summary->list, summary->nr)
		(*series)->elapsed = MIN((*series)->elapsed, all->elapsed);

	analysis_open(&a, summary);
	for_each_of(budget, budgets, nr_budgets) {
		for (size_t i = 0; i < tally->nr; i++)
			judge(all, &a, budget, tally->totals[i], i == 0);
	}
	analysis_close(&a);
}

static void free_total(void *total)
{
	cgroup_put(((struct cgroup_total *)total)->cgroup);
	free(total);
}

void tally_free(struct tally *tally)
{
	tdestroy(tally->by_cgroup, free_total);
	free((void *)tally->totals);
	summary_clear(&tally->summary);
}
