// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "tally.h"
#include "util/util.h"

static int by_path(const void *left, const void *right)
{
	const struct series *a = left, *b = right;

	return strcmp(a->path, b->path);
}

/* In a container, both the system and the top of the mount have the path "/". */
static bool is_chosen(const struct tally *tally, const struct psiscope_group *group)
{
	return !strcmp(group->path, tally->path) &&
	       (group->id == PSISCOPE_ROOT_CGROUP) == tally->system;
}

static const char *path_of(const struct tally *tally, const struct psiscope_group *group)
{
	return is_chosen(tally, group) || strcmp(group->path, "/") != 0 ? group->path : "/.";
}

static struct series *find_series(const struct tally *tally, const struct psiscope_group *group)
{
	const struct series key = { .path = (char *)path_of(tally, group) };
	struct series **found = tfind(&key, &tally->by_path, by_path);

	return found ? *found : NULL;
}

static struct series *series_of(struct tally *tally, const struct track *track)
{
	struct series *series = find_series(tally, &track->group);

	if (series)
		return series;
	series = xzalloc(sizeof(*series));
	series->path = xstrdup(path_of(tally, &track->group));
	*APPEND(tally->series, tally->nr_series) = series;
	return xtsearch(series, &tally->by_path, by_path);
}

static bool is_tallied(const struct tally *tally, const struct track *track)
{
	while (tally->descendants && track->parent && !is_chosen(tally, &track->group))
		track = track->parent;
	return is_chosen(tally, &track->group);
}

/* The part of a hole that lies outside the run, ns. */
static u64 time_outside(const struct tally *tally, const struct frame *frame)
{
	u64 start = frame_start(frame).now, outside = 0;

	if (frame->hole && tally->from > start)
		outside += tally->from - start;
	if (frame->hole && tally->to && tally->to < frame->now)
		outside += frame->now - tally->to;
	return MIN(outside, frame->elapsed);
}

/* Where the run has only a part of a hole, the stall may have fallen in either part. */
static void add_growth(struct series *series, const struct track *track, u64 inside, u64 outside)
{
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		u64 least = track->growth[s] - MIN(track->growth[s], outside);

		series->stall[s] += least;
		if (inside > least)
			series->doubt[s] += MIN(track->growth[s], inside) - least;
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
		u64 most = above ? MIN(above->growth[s - s % 2], inside) : inside;

		if (most)
			series_of(tally, track)->doubt[s] += most;
	}
}

static void add_track(struct tally *tally, const struct frame *frame, const struct track *track)
{
	u64 outside = time_outside(tally, frame), inside = frame->elapsed - outside;

	if (track->parts & PART_GONE)
		add_last_moments(tally, track, inside);
	else if (!track->states)
		series_of(tally, track)->switched_off = true;
	else if (track->parts & PART_GROWTH && frame->elapsed)
		add_growth(series_of(tally, track), track, inside, outside);
}

/* Returns whether a life in @scene, which is to be the tally's next, is the worst of its series. */
static bool note_lives(struct tally *tally, const struct scene *scene)
{
	bool any = false;

	for_each_of(entry, scene->table.entries, scene->table.nr) {
		struct series *series = find_series(tally, &entry->group);

		for (int s = 0; series && s < PSISCOPE_NR_STALLS; s++) {
			if (entry->window.growth[s] <= series->worst[s].stall)
				continue;
			series->worst[s] = (struct life){
				tally->nr_scenes, entry->group.id, entry->window.growth[s]
			};
			any = true;
		}
	}
	return any;
}

void tally_end(struct tally *tally)
{
	struct scene scene = {};

	digest_to_scene(&tally->digest, &scene);
	if (note_lives(tally, &scene))
		*APPEND(tally->scenes, tally->nr_scenes) = scene;
	else
		scene_free(&scene);
}

/* A cgroup may have been switched off before the run, and so never be among the changed. */
static void begin(struct tally *tally, const struct frame *frame, const struct track *top)
{
	series_of(tally, top);
	for_each_of(track, frame->tracks, frame->nr_tracks) {
		if (!(*track)->states && !((*track)->parts & PART_GONE) && is_tallied(tally, *track))
			series_of(tally, *track)->switched_off = true;
	}
}

void tally_add(struct tally *tally, const struct frame *frame, const struct track *top)
{
	if (!tally->nr_series) {
		begin(tally, frame, top);
		if (!track_is_new(frame, top))
			return;
	}
	tally->gone = !top;
	for_each_of(track, frame->changed, frame->nr_changed) {
		if (is_tallied(tally, *track))
			add_track(tally, frame, *track);
	}
	/* Ids hold for one boot, and a digest is of one cgroup. */
	if (frame->new_boot || (top && top->group.id != tally->digest.cgroup))
		tally_end(tally);
	if (!top || !top->states)
		return;
	tally->elapsed += frame->elapsed - time_outside(tally, frame);
	tally->digest.waits = ALL_WAITS;
	digest_add(&tally->digest, frame, top);
}

static void free_series(void *series)
{
	free(((struct series *)series)->path);
	free(series);
}

void tally_free(struct tally *tally)
{
	tdestroy(tally->by_path, free_series);
	free((void *)tally->series);
	digest_free(&tally->digest);
	for_each_of(scene, tally->scenes, tally->nr_scenes)
		scene_free(scene);
	free(tally->scenes);
}
