// SPDX-License-Identifier: GPL-2.0
/* An episode goes on for as long as each frame lists its cgroup, by the rule in deepest.c. */
#include "rules.h"

/* An episode that is under way, and the sum of its frames. */
struct ongoing {
	struct episode episode;
	struct summary summary;
	bool in_hole;
};

/* @ongoing is NULL while the cgroup's children account for its stall. */
struct stalling {
	u64 id;
	enum psiscope_wait wait;
	struct ongoing *ongoing;
};

static int by_cgroup(const void *left, const void *right)
{
	const struct stalling *a = left, *b = right;

	if (a->id != b->id)
		return compare(a->id, b->id);
	return compare(a->wait, b->wait);
}

static struct stalling *stalled_before(const struct episode_search *search,
				       const struct track *track, enum psiscope_wait wait)
{
	const struct stalling key = { .id = track->group.id, .wait = wait };

	if (!search->nr_stalling)
		return NULL;
	return bsearch(&key, search->stalling, search->nr_stalling, sizeof(key), by_cgroup);
}

static int worst_first(const void *left, const void *right)
{
	const struct episode *a = left, *b = right;
	int order = compare(b->stall, a->stall);

	if (!order)
		order = compare(a->start.now, b->start.now);
	if (!order)
		order = strcmp(a->cgroup->path, b->cgroup->path);
	if (!order)
		order = compare(a->state, b->state);
	return order;
}

static int by_hole(const void *left, const void *right)
{
	const struct episode *a = left, *b = right;

	if (a->start.now != b->start.now)
		return compare(a->start.now, b->start.now);
	return worst_first(a, b);
}

static void keep_worst(struct episode_search *search)
{
	struct episodes *all = &search->episodes;

	SORT(all->list, all->nr, worst_first);
	while (all->nr > search->most) {
		search->least = all->list[--all->nr].stall + 1;
		episode_free(&all->list[all->nr]);
	}
}

static void find_reasons(struct ongoing *ongoing, enum psiscope_wait wait)
{
	struct summary *summary = &ongoing->summary;
	struct analysis a;

	if (!summary->top)
		return;
	summary_close(summary);
	analysis_open(&a, summary);
	reasons_add(&ongoing->episode.reasons, &a, summary->top, wait);
	reasons_sort(&ongoing->episode.reasons);
	analysis_close(&a);
}

static void finish(struct episode_search *search, struct ongoing *ongoing, enum psiscope_wait wait)
{
	struct episode *episode = &ongoing->episode;
	struct episodes *all = &search->episodes;
	bool counts = episode->stall >= search->threshold;

	/* Each cgroup is read a little after its frame's time is taken. */
	episode->duration = MAX(episode->duration, episode->stall);
	all->found += !ongoing->in_hole && counts;
	all->smaller += !ongoing->in_hole && !counts;
	if (ongoing->in_hole && counts && all->nr_held < search->most) {
		find_reasons(ongoing, wait);
		*APPEND(all->held, all->nr_held) = *episode;
	} else if (!ongoing->in_hole && counts && episode->stall >= search->least) {
		find_reasons(ongoing, wait);
		*APPEND(all->list, all->nr) = *episode;
	} else {
		episode_free(episode);
	}
	summary_clear(&ongoing->summary);
	free(ongoing);
	if (all->nr > search->most + search->most / 4)
		keep_worst(search);
}

static void finish_all(struct episode_search *search)
{
	for_each_of(stalling, search->stalling, search->nr_stalling) {
		if (stalling->ongoing)
			finish(search, stalling->ongoing, stalling->wait);
	}
	free(search->stalling);
	search->stalling = NULL;
	search->nr_stalling = 0;
}

/* However long a hole is, its stall may have fallen within a second. */
static u64 length_of(const struct frame *frame)
{
	if (frame->hole)
		return NSEC_PER_SEC;
	return frame->elapsed;
}

static bool is_notable(const struct frame *frame, u64 stall)
{
	return stall && stall >= length_of(frame) / (WHOLE / NOTABLE);
}

static void decide_claim(struct claim *claims, const struct episode_search *search,
			 const struct frame *frame, const struct track *track,
			 enum psiscope_wait wait)
{
	struct claim *claim = &claims[track->place];
	const struct track *above = track->parent;

	while (above && !above->parts)
		above = above->parent;
	if (above)
		claim->parent = &claims[above->place];
	claim->elapsed = length_of(frame);
	claim->stall = track->growth[state_of_wait(wait)];
	if (track->children)
		claim->lag = frame->lag;

	/* One that has gone took its last frame along, and one that has just stalled has a tail. */
	if (!is_notable(frame, claim->stall) && stalled_before(search, track, wait)) {
		claim->unseen = claim->stall;
		if (track->parts & PART_GONE)
			claim->unseen = frame->elapsed;
	}
	claim_add_stalls(claim, wait, &track->stalls, &frame->threads, frame->setting.self);
	claim_decide(claim, wait, frame->setting.has);
}

/* A claim for each changed track, by its place. */
static void decide_claims(struct claim *claims, const struct episode_search *search,
			  const struct frame *frame, enum psiscope_wait wait)
{
	if (wait == PSISCOPE_WAIT_CPU && !(frame->setting.has & HAS_STALLS)) {
		for_each_of(thread, frame->threads.list, frame->threads.nr) {
			const struct track *track = frame_find(frame, thread->who.cgroup);

			if (!track || !track->parts)
				continue;
			claims[track->place].elapsed = length_of(frame);
			claim_add_waiter(&claims[track->place], thread, frame->setting.self);
		}
	}
	for (size_t i = frame->nr_changed; i--;)
		decide_claim(claims, search, frame, frame->changed[i], wait);
}

static struct ongoing *go_on(const struct episode_search *search, const struct frame *frame,
			     const struct track *track, enum psiscope_wait wait)
{
	struct stalling *before = stalled_before(search, track, wait);
	struct ongoing *ongoing;

	if (before && before->ongoing) {
		ongoing = before->ongoing;
		before->ongoing = NULL;
	} else {
		ongoing = xzalloc(sizeof(*ongoing));
		ongoing->episode.cgroup = cgroup_hold(track->cgroup);
		ongoing->episode.state = state_of_wait(wait);
		ongoing->episode.start = frame_start(frame);
		ongoing->summary.waits = BIT(wait);
		ongoing->in_hole = frame->hole;
	}
	ongoing->episode.duration += frame->elapsed;
	ongoing->episode.stall += track->growth[state_of_wait(wait)];
	if (frame->setting.has & HAS_CGROUPS)
		summary_add(&ongoing->summary, frame, track);
	return ongoing;
}

void episodes_add(struct episode_search *search, const struct frame *frame, const struct track *top)
{
	struct stalling *stalling = NULL;
	struct claim *claims;
	size_t nr = 0;

	if (frame->hole || !frame->elapsed || frame_start(frame).now != search->now)
		finish_all(search);
	search->now = frame->now;
	search->episodes.has_reasons = frame->setting.has & HAS_CGROUPS;
	if (!frame->elapsed || !top)
		return;

	claims = xzalloc(PSISCOPE_NR_WAITS * frame->nr_changed * sizeof(*claims));
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++)
		decide_claims(&claims[wait * frame->nr_changed], search, frame, wait);
	for (size_t i = 0; i < frame->nr_changed * PSISCOPE_NR_WAITS; i++) {
		const struct track *track = frame->changed[i / PSISCOPE_NR_WAITS];
		enum psiscope_wait wait = i % PSISCOPE_NR_WAITS;
		const struct claim *claim = &claims[wait * frame->nr_changed + track->place];
		struct ongoing *ongoing = NULL;

		if (!is_notable(frame, claim->stall) || !cgroup_within(track->cgroup, top->cgroup))
			continue;
		if (claim->listed && !(search->left_out & BIT(wait)))
			ongoing = go_on(search, frame, track, wait);
		*APPEND(stalling, nr) = (struct stalling){ track->group.id, wait, ongoing };
	}
	free(claims);

	finish_all(search);
	search->stalling = stalling;
	search->nr_stalling = nr;
	if (frame->hole)
		finish_all(search);
}

void episodes_end(struct episode_search *search)
{
	finish_all(search);
	keep_worst(search);
	SORT(search->episodes.held, search->episodes.nr_held, by_hole);
}
