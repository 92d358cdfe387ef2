// SPDX-License-Identifier: GPL-2.0
/* Adding a frame to a summary. The work follows what changed in the frame, not what exists. */
#include "summary.h"
#include "util/util.h"

/* A series with more lines or threads than this keeps only half as many by name. */
#define LINES_MAX	1024
#define THREADS_MAX	256
/* A cgroup outside the summary's is noted if it has one part in so many of an ancestor's memory. */
#define MUCH_MEMORY	16
/* Or this part of a CPU, in hundredths of a percent. */
#define MUCH_CPU	500
/* A frame belongs to a burst if it has one part in so many of the peak. */
#define BURST_PART	4

#define SWITCHED_OFF	"accounting was switched off"

/**
 * struct addition - of one frame to a summary
 * @summary: the summary
 * @frame: the frame
 * @top: the track of the summary's cgroup
 * @length: of the frame
 * @root: the track of the root, or NULL
 * @rivals: a bit for each wait for which other cgroups may be in the way of @top
 */
struct addition {
	struct summary *summary;
	const struct frame *frame;
	const struct track *top;
	u64 length;
	const struct track *root;
	u32 rivals;
};

static const char *gap_of(const struct summary *summary, const struct frame *frame,
			  const struct track *track)
{
	if (!track->states)
		return SWITCHED_OFF;
	if (!frame->elapsed && !frame->instant)
		return "it takes two samples in a row to tell a pressure";
	if (track->bridged && !summary->counters_only)
		return NULL;
	return track->gap;
}

/* Turn the kernel's ids in @who into the summary's. Returns the track of its cgroup, or NULL. */
static const struct track *translate(const struct addition *add, struct psiscope_who *who)
{
	const struct track *track;

	if (who->tid && who->tid == add->frame->setting.self)
		who->tid = add->summary->self;
	if (!who->cgroup)
		return NULL;
	track = frame_find(add->frame, who->cgroup);
	if (track)
		who->cgroup = track->cgroup->key;
	else
		who->cgroup |= CGROUP_UNSEEN;
	return track;
}

static void add_stalls(const struct addition *add, struct series *series, const struct track *track)
{
	struct stall line = {};
	size_t next = 0;

	for_each_of(original, track->stalls.lines, track->stalls.nr) {
		const struct track *holder = NULL;

		if (!(add->summary->waits & BIT(original->wait)))
			continue;
		if (original->behind) {
			/* A part is of the same task as the line before it. */
			line.behind = true;
			line.holder = original->holder;
			line.ns = original->ns;
			holder = translate(add, &line.holder);
		} else {
			line = *original;
			translate(add, &line.who);
		}
		if (stalls_add(&series->stalls, &line, &next) && holder)
			summary_series(add->summary, holder->cgroup)->referred_to = true;
	}
	if (series->stalls.nr > LINES_MAX)
		stalls_keep(&series->stalls, LINES_MAX / 16, 0);
}

static void add_cpus(struct series *series, const struct track *track)
{
	series->hot.sum += track->hot.sum;
	for_each_of(hot, track->hot.list, track->hot.nr) {
		size_t i = 0;

		while (i < series->hot.nr && (series->hot.list[i].cpu != hot->cpu ||
					      series->hot.list[i].wait != hot->wait))
			i++;
		if (i < series->hot.nr)
			series->hot.list[i].ns += hot->ns;
		else if (i < PSISCOPE_MAX_CPUS)
			*APPEND(series->hot.list, series->hot.nr) = *hot;
	}

	for (size_t i = 0; i < track->nr_cpus; i++) {
		if (i == series->nr_cpus)
			APPEND(series->cpus, series->nr_cpus)->id = track->cpus[i].id;
		series->cpus[i].weight += track->cpus[i].weight;
		for (int s = 0; s < PSISCOPE_NR_STATES; s++)
			series->cpus[i].time[s] += track->cpus[i].time[s];
	}
}

/* The stalls of tasks tell each one's cgroup, unless the kernel keeps PSI for no cgroup. */
static bool hides_cgroups(const struct frame *frame, const struct track *track)
{
	if (frame->setting.has & HAS_STALLS && frame->nr_tracks > 1)
		return false;
	return track->usage.descendants > track->descendants;
}

static bool limits_are_known(const struct track *track)
{
	while (track && track->usage.known)
		track = track->parent;
	return !track;
}

static void add_to_burst(struct burst *burst, const struct frame *frame, u64 stall)
{
	if (stall / BURST_PART > burst->peak || !burst->to)
		burst->from = frame_start(frame).now;
	burst->peak = MAX(burst->peak, stall);
	if (stall >= burst->peak / BURST_PART)
		burst->to = frame->now;
}

static void add_growth(const struct addition *add, struct series *series, const struct track *track)
{
	bool hides = hides_cgroups(add->frame, track);
	bool blind = hides || !limits_are_known(track);

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		series->stall[s] += track->growth[s];
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		u64 stall = track->growth[state_of_wait(wait)];

		if (blind)
			series->blind[wait] += stall;
		if (stall * (WHOLE / NOTABLE) >= add->length) {
			series->stalled_at[wait] = add->frame->now;
			series->stalling[wait] += add->length;
			add_to_burst(&series->bursts[wait], add->frame, stall);
		}
	}
	series->hides_cgroups |= hides;
	series->lacks_stalls |= !(add->frame->setting.has & HAS_STALLS);
}

/* A setting that is changed to end a stall must not take the place of the one that caused it. */
static void add_tuning(const struct addition *add, struct series *series, const struct track *track)
{
	bool stalls = false, has_stalled = false;

	if (track->parts & PART_TUNING)
		series->has_latest_tuning = false;
	if (!track->tuning.known || series->has_latest_tuning)
		return;
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		stalls |= ratio(track->growth[state_of_wait(wait)], add->length) >= SIZEABLE_STALL;
		has_stalled |= series->stalling[wait];
	}
	series->has_latest_tuning = !series->tuning.known || stalls || !has_stalled;
	if (series->has_latest_tuning)
		tuning_copy(&series->tuning, &track->tuning);
}

static void add_usage(const struct addition *add, struct series *series, const struct track *track)
{
	u64 own = less(track->usage.gauge[MEMORY_USED], track->children_memory);

	for_each_of(traffic, track->traffics.list, track->traffics.nr)
		traffics_add(&series->traffics, traffic);
	if (!track->usage.known)
		return;
	if (!series->usage.known)
		series->own_memory_before = own;
	if (!series->usage.known && !track->children_memory)
		series->own_memory_before = less(own, track->usage.grown);
	series->own_memory = MAX(series->own_memory, own);
	usage_add(&series->usage, &track->usage, add->length);
	add_tuning(add, series, track);
}

static bool tells_nothing(const struct series *series)
{
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (series->stall[s])
			return false;
	}
	return !series->present && !series->size && !series->stalls.nr && !series->threads.nr &&
	       !series->referred_to;
}

/* A cgroup that is removed takes along all that it counted since the frame before. */
static void end_track(const struct addition *add, struct series *series)
{
	struct summary *summary = add->summary;

	series_end_life(series, summary->elapsed);
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		if (series->stalled_at[wait] == frame_start(add->frame).now)
			series->unseen[wait] += add->length;
	}
	while (series && series != summary->top && tells_nothing(series)) {
		struct series *parent = series->parent;

		summary_remove(summary, series);
		series = parent;
	}
}

static void add_track(const struct addition *add, const struct track *track, bool with_stalls)
{
	struct summary *summary = add->summary;
	struct series *series = summary_series(summary, track->cgroup);
	const char *gap = gap_of(summary, add->frame, track);

	if (with_stalls)
		add_stalls(add, series, track);
	if (track->parts & PART_GONE) {
		end_track(add, series);
		return;
	}

	if (!track->states) {
		series_end_life(series, summary->elapsed);
	} else if (!series->present) {
		series->present = true;
		series->since = summary->elapsed;
		/* A slice passes over a cgroup until that has news, but it was there before. */
		if (summary->is_slice)
			series->since = less(series->since,
					     less(frame_start(add->frame).now, track->since));
	}
	series->id = track->group.id;
	series->states |= track->states;
	series->gap = gap;
	memcpy(series->avg, track->avg, sizeof(series->avg));
	if (!gap)
		series->stretch += add->frame->elapsed + add->frame->age + track->stretch -
				   add->length;
	else if (series->present)
		series->stretch -= add->length;
	if (!gap && track->parts & PART_GROWTH)
		add_growth(add, series, track);
	add_cpus(series, track);
	add_usage(add, series, track);
}

/* Whether a slice leaves @track out of this frame. */
static bool is_passed_over(const struct addition *add, const struct track *track)
{
	return add->summary->is_slice && !(track->parts & ~PART_AVERAGES);
}

/* Add a track below the top, and those above it whose limits the summary still lacks. */
static void add_descendant(const struct addition *add, const struct track *track)
{
	if (is_passed_over(add, track))
		return;
	add_track(add, track, true);
	for (track = track->parent; track && is_passed_over(add, track); track = track->parent) {
		if (summary_series(add->summary, track->cgroup)->present)
			break;
		add_track(add, track, false);
	}
}

static bool is_unrelated(const struct addition *add, const struct track *track)
{
	return !cgroup_within(track->cgroup, add->top->cgroup) &&
	       !cgroup_within(add->top->cgroup, track->cgroup);
}

/* Only a stall for memory, or the I/O for a page that was evicted, can have a memory culprit. */
static bool needs_memory_culprit(const struct addition *add)
{
	const struct track *counted = add->top;

	if (add->summary->waits == BIT(PSISCOPE_WAIT_CPU))
		return false;
	while (counted->parent && !counted->usage.has_memory)
		counted = counted->parent;
	return add->top->growth[PSISCOPE_MEM_SOME] || counted->usage.counter[FILE_REFAULTS] ||
	       counted->usage.counter[ANON_REFAULTS];
}

static bool has_much_memory(const struct addition *add, const struct track *track)
{
	u64 used = track->usage.gauge[MEMORY_USED];

	for (const struct track *above = track->parent; used && above; above = above->parent) {
		if (used < above->usage.gauge[MEMORY_USED] / MUCH_MEMORY)
			return false;
		if (cgroup_within(add->top->cgroup, above->cgroup))
			break;
	}
	return used;
}

static bool may_be_in_the_way(const struct addition *add, const struct track *track)
{
	const struct track *root = add->root;

	if (add->rivals & BIT(PSISCOPE_WAIT_MEM) && has_much_memory(add, track))
		return true;
	if (add->rivals & BIT(PSISCOPE_WAIT_CPU) &&
	    ratio(usage_cpu_time(&track->usage), add->length) >= MUCH_CPU)
		return true;
	return add->rivals & BIT(PSISCOPE_WAIT_IO) && root &&
	       (track->tuning.nr_disks || track->traffics.nr ||
		usage_does_much_io(&track->usage, &root->usage) ||
		usage_has_much_dirty(&track->usage, &root->usage));
}

/* Sizes are told only when they change, so at first all cgroups are looked at. */
static void add_rivals(const struct addition *add)
{
	struct track **tracks = add->frame->changed;
	size_t nr = add->frame->nr_changed;

	if (add->rivals & BIT(PSISCOPE_WAIT_MEM) && !add->summary->knows_memory) {
		tracks = add->frame->tracks;
		nr = add->frame->nr_tracks;
	}
	for_each_of(track, tracks, nr) {
		if ((is_passed_over(add, *track) || is_unrelated(add, *track)) &&
		    may_be_in_the_way(add, *track))
			add_usage(add, summary_series(add->summary, (*track)->cgroup), *track);
	}
}

/* A cgroup's pressure is a mean over its CPUs, so a parent's may be below that of a child. */
static u32 waits_with_rivals(const struct addition *add)
{
	u32 waits = 0;

	for (int wait = 0; wait < PSISCOPE_WAIT_MEM; wait++) {
		if (add->top->growth[state_of_wait(wait)] * (WHOLE / NOTABLE) >= add->length ||
		    (add->top->children && add->top->growth[state_of_wait(wait)]))
			waits |= BIT(wait) & add->summary->waits;
	}
	if (needs_memory_culprit(add))
		waits |= BIT(PSISCOPE_WAIT_MEM);
	return waits;
}

static bool is_rivals_task(const struct addition *add, const struct thread *thread)
{
	return (add->rivals & BIT(PSISCOPE_WAIT_MEM) && thread->memory) ||
	       (add->rivals & BIT(PSISCOPE_WAIT_IO) && thread->read + thread->written) ||
	       (add->rivals & BIT(PSISCOPE_WAIT_CPU) && (thread->ran || thread->process)) ||
	       thread->flags & THREAD_REALTIME;
}

static void add_tracks(const struct addition *add, bool follows)
{
	const struct frame *frame = add->frame;
	const struct track *top = add->top;
	struct track **tracks = frame->tracks;
	size_t nr = frame->nr_tracks;

	for (const struct track *above = top; above; above = above->parent) {
		if (above->parts || !follows)
			add_track(add, above, above == top);
	}
	/* Only a source without counters needs @others_waited. */
	if (!top->children && frame->setting.has & HAS_COUNTERS)
		return;
	if (follows || !top->children || add->summary->is_slice) {
		tracks = frame->changed;
		nr = frame->nr_changed;
	}
	for_each_of(track, tracks, nr) {
		if ((*track)->cgroup != top->cgroup && cgroup_within((*track)->cgroup, top->cgroup))
			add_descendant(add, *track);
		else if ((*track)->growth[PSISCOPE_CPU_SOME] * (WHOLE / NOTABLE) >= add->length &&
			 !add->summary->others_waited)
			add->summary->others_waited = is_unrelated(add, *track);
	}
}

/* A task whose cgroup has no track counts as the root's. Returns the cgroup, or NULL. */
static struct cgroup *place_task(const struct addition *add, struct psiscope_who *who)
{
	const struct track *track = translate(add, who);

	if (!track)
		track = add->root;
	if (!track)
		return NULL;
	return track->cgroup;
}

static void add_tasks(const struct addition *add)
{
	const struct frame *frame = add->frame;
	struct summary *summary = add->summary;

	for_each_of(original, frame->threads.list, frame->threads.nr) {
		struct thread thread = *original;
		struct cgroup *cgroup = place_task(add, &thread.who);
		struct series *series;

		if (!cgroup ||
		    !(cgroup_within(cgroup, add->top->cgroup) || is_rivals_task(add, &thread)))
			continue;
		series = summary_series(summary, cgroup);
		threads_add(&series->threads, &thread);
		if (series->threads.nr > THREADS_MAX)
			threads_keep(&series->threads, THREADS_MAX / 2);
	}

	summary->sightings.looks += frame->sightings.looks;
	for_each_of(original, frame->sightings.list, frame->sightings.nr) {
		struct sighting sighting = *original;
		const struct cgroup *cgroup = place_task(add, &sighting.who);

		if (sighting.who.tid != summary->self && cgroup_within(cgroup, add->top->cgroup))
			sightings_add(&summary->sightings, &sighting);
	}
}

/* By the end of the frame their memory is free, but it may be what all others stalled for. */
static void add_killed(const struct addition *add)
{
	for_each_of(kill, add->frame->logged.kills, add->frame->logged.nr_kills) {
		const struct track *track = frame_above(add->frame, kill->path);
		struct thread victim = { .who = kill->victim, .memory = kill->memory };

		if (!track || strcmp(track->group.path, kill->path) != 0)
			continue;
		victim.who.cgroup = track->cgroup->key;
		threads_add(&summary_series(add->summary, track->cgroup)->threads, &victim);
	}
}

static void break_off(struct summary *summary)
{
	for (size_t i = 0; summary->now && i < summary->nr; i++)
		series_end_life(summary->list[i], summary->elapsed);
	summary->now = 0;
	summary->knows_memory = false;
}

static void begin(struct summary *summary, const struct frame *frame, const struct track *top)
{
	summary_clear(summary);
	summary->top = summary_series(summary, top->cgroup);
	summary->instant = !frame->elapsed;
	summary->gap = gap_of(summary, frame, top);
	summary->has = frame->setting.has;
	summary->lag = frame->lag;
}

void summary_add(struct summary *summary, const struct frame *frame, const struct track *top)
{
	struct addition add = {
		.summary = summary, .frame = frame, .top = top, .length = frame->elapsed,
		.root = frame_find(frame, PSISCOPE_ROOT_CGROUP),
	};
	bool measured = summary->top && !summary->instant && !summary->gap;
	u32 hidden;

	if (!top || (measured && (!frame->elapsed || gap_of(summary, frame, top)))) {
		break_off(summary);
		return;
	}
	if (frame->instant)
		add.length = frame->age + top->stretch;
	if (!measured)
		begin(summary, frame, top);
	if (!summary->self)
		summary->self = frame->setting.self;
	if (summary->now != frame_start(frame).now)
		break_off(summary);

	add_tracks(&add, summary->now);
	add.rivals = waits_with_rivals(&add);
	if (add.rivals && (top->parent || (summary->is_slice && !summary->knows_memory)))
		add_rivals(&add);
	summary->knows_memory = add.rivals & BIT(PSISCOPE_WAIT_MEM);
	add_tasks(&add);
	if (add.rivals & BIT(PSISCOPE_WAIT_MEM))
		add_killed(&add);

	hidden = summary->host.hidden;
	if (!summary->now)
		summary->host = frame->setting.host;
	summary->host.hidden |= hidden;

	summary->elapsed += add.length;
	summary->now = frame->now;
	summary->has &= frame->setting.has | HAS_STALLS;
	summary->has |= frame->setting.has & HAS_STALLS;
	summary->cpus = frame->setting.cpus;
	summary->page_size = frame->setting.page_size;
	summary->lost.no_room += frame->lost.no_room;
	summary->lost.other += frame->lost.other;
	summary->averaging = frame->averaging;
}
