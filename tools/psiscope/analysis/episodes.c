// SPDX-License-Identifier: GPL-2.0
/*
 * A child's stall is its parent's too. So a frame counts for the parent only if
 * enough is left of it without the children that have episodes to show for it.
 */
#include <stdlib.h>

#include "episodes.h"
#include "reasons.h"
#include "util/units.h"
#include "util/util.h"

/* What must be left, of the parent's stall: one part in so many. */
#define LEFT_PART	5

/* @episode is NULL while the cgroup's children account for its stall. */
struct stalling {
	u64 id;
	enum psiscope_wait wait;
	struct episode *episode;
};

static int by_key(const void *left, const void *right)
{
	const struct stalling *a = left, *b = right;

	return compare(a->id, b->id) ?: compare(a->wait, b->wait);
}

static struct stalling *stalled_before(const struct episodes *episodes, u64 id,
				       enum psiscope_wait wait)
{
	const struct stalling key = { .id = id, .wait = wait };

	if (!episodes->nr_stalling)
		return NULL;
	return bsearch(&key, episodes->stalling, episodes->nr_stalling, sizeof(key), by_key);
}

/* However long a hole is, its stall may have fallen within a second. */
static bool notable(const struct frame *frame, u64 stall)
{
	return stall && ratio(stall, frame->hole ? NSEC_PER_SEC : frame->elapsed) >= NOTABLE;
}

void episodes_end(struct episodes *episodes)
{
	for_each_of(stalling, episodes->stalling, episodes->nr_stalling) {
		struct episode *episode = stalling->episode;

		if (!episode)
			continue;
		/* Each cgroup is read a little after its frame's time is taken. */
		episode->duration = MAX(episode->duration, episode->stall);
		episodes->ended(episode, episodes->arg);
		digest_free(&episode->digest);
		free(episode->path);
		free(episode);
	}
	free(episodes->stalling);
	episodes->stalling = NULL;
	episodes->nr_stalling = 0;
}

/*
 * For each changed track and wait, the stall that its children account for. One that has
 * just stalled may have the tail of that, and one that has gone took its last frame with it.
 */
static u64 *sum_children(const struct episodes *episodes, const struct frame *frame)
{
	u64 *sums = xzalloc(frame->nr_changed * PSISCOPE_NR_WAITS * sizeof(*sums));

	for (size_t i = 0; i < frame->nr_changed * PSISCOPE_NR_WAITS; i++) {
		const struct track *track = frame->changed[i / PSISCOPE_NR_WAITS];
		enum psiscope_wait wait = i % PSISCOPE_NR_WAITS;
		u64 stall = track->parts & PART_GONE ? frame->elapsed :
						       track->growth[state_of_wait(wait)];

		if (!stall || !track->parent || !track->parent->parts)
			continue;
		if ((notable(frame, stall) && !(track->parts & PART_GONE)) ||
		    stalled_before(episodes, track->group.id, wait))
			sums[track->parent->place * PSISCOPE_NR_WAITS + wait] += stall;
	}
	return sums;
}

static struct episode *go_on(const struct episodes *episodes, const struct frame *frame,
			     const struct track *track, enum psiscope_wait wait)
{
	struct stalling *before = stalled_before(episodes, track->group.id, wait);
	struct episode *episode = before ? before->episode : NULL;

	if (episode) {
		before->episode = NULL;
	} else {
		episode = xzalloc(sizeof(*episode));
		episode->path = xstrdup(track->group.path);
		episode->wait = wait;
		episode->began = frame_start(frame).now;
		episode->wall = frame_start(frame).wall;
		episode->in_hole = frame->hole;
		episode->digest.waits = BIT(wait);
	}
	episode->duration += frame->elapsed;
	episode->stall += track->growth[state_of_wait(wait)];
	if (episodes->with_evidence)
		digest_add(&episode->digest, frame, track);
	return episode;
}

void episodes_add(struct episodes *episodes, const struct frame *frame, const struct track *top)
{
	struct stalling *stalling = NULL;
	size_t nr = 0;
	u64 *below;

	if (!frame->elapsed || frame->hole || frame->now - frame->elapsed != episodes->now)
		episodes_end(episodes);
	episodes->now = frame->now;
	below = sum_children(episodes, frame);

	for (size_t i = 0; i < frame->nr_changed * PSISCOPE_NR_WAITS; i++) {
		const struct track *track = frame->changed[i / PSISCOPE_NR_WAITS];
		enum psiscope_wait wait = i % PSISCOPE_NR_WAITS;
		u64 stall = track->growth[state_of_wait(wait)], left = stall - MIN(stall, below[i]);

		if (notable(frame, stall) && track_within(track, top))
			*APPEND(stalling, nr) = (struct stalling){
				track->group.id, wait,
				notable(frame, left) && left >= stall / LEFT_PART ?
					go_on(episodes, frame, track, wait) : NULL
			};
	}
	free(below);
	episodes_end(episodes);
	episodes->stalling = stalling;
	episodes->nr_stalling = nr;
	if (frame->hole)
		episodes_end(episodes);
}
