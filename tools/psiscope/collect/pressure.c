// SPDX-License-Identifier: GPL-2.0
/* From a source's snapshots to the tracks of a frame. */
#include "collect.h"
#include "core/aggregate.h"
#include "util/pace.h"
#include "util/util.h"

/* A frame has so many CPUs for each wait of a cgroup. */
#define HOT_CPUS	4
/* From meet(), to end a sweep in which the source's clock has not moved. */
#define NO_TIME		1

/* What can be recorded is kept as coarse as a recording keeps it, so that both give one answer. */
static u64 recordable(const struct collector *c, u64 ns, u64 unit)
{
	if (!collects(c, HAS_CGROUPS) || !c->frame.elapsed)
		return ns;
	return ns - ns % unit;
}

static bool was_idle(const struct psiscope_snapshot *before, const struct psiscope_snapshot *after)
{
	if (!after->nr_cpus || before->nr_cpus != after->nr_cpus)
		return false;
	for (u32 i = 0; i < after->nr_cpus; i++) {
		const struct psiscope_cpu *a = &before->cpu[i], *b = &after->cpu[i];

		if (a->active || b->active ||
		    a->times[PSISCOPE_NONIDLE] != b->times[PSISCOPE_NONIDLE])
			return false;
	}
	return true;
}

static void add_growth(struct collector *c, struct track *track, const u64 *growth)
{
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		u64 *remainder = &track->collected->remainder[s];

		track->growth[s] = recordable(c, growth[s] + *remainder, NSEC_PER_USEC);
		*remainder += growth[s] - track->growth[s];
		if (track->growth[s])
			frame_mark(&c->frame, track, PART_GROWTH);
	}
}

static void set_stretch(struct collector *c, struct track *track, u64 measured)
{
	u64 length = c->frame.elapsed + c->frame.age;

	if (c->frame.elapsed && ratio(abs_diff(measured, length), length) < NOTABLE)
		return;
	track->stretch = (s64)(recordable(c, less(measured, length), NSEC_PER_USEC) -
			       recordable(c, less(length, measured), NSEC_PER_USEC));
	frame_mark(&c->frame, track, PART_STRETCH);
}

static void add_hot_cpu(struct hot_cpus *hot, size_t first, struct hot_cpu cpu)
{
	struct hot_cpu *coolest = NULL;

	for (size_t i = first; i < hot->nr; i++) {
		if (!coolest || hot->list[i].ns < coolest->ns)
			coolest = &hot->list[i];
	}
	/* Among CPUs that stall alike, frame after frame keeps the same ones. */
	if (hot->nr - first < HOT_CPUS)
		*APPEND(hot->list, hot->nr) = cpu;
	else if (coolest && cpu.ns > coolest->ns + coolest->ns / 8)
		*coolest = cpu;
}

static void take_hot_cpus(struct collector *c, struct track *track)
{
	const struct interval *interval = &c->interval;
	u64 sum = 0;

	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		size_t first = track->hot.nr;

		for (u32 i = 0; i < interval->snap->nr_cpus; i++) {
			u64 ns = interval_stall(interval, i, state_of_wait(wait));

			if (wait == PSISCOPE_WAIT_CPU)
				sum += ns;
			if (ratio(ns, interval->elapsed) >= NOTABLE)
				add_hot_cpu(&track->hot, first,
					    (struct hot_cpu){ interval->snap->cpu[i].id, wait,
							      recordable(c, ns, NSEC_PER_MSEC) });
		}
	}
	track->hot.sum = recordable(c, sum, NSEC_PER_MSEC);
	if (track->hot.sum || track->hot.nr)
		frame_mark(&c->frame, track, PART_HOT_CPUS);
}

static void take_all_cpus(struct collector *c, struct track *track)
{
	const struct interval *interval = &c->interval;

	track->nr_cpus = interval->snap->nr_cpus;
	track->cpus = xrealloc(track->cpus, track->nr_cpus * sizeof(*track->cpus));
	for (u32 i = 0; i < track->nr_cpus; i++) {
		track->cpus[i].id = interval->snap->cpu[i].id;
		track->cpus[i].weight = interval_weight(interval, i);
		for (int s = 0; s < PSISCOPE_NR_STATES; s++)
			track->cpus[i].time[s] = interval_stall(interval, i, s);
	}
	frame_mark(&c->frame, track, PART_DETAIL);
}

/* With no snapshot @before, the frame is an instant. */
static void measure(struct collector *c, struct track *track,
		    const struct psiscope_snapshot *before, const struct psiscope_snapshot *snap)
{
	struct interval *interval = &c->interval;

	interval_measure(interval, before, snap);
	track->collected->busy = interval_busy(interval);
	track->gap = interval->gap;
	if (track->gap)
		frame_mark(&c->frame, track, PART_DETAIL);
	if (before)
		interval_bridge(interval, before, snap);
	track->bridged = track->gap && !interval->gap;

	add_growth(c, track, interval->growth);
	for (int s = 0; before && s < PSISCOPE_NR_STALLS; s++)
		track->total[s] += track->growth[s];
	if (track->parts & PART_GROWTH || !before)
		set_stretch(c, track, interval->elapsed);
	if (track->parts & PART_GROWTH)
		take_hot_cpus(c, track);
	if (c->plan.all_cpus || track->group.id == c->chosen->id)
		take_all_cpus(c, track);
}

/* Between snapshots less than a period apart there is at most one update of the averages. */
static void take_averaging(struct averaging *averaging, const struct psiscope_snapshot *a,
			   const struct psiscope_snapshot *b)
{
	bool updated = a && b->last_update != a->last_update;

	if (updated)
		averaging->sampled = b->now - a->now < b->period_ns &&
				     b->last_update >= a->next_update;
	for (int s = 0; (updated || !averaging->sampled) && s < PSISCOPE_NR_STALLS; s++)
		averaging->backlog[s] = psiscope_backlog(b, s);
	for (int s = 0; updated && averaging->sampled && s < PSISCOPE_NR_STALLS; s++) {
		u64 missed = (b->last_update - a->next_update) / b->period_ns;
		u64 period = b->last_update - a->last_update - missed * b->period_ns;

		/* The kernel floors it to a whole percent. */
		averaging->sample[s] = ratio(b->avg_total[s] - a->avg_total[s], period) / 100 * 100;
	}
}

static void take_averages(struct collector *c, struct track *track,
			  const struct psiscope_snapshot *snap)
{
	u32 avg[PSISCOPE_NR_STALLS][PSISCOPE_NR_WINDOWS];

	current_averages(avg, snap);
	for (int i = 0; i < ARRAY_SIZE(track->avg); i++) {
		u32 value = avg[i % PSISCOPE_NR_STALLS][i / PSISCOPE_NR_STALLS];

		if (track->avg[i] != value)
			frame_mark(&c->frame, track, PART_AVERAGES);
		track->avg[i] = value;
	}
}

static bool has_past(const struct track *track, const struct psiscope_snapshot *snap)
{
	u64 past = 0;

	for (int i = 0; i < ARRAY_SIZE(track->avg); i++)
		past |= track->avg[i];
	return past || snap->last_update != track->collected->snap->last_update;
}

/* All that a new cgroup has ever counted lies within the frame. */
static void begin_track(struct collector *c, struct track *track,
			const struct psiscope_group *group, const struct psiscope_snapshot *snap)
{
	struct collected *collected = xzalloc(sizeof(*collected));

	collected->files.dir = -1;
	track->collected = collected;
	free((char *)track->group.path);
	track->group = *group;
	track->group.path = xstrdup(group->path);
	frame_mark(&c->frame, track, PART_NAME | PART_TOTALS);

	current_totals(track->total, snap);
	collected->born = c->frame.elapsed && !c->crowd;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		collected->born &= track->total[s] <= c->frame.elapsed;
	if (collected->born)
		add_growth(c, track, track->total);
	else if (c->frame.elapsed)
		set_stretch(c, track, 0);
}

static void take_group(struct collector *c, const struct psiscope_group *group,
		       const struct psiscope_snapshot *snap)
{
	struct track *track = frame_track(&c->frame, group->id);
	const struct psiscope_snapshot *before = NULL;
	bool idle = false;
	u32 states = 0;

	if (track->collected) {
		before = track->collected->snap;
		track->collected->born = false;
		track->collected->busy = 0;
	} else {
		begin_track(c, track, group, snap);
	}
	track->collected->met = true;

	if (!c->frame.elapsed) {
		current_totals(track->total, snap);
		measure(c, track, NULL, snap);
	} else if (before && snap->now <= before->now) {
		set_stretch(c, track, 0);
		return;
	} else if (before) {
		idle = was_idle(before, snap) && !c->plan.all_cpus && group->id != c->chosen->id;
		if (!idle)
			measure(c, track, before, snap);
	}

	if (snap->enabled)
		states = snap->states & (BIT(PSISCOPE_NR_STALLS) - 1);
	if (states && (!idle || has_past(track, snap)))
		take_averages(c, track, snap);
	if (states != track->states)
		frame_mark(&c->frame, track, PART_TOTALS);
	track->states = states;
	if (group->id == c->chosen->id && snap->nr_cpus)
		take_averaging(&c->frame.averaging, before, snap);
	copy_snapshot(&track->collected->snap, snap);
}

/* A frame ends when the first of its groups is read. */
static void open_frame(struct collector *c, const struct psiscope_snapshot *snap)
{
	struct frame *frame = &c->frame;

	frame_open(frame);
	if (c->clock) {
		frame->elapsed = snap->now - c->clock;
		frame->now += frame->elapsed;
	} else {
		frame->now = snap->now;
		if (c->plan.start)
			frame->now = c->plan.start;
		frame->instant = true;
		if (snap->nr_cpus)
			frame->age = less(snap->now, snap->last_update);
	}
	if (c->src->kind == SOURCE_LIVE)
		frame->wall = wall_ns();
	frame->setting.interval = c->src->interval;
	frame->hole = is_hole(frame->elapsed, c->src->interval);
	frame->lag = recordable(c, c->lag, NSEC_PER_MSEC);
	c->lag = 0;
	c->clock = MAX(snap->now, 1);
	c->opened = true;
}

static int meet(const struct psiscope_group *found, const struct psiscope_snapshot *snap, void *arg)
{
	struct collector *c = arg;
	struct psiscope_group group = *found;
	const char *top = c->frame.setting.top;

	if (!c->opened && c->clock && snap->now <= c->clock)
		return NO_TIME;
	if (!c->opened)
		open_frame(c, snap);
	/* In a cgroup namespace, the module gives the root's path as "/..". */
	if (group.id == PSISCOPE_ROOT_CGROUP)
		group.path = "/";
	if (!path_within(group.path, top) && !path_within(top, group.path))
		return 0;
	if (c->src->kind == SOURCE_LIVE)
		c->lag = MAX(c->lag, less(snap->now, c->clock));
	take_group(c, &group, snap);
	return 0;
}

/* The module names a cgroup by its id alone, and its parent only once it has been read. */
int pressure_follow_wanted(struct collector *c)
{
	int err = 0;

	while (c->nr_wanted) {
		size_t known = c->frame.nr_tracks;

		if (!err)
			err = c->src->ops->some_groups(c->src, c->wanted, c->nr_wanted, meet, c);
		while (c->nr_wanted)
			free((char *)c->wanted[--c->nr_wanted].path);
		for (size_t i = 0; known < c->frame.nr_tracks && i < c->frame.nr_tracks; i++)
			crowd_want(c, &(struct psiscope_group){
				.id = c->frame.tracks[i]->group.parent, .path = ""
			});
	}
	return err;
}

static int sweep_followed(struct collector *c)
{
	struct psiscope_group *followed = NULL;
	size_t nr = 0;
	int err = 0;

	for_each_of(track, c->frame.tracks, c->frame.nr_tracks) {
		if ((*track)->collected)
			*APPEND(followed, nr) = (*track)->group;
	}
	if (nr)
		err = c->src->ops->some_groups(c->src, followed, nr, meet, c);
	free(followed);
	if (err)
		return err;
	return pressure_follow_wanted(c);
}

static int sweep_chosen(struct collector *c)
{
	const struct psiscope_snapshot *snap;

	if (c->src->ops->snapshot(c->src, c->chosen->id, &snap))
		return -1;
	return meet(c->chosen, snap, c);
}

void collected_free(struct collector *c, struct track *track)
{
	if (!track->collected)
		return;
	watches_remove(c, track->collected);
	kept_files_close(&track->collected->files);
	free(track->collected->reading.devices);
	free(track->collected->snap);
	free(track->collected);
	track->collected = NULL;
}

int pressure_sweep(struct collector *c)
{
	int err;

	c->opened = false;
	for_each_of(track, c->frame.tracks, c->frame.nr_tracks) {
		if ((*track)->collected)
			(*track)->collected->met = false;
	}
	if (c->plan.scope == SCOPE_ALONE)
		err = sweep_chosen(c);
	else if (c->crowd)
		err = sweep_followed(c);
	else
		err = c->src->ops->groups(c->src, meet, c);
	if (err < 0)
		return -1;
	if (!c->opened)
		return 0;

	c->swept_at = monotonic_ns();
	for_each_of(track, c->frame.tracks, c->frame.nr_tracks) {
		if ((*track)->collected->met)
			continue;
		frame_mark(&c->frame, *track, PART_GONE);
		collected_free(c, *track);
	}
	return 0;
}
