// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "gather.h"
#include "sampler.h"
#include "util/calendar.h"
#include "util/pace.h"
#include "util/util.h"

/* A frame names this many stalls of tasks, if they are this long, and sums the rest. */
#define NAMED_STALLS	32
#define NAMED_NS	NSEC_PER_MSEC

void gatherer_open(struct gatherer *g, struct source *src, const char *top)
{
	struct setting *setting = &g->frame.setting;

	*g = (struct gatherer){ .src = src, .local = src->via < NR_LIVE_VIAS };
	setting->top = xstrdup(top);
	snprintf(setting->via, sizeof(setting->via), "%s", source_via_names[src->via]);
	memcpy(setting->release, src->release, sizeof(setting->release));
	if (src->gives & SOURCE_STALLS) {
		setting->has_stalls = !sample_stalls(&g->stalls, src);
		g->no_stalls = setting->has_stalls ? NULL : xstrdup(failure());
	}
	if (g->local) {
		host_open(&g->follower.host);
		follow_setting(&g->follower, setting);
	}
}

void gatherer_open_alone(struct gatherer *g, struct source *src, const struct psiscope_group *group)
{
	*g = (struct gatherer){ .src = src, .alone = group, .frame.setting.top = xstrdup("/") };
}

void gatherer_close(struct gatherer *g)
{
	if (g->local)
		follower_close(&g->follower);
	frame_free(&g->frame);
	stalls_free(&g->stalls);
	interval_free(&g->interval);
	free(g->no_stalls);
}

static bool path_within(const char *path, const char *top)
{
	size_t len = strlen(top);

	return len == 1 || (!strncmp(path, top, len) && (!path[len] || path[len] == '/'));
}

static bool was_idle(const struct psiscope_snapshot *before, const struct psiscope_snapshot *after)
{
	for (u32 i = 0; before->nr_cpus == after->nr_cpus && i < after->nr_cpus; i++) {
		const struct psiscope_cpu *a = &before->cpu[i], *b = &after->cpu[i];

		if (a->active || b->active ||
		    a->times[PSISCOPE_NONIDLE] != b->times[PSISCOPE_NONIDLE])
			return false;
	}
	return after->nr_cpus;
}

/* All that a new cgroup has ever counted lies within the frame. */
static void begin_track(const struct frame *frame, struct track *track,
			const struct psiscope_snapshot *snap)
{
	current_totals(track->total, snap);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (track->total[s] > frame->elapsed)
			return;
	}
	memcpy(track->growth, track->total, sizeof(track->growth));
}

static void grow_track(struct gatherer *g, struct track *track,
		       const struct psiscope_snapshot *snap)
{
	interval_measure(&g->interval, track->live.snap, snap);
	track->live.busy = interval_busy(&g->interval);
	interval_bridge(&g->interval, track->live.snap, snap);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		track->growth[s] = g->interval.growth[s];
		track->total[s] += track->growth[s];
	}
}

static u32 take_averages(struct track *track, const struct psiscope_snapshot *snap)
{
	u32 avg[PSISCOPE_NR_STALLS][PSISCOPE_NR_WINDOWS], parts = 0;

	current_averages(avg, snap);
	for (int i = 0; i < ARRAY_SIZE(track->avg); i++) {
		u32 value = avg[i % PSISCOPE_NR_STALLS][i / PSISCOPE_NR_STALLS];

		parts |= track->avg[i] != value ? PART_AVERAGES : 0;
		track->avg[i] = value;
	}
	return parts;
}

static bool has_past(const struct track *track, const struct psiscope_snapshot *snap)
{
	u64 past = 0;

	for (int i = 0; i < ARRAY_SIZE(track->avg); i++)
		past |= track->avg[i];
	return past || snap->last_update != track->live.snap->last_update;
}

static int meet(const struct psiscope_group *group, const struct psiscope_snapshot *snap, void *arg)
{
	struct gatherer *g = arg;
	struct frame *frame = &g->frame;
	u32 parts = 0, states = snap->enabled ? snap->states & (BIT(PSISCOPE_NR_STALLS) - 1) : 0;
	struct track *track;
	bool idle = false;

	if (!path_within(group->path, frame->setting.top) &&
	    !path_within(frame->setting.top, group->path))
		return 0;
	track = frame_track(frame, group->id);
	track->live.met = true;
	track->live.busy = 0;
	if (track->live.snap && snap->now <= track->live.snap->now)
		return 0;
	if (!track->live.snap) {
		free((char *)track->group.path);
		track->group = *group;
		track->group.path = xstrdup(group->path);
		begin_track(frame, track, snap);
		parts = PART_NAME | PART_TOTALS;
	} else {
		idle = was_idle(track->live.snap, snap);
		if (!idle)
			grow_track(g, track, snap);
	}

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		parts |= track->growth[s] ? PART_GROWTH : 0;
	if (states && (!idle || has_past(track, snap)))
		parts |= take_averages(track, snap);
	parts |= track->states != states ? PART_TOTALS : 0;
	track->states = states;
	copy_snapshot(&track->live.snap, snap);
	frame_mark(frame, track, parts);
	return 0;
}

/* Any thread of ours is the observer, such as the one that waits for the disk. */
static void claim_own(struct stalls *stalls, u32 self)
{
	for_each_of(line, stalls->lines, stalls->nr) {
		if (self && line->tgid == self)
			line->who.tid = self;
	}
}

static int take_stalls(struct gatherer *g)
{
	struct frame *frame = &g->frame;
	struct stalls before = g->stalls, change = {};
	/* A cgroup that has no track may be one that was left out. */
	struct track *root = frame->setting.top[1] ? NULL : frame_find(frame, PSISCOPE_ROOT_CGROUP);
	int err;

	g->stalls = (struct stalls){};
	err = sample_stalls(&g->stalls, g->src);
	stalls_copy(&change, &g->stalls);
	stalls_subtract(&change, &before);
	claim_own(&change, frame->setting.self);
	stalls_keep(&change, NAMED_STALLS, NAMED_NS);

	frame->lost = change.lost;
	for (size_t i = 0; frame->elapsed && i < change.nr; i++) {
		struct track *track = frame_find(frame, change.lines[i].who.cgroup) ?: root;

		if (!track)
			continue;
		*APPEND(track->stalls, track->nr_stalls) = change.lines[i];
		frame_mark(frame, track, PART_STALLS);
	}
	stalls_free(&change);
	stalls_free(&before);
	return err;
}

int gather(struct gatherer *g, const struct psiscope_snapshot *snap, const struct frame **result)
{
	struct frame *frame = &g->frame;
	u64 now = snap->now;

	*result = g->src->ops->frame ? g->src->ops->frame(g->src) : NULL;
	if (*result || (g->clock && now <= g->clock))
		return 0;

	frame_open(frame);
	frame->elapsed = g->clock ? now - g->clock : 0;
	frame->setting.interval = g->src->interval;
	frame->hole = is_hole(frame->elapsed, g->src->interval);
	frame->now = frame->now ? frame->now + frame->elapsed : now;
	frame->wall = g->src->kind == SOURCE_LIVE ? wall_ns() : 0;
	g->clock = now ?: 1;
	if (g->alone ? meet(g->alone, snap, g) : g->src->ops->groups(g->src, meet, g))
		return -1;
	for_each_of(track, frame->tracks, frame->nr_tracks) {
		frame_mark(frame, *track, (*track)->live.met ? 0 : PART_GONE);
		(*track)->live.met = false;
	}
	if (frame->setting.has_stalls && take_stalls(g))
		return -1;

	frame_close(frame);
	if (g->local) {
		follow_frame(&g->follower, frame);
		frame_close(frame);
	}
	*result = frame;
	return 0;
}
