// SPDX-License-Identifier: GPL-2.0
#include "frame.h"
#include "util/util.h"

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
	struct track *known = frame->by_id[id % TRACK_SLOTS];
	size_t i;

	if (known && known->group.id == id)
		return known;
	i = place_of(frame, id);
	if (i < frame->nr_tracks && frame->tracks[i]->group.id == id)
		return frame->tracks[i];
	return NULL;
}

/*
 * The root goes by its id alone. In a cgroup namespace, a saved file gives it a path
 * such as "/..", and a frame the path "/", which the top of the namespace has too.
 */
static bool lives_at(const struct track *track, const struct psiscope_group *group)
{
	if (track->parts & PART_GONE)
		return false;
	if (track->group.id == PSISCOPE_ROOT_CGROUP || group->id == PSISCOPE_ROOT_CGROUP)
		return track->group.id == group->id;
	return !strcmp(track->group.path, group->path);
}

struct track *frame_chosen(const struct frame *frame, const struct psiscope_group *group)
{
	struct track *same = frame_find(frame, group->id);

	if (same && lives_at(same, group))
		return same;
	for_each_of(track, frame->tracks, frame->nr_tracks) {
		if (lives_at(*track, group))
			return *track;
	}
	return NULL;
}

const struct track *frame_above(const struct frame *frame, const char *path)
{
	const struct track *deepest = NULL;

	for_each_of(track, frame->tracks, frame->nr_tracks) {
		if (path_within(path, (*track)->group.path) &&
		    (!deepest || strlen((*track)->group.path) > strlen(deepest->group.path)))
			deepest = *track;
	}
	return deepest;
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
	return track;
}

void frame_mark(struct frame *frame, struct track *track, u32 parts)
{
	if (parts && !track->parts) {
		*APPEND(frame->changed, frame->nr_changed) = track;
		frame->by_id[track->group.id % TRACK_SLOTS] = track;
	}
	track->parts |= parts;
}

static void free_track(struct frame *frame, struct track *track)
{
	frame->by_id[track->group.id % TRACK_SLOTS] = NULL;
	cgroup_put(track->cgroup);
	free((char *)track->group.path);
	free(track->usage.devices);
	free(track->tuning.disks);
	free(track->container);
	free(track->pod);
	free(track->stalls.lines);
	free(track->traffics.list);
	free(track->hot.list);
	free(track->cpus);
	free(track);
}

static void zero_amounts(struct track *track)
{
	memset(track->growth, 0, sizeof(track->growth));
	memset(track->usage.counter, 0, sizeof(track->usage.counter));
	for_each_of(device, track->usage.devices, track->usage.nr_devices) {
		memset(device->done, 0, sizeof(device->done));
		device->busy = 0;
		device->queued = 0;
	}
	track->usage.grown = 0;
	track->stretch = 0;
	track->stalls.nr = 0;
	track->traffics.nr = 0;
	track->hot.nr = 0;
	track->hot.sum = 0;
	track->gap = NULL;
	track->bridged = false;
	track->nr_cpus = 0;
}

static void drop_gone(struct frame *frame)
{
	size_t kept = 0;

	for_each_of(track, frame->tracks, frame->nr_tracks) {
		if ((*track)->parts & PART_GONE)
			free_track(frame, *track);
		else
			frame->tracks[kept++] = *track;
	}
	frame->nr_tracks = kept;
}

void frame_open(struct frame *frame)
{
	bool any_gone = false;

	for_each_of(track, frame->changed, frame->nr_changed) {
		zero_amounts(*track);
		(*track)->parts &= PART_GONE;
		any_gone |= (*track)->parts;
	}
	if (any_gone)
		drop_gone(frame);
	frame->nr_changed = 0;
	frame->instant = false;
	frame->age = 0;
	frame->lag = 0;
	frame->threads.nr = 0;
	frame->sightings.nr = 0;
	frame->sightings.looks = 0;
	logged_free(&frame->logged);
	frame->lost = (struct lost_stalls){};
}

/*
 * A parent is older and so has a lower id, which bounds every walk. Where the frame lacks
 * the parent, the root takes its place. A track that has gone is the parent of none that stays.
 */
static struct track *find_parent(const struct frame *frame, const struct track *track)
{
	struct track *parent = NULL;

	if (track->group.id == PSISCOPE_ROOT_CGROUP)
		return NULL;
	if (track->group.parent < track->group.id)
		parent = frame_find(frame, track->group.parent);
	if (!parent || parent->parts & ~track->parts & PART_GONE)
		parent = frame_find(frame, PSISCOPE_ROOT_CGROUP);
	if (parent && parent->parts & ~track->parts & PART_GONE)
		return NULL;
	return parent;
}

static void name_track(struct track *track)
{
	struct cgroup *above = NULL;

	if (track->parent)
		above = track->parent->cgroup;
	track->cgroup = cgroup_get(track->group.path, track->group.id == PSISCOPE_ROOT_CGROUP,
				   above);
}

static void count_memory(struct track *track)
{
	u64 used = track->usage.gauge[MEMORY_USED];

	if (track->parts & PART_GONE)
		used = 0;
	if (track->parent)
		track->parent->children_memory += used - track->counted_memory;
	track->counted_memory = used;
}

static void link_tracks(struct frame *frame)
{
	for (size_t i = 0; i < frame->nr_tracks; i++) {
		struct track *track = frame->tracks[i];

		track->parent = find_parent(frame, track);
		if (!track->cgroup)
			name_track(track);
		track->children = 0;
		track->descendants = 0;
		track->children_memory = 0;
		track->counted_memory = 0;
		count_memory(track);
	}
	for (size_t i = frame->nr_tracks; i--;) {
		const struct track *track = frame->tracks[i];
		bool has_pressure = track->states && !(track->parts & PART_GONE);

		if (!track->parent)
			continue;
		track->parent->children++;
		track->parent->descendants += track->descendants + has_pressure;
	}
}

static int by_id(const void *left, const void *right)
{
	const struct track *const *a = left, *const *b = right;

	return compare((*a)->group.id, (*b)->group.id);
}

void frame_close(struct frame *frame)
{
	bool sorted = true;
	u32 parts = 0;

	for (size_t i = 0; i < frame->nr_changed; i++) {
		parts |= frame->changed[i]->parts;
		if (i && frame->changed[i - 1]->group.id > frame->changed[i]->group.id)
			sorted = false;
	}
	if (!sorted)
		SORT(frame->changed, frame->nr_changed, by_id);
	if (parts & (PART_NAME | PART_TOTALS | PART_GONE))
		link_tracks(frame);
	for (size_t i = 0; i < frame->nr_changed; i++) {
		struct track *track = frame->changed[i];

		track->place = i;
		count_memory(track);
		if (track->parts & PART_LABELS)
			cgroup_label(track->cgroup, track->container, track->pod);
	}
}

void frame_drop_tracks(struct frame *frame)
{
	while (frame->nr_tracks)
		free_track(frame, frame->tracks[--frame->nr_tracks]);
	frame->nr_changed = 0;
}

void frame_free(struct frame *frame)
{
	frame_drop_tracks(frame);
	free((void *)frame->tracks);
	free((void *)frame->changed);
	free(frame->threads.list);
	free(frame->sightings.list);
	logged_free(&frame->logged);
	free(frame->setting.top);
}
