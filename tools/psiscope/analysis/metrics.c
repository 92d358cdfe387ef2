// SPDX-License-Identifier: GPL-2.0
/*
 * Each slice's stalls, added to counters that only rise. Every series costs its scraper memory, so
 * a cgroup or a blame is listed only once it is notable, and only while there is room. A busy
 * machine fills that room with small ones, so those give way to any that is sizeable.
 */
#include "timeline_parts.h"

#define LISTED_MAX	200
#define BLAMES_LISTED	500
/* A blame is notable from this much in one slice. */
#define BLAME_LEAST_NS	(50 * NSEC_PER_MSEC)
/* A series stays this long after its cgroup has gone, and keeps its room after it was sizeable. */
#define KEPT_NS		(2 * NSEC_PER_MINUTE)

static struct cgroup_metrics *find(const struct metrics *all, const struct cgroup *cgroup)
{
	size_t i = cgroup_place((const void *)all->list, all->nr, cgroup);

	if (i < all->nr && all->list[i]->cgroup == cgroup)
		return all->list[i];
	return NULL;
}

static struct cgroup_metrics *metrics_of(struct metrics *all, struct cgroup *cgroup, u64 now)
{
	struct cgroup_metrics *m = find(all, cgroup);

	if (!m) {
		size_t place = cgroup_place((const void *)all->list, all->nr, cgroup);

		m = xzalloc(sizeof(*m));
		m->cgroup = cgroup_hold(cgroup);
		*INSERT(all->list, all->nr, place) = m;
	}
	m->seen_at = now;
	return m;
}

/* Drop the blames of culprits that were last seen before @since. */
static void drop_blames(struct metrics *all, struct cgroup_metrics *m, u64 since)
{
	size_t kept = 0;

	for_each_of(blame, m->blames, m->nr_blames) {
		if (since != U64_MAX && find(all, blame->culprit)->seen_at >= since)
			m->blames[kept++] = *blame;
		else
			cgroup_put(blame->culprit);
	}
	all->nr_blames -= m->nr_blames - kept;
	m->nr_blames = kept;
}

static void unlist(struct metrics *all, struct cgroup_metrics *m)
{
	drop_blames(all, m, U64_MAX);
	all->nr_listed -= m->is_listed;
	m->is_listed = false;
}

static bool gives_way(u64 sizeable_at, u64 now)
{
	return !sizeable_at || sizeable_at + KEPT_NS < now;
}

static void make_room_for_cgroup(struct metrics *all, u64 now)
{
	for (size_t i = 0; i < all->nr && all->nr_listed == LISTED_MAX; i++) {
		if (all->list[i]->is_listed && gives_way(all->list[i]->sizeable_at, now))
			unlist(all, all->list[i]);
	}
}

static void make_room_for_blame(struct metrics *all, u64 now)
{
	for (size_t i = 0; i < all->nr && all->nr_blames == BLAMES_LISTED; i++) {
		struct cgroup_metrics *m = all->list[i];

		for_each_of(blame, m->blames, m->nr_blames) {
			if (!gives_way(blame->sizeable_at, now))
				continue;
			cgroup_put(blame->culprit);
			*blame = m->blames[--m->nr_blames];
			all->nr_blames--;
			break;
		}
	}
}

/* As reasons_add() divides a stall, but without the evidence and the advice. */
static void divide_by_cause(u64 causes[NR_CAUSES], const struct analysis *a,
			    const struct series *series, enum psiscope_wait wait)
{
	const struct worked_out *worked_out = &a->of[series->place];
	u64 left = series->stall[state_of_wait(wait)], all = 0;

	for (size_t i = worked_out->first_share; i < worked_out->end_share; i++) {
		const struct share *share = &a->shares[i];

		if (share->line->wait == wait) {
			causes[share->cause.kind] += share->ns;
			all += share->ns;
		}
	}
	causes[CAUSE_UNKNOWN] += less(left, all);
	all = MAX(all, left);
	for (int kind = 0; kind < NR_CAUSES; kind++) {
		u64 shares = causes[kind];

		causes[kind] = prorate(left, shares, all);
		left -= causes[kind];
		all -= shares;
	}
}

static void add_causes(struct metrics *all, const struct analysis *a, const struct series *series)
{
	struct cgroup_metrics *m = metrics_of(all, series->cgroup, a->summary->now);

	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		u64 causes[NR_CAUSES] = {};

		if (series->stall[state_of_wait(wait)])
			divide_by_cause(causes, a, series, wait);
		for (int kind = 0; kind < NR_CAUSES; kind++) {
			m->causes[wait][kind] += causes[kind];
			if (!m->is_listed && m->has_stalled)
				all->others.causes[wait][kind] += causes[kind];
		}
	}
}

static struct blame_total *total_of(const struct cgroup_metrics *victim, enum psiscope_wait wait,
				    const struct cgroup *culprit)
{
	for_each_of(total, victim->blames, victim->nr_blames) {
		if (total->culprit == culprit && total->wait == wait)
			return total;
	}
	return NULL;
}

static void add_blame(struct metrics *all, const struct summary *summary,
		      const struct reason *reason, const struct blame *blame)
{
	struct cgroup_metrics *victim = metrics_of(all, reason->cgroup, summary->now);
	enum psiscope_wait wait = wait_of_state(reason->state);
	struct blame_total *total = total_of(victim, wait, blame->cgroup);
	u64 ns = prorate(reason->own_stall, blame->part, WHOLE);
	bool is_sizeable = ratio(ns, summary->elapsed) >= SIZEABLE_STALL;

	if (!total && ns < BLAME_LEAST_NS)
		return;
	if (!victim->is_listed) {
		all->others.other_blames[wait] += ns;
		return;
	}
	if (!total && is_sizeable)
		make_room_for_blame(all, summary->now);
	if (!total && all->nr_blames == BLAMES_LISTED) {
		victim->other_blames[wait] += ns;
		return;
	}
	if (!total) {
		total = APPEND(victim->blames, victim->nr_blames);
		total->culprit = cgroup_hold(blame->cgroup);
		total->wait = wait;
		all->nr_blames++;
	}
	/* The culprit's own entry tells when it has gone. */
	metrics_of(all, blame->cgroup, summary->now);
	total->ns += ns;
	if (is_sizeable)
		total->sizeable_at = summary->now;
}

/* In a cgroup namespace, its top has the same path as the root, whose series those are. */
static bool has_own_path(const struct cgroup *cgroup)
{
	return !cgroup->parent || strcmp(cgroup->path, "/") != 0;
}

/* The holder of memory, and the owner of a limit that holds others up, is blamed for all of it. */
static void add_blames(struct metrics *all, const struct summary *summary,
		       const struct reason *reason)
{
	struct cgroup *culprit = reason->culprit.party.cgroup;

	if (reason->echo || !has_own_path(reason->cgroup))
		return;
	for_each_of(blame, reason->blames, reason->nr_blames) {
		if (has_own_path(blame->cgroup))
			add_blame(all, summary, reason, blame);
	}
	if (!reason->nr_blames && reason->trouble >= TROUBLE_SHORTAGE && culprit &&
	    !cgroup_within(culprit, reason->cgroup) && !cgroup_within(reason->cgroup, culprit) &&
	    has_own_path(culprit))
		add_blame(all, summary, reason, &(struct blame){ culprit, WHOLE });
}

static u64 longest_stall(const struct series *series)
{
	u64 longest = 0;

	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++)
		longest = MAX(longest, series->stall[state_of_wait(wait)]);
	return longest;
}

static void try_to_list(struct metrics *all, const struct summary *summary,
			const struct series *series)
{
	struct cgroup_metrics *m = metrics_of(all, series->cgroup, summary->now);
	bool is_notable = false;

	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++)
		is_notable |= series->stalling[wait] > 0;
	m->has_stalled |= is_notable;
	if (ratio(longest_stall(series), summary->elapsed) >= SIZEABLE_STALL)
		m->sizeable_at = summary->now;
	if (m->is_listed || !is_notable)
		return;
	if (m->sizeable_at == summary->now)
		make_room_for_cgroup(all, summary->now);
	m->is_listed = all->nr_listed < LISTED_MAX;
	all->nr_listed += m->is_listed;
}

/* The worst come first, so that they get what room there is. */
void metrics_add(struct metrics *all, const struct analysis *a, const struct reasons *reasons)
{
	const struct summary *summary = a->summary;
	struct ranking stalled = {};

	for_each_within(series, summary, summary->top) {
		if (longest_stall(series) && has_own_path(series->cgroup))
			ranking_add(&stalled, &(struct psiscope_who){ .cgroup = series->key },
				    longest_stall(series));
	}
	ranking_sort(&stalled);
	for_each_of(each, stalled.list, stalled.nr) {
		const struct series *series = summary_find(summary, each->who.cgroup);

		try_to_list(all, summary, series);
		add_causes(all, a, series);
	}
	free(stalled.list);
	for_each_of(reason, reasons->list, reasons->nr)
		add_blames(all, summary, reason);
}

static void drop_older(struct metrics *all, u64 since)
{
	size_t kept = 0;

	for_each_of(m, all->list, all->nr)
		drop_blames(all, *m, since);
	for_each_of(m, all->list, all->nr) {
		if ((*m)->seen_at >= since) {
			all->list[kept++] = *m;
			continue;
		}
		unlist(all, *m);
		cgroup_put((*m)->cgroup);
		free((*m)->blames);
		free(*m);
	}
	all->nr = kept;
}

void metrics_expire(struct metrics *all, const struct frame *frame)
{
	all->wall = frame->wall;
	for_each_of(track, frame->tracks, frame->nr_tracks) {
		struct cgroup_metrics *m = find(all, (*track)->cgroup);

		if (m)
			m->seen_at = frame->now;
	}
	drop_older(all, less(frame->now, KEPT_NS));
}

void metrics_free(struct metrics *all)
{
	drop_older(all, U64_MAX);
	free((void *)all->list);
}
