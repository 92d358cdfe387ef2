// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "frame.h"
#include "util.h"

static bool id_is_below(const void *track, const void *id)
{
	return (*(const struct track *const *)track)->group.id < *(const u64 *)id;
}

static size_t place_of(const struct frame *frame, u64 id)
{
	return lower_bound(&id, (const void *)frame->tracks, frame->nr_tracks,
			   sizeof(struct track *), id_is_below);
}

struct track *frame_find(const struct frame *frame, u64 id)
{
	size_t i = place_of(frame, id);

	return i < frame->nr_tracks && frame->tracks[i]->group.id == id ? frame->tracks[i] : NULL;
}

static bool lives_at(const struct track *track, const char *path)
{
	return track && !(track->parts & PART_GONE) && !strcmp(track->group.path, path);
}

struct track *frame_chosen(const struct frame *frame, const struct psiscope_group *group)
{
	if (lives_at(frame_find(frame, group->id), group->path))
		return frame_find(frame, group->id);
	for_each_of(track, frame->tracks, frame->nr_tracks) {
		if (lives_at(*track, group->path))
			return *track;
	}
	return NULL;
}

struct track *frame_track(struct frame *frame, u64 id)
{
	struct track *track = frame_find(frame, id);
	size_t place;

	if (track)
		return track;
	place = place_of(frame, id);
	track = xzalloc(sizeof(*track));
	track->group = (struct psiscope_group){ .id = id, .path = xstrdup("") };
	track->since = frame->now - frame->elapsed;
	*INSERT(frame->tracks, frame->nr_tracks, place) = track;
	frame->unlinked = true;
	return track;
}

void frame_mark(struct frame *frame, struct track *track, u32 parts)
{
	if (parts && !track->parts)
		*APPEND(frame->changed, frame->nr_changed) = track;
	track->parts |= parts;
}

static void free_track(struct track *track)
{
	free((char *)track->group.path);
	free(track->usage.devices);
	free(track->stalls);
	free(track->live.snap);
	free(track->live.usage.devices);
	free(track);
}

static void zero_amounts(struct track *track)
{
	memset(track->growth, 0, sizeof(track->growth));
	memset(track->usage.counter, 0, sizeof(track->usage.counter));
	track->usage.grown = 0;
	for_each_of(device, track->usage.devices, track->usage.nr_devices) {
		memset(device->done, 0, sizeof(device->done));
		device->busy = 0;
	}
	track->nr_stalls = 0;
}

void frame_open(struct frame *frame)
{
	size_t kept = 0;

	for_each_of(track, frame->changed, frame->nr_changed) {
		zero_amounts(*track);
		(*track)->parts &= PART_GONE;
		frame->unlinked |= (*track)->parts;
	}
	frame->nr_changed = 0;
	frame->nr_threads = 0;
	frame->lost = 0;
	if (!frame->unlinked)
		return;

	for_each_of(track, frame->tracks, frame->nr_tracks) {
		if ((*track)->parts)
			free_track(*track);
		else
			frame->tracks[kept++] = *track;
	}
	frame->nr_tracks = kept;
}

static int by_id(const void *left, const void *right)
{
	const struct track *const *a = left, *const *b = right;

	return compare((*a)->group.id, (*b)->group.id);
}

void frame_close(struct frame *frame)
{
	bool sorted = true;

	/* A parent is older and so has a lower id, which bounds every walk. */
	for (size_t i = 0; frame->unlinked && i < frame->nr_tracks; i++) {
		struct track *track = frame->tracks[i];

		track->children = 0;
		track->parent = track->group.parent < track->group.id ?
				frame_find(frame, track->group.parent) : NULL;
		if (track->parent)
			track->parent->children++;
	}
	frame->unlinked = false;

	for (size_t i = 1; i < frame->nr_changed; i++)
		sorted &= frame->changed[i - 1]->group.id < frame->changed[i]->group.id;
	if (!sorted)
		qsort((void *)frame->changed, frame->nr_changed, sizeof(struct track *), by_id);
	for (size_t i = 0; i < frame->nr_changed; i++)
		frame->changed[i]->place = i;
}

void frame_drop_tracks(struct frame *frame)
{
	while (frame->nr_tracks)
		free_track(frame->tracks[--frame->nr_tracks]);
	frame->nr_changed = 0;
}

void frame_free(struct frame *frame)
{
	frame_drop_tracks(frame);
	free((void *)frame->tracks);
	free((void *)frame->changed);
	free(frame->threads);
	free(frame->setting.top);
}
