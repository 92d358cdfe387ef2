// SPDX-License-Identifier: GPL-2.0
/* When each cgroup's files are read, and what a frame says of the change in them. */
#include "collect.h"
#include "util/util.h"

/* All of a cgroup's files are read in one frame of so many; more often while it is at work. */
#define IDLE_ROUND	128
#define WORK_ROUND	16
/* A cgroup is at work if it stalls for this part of the time, in hundredths of a percent. */
#define SOME_STALL	10
/* Cgroups that are not at work get this long in one frame. The rest wait for their round. */
#define IDLE_TIME_NS	(2ULL * NSEC_PER_SEC)
/* The uses of memory are told in these steps, so that they seldom change. */
#define USE_STEP	(64 << 10)

/* A counter starts again when its controller is enabled anew. */
static u32 show_counters(struct usage *shown, const struct usage *now, const struct usage *before)
{
	u64 any = less(now->gauge[MEMORY_USED], before->gauge[MEMORY_USED]);

	shown->grown += any;
	for (int i = 0; i < NR_COUNTERS; i++) {
		shown->counter[i] += less(now->counter[i], before->counter[i]);
		any |= shown->counter[i];
	}
	if (!any)
		return 0;
	return PART_COUNTERS;
}

/* A limit that is lifted stays for the frame in which it acted. So do cpu.max and io.max below. */
static u32 show_gauges(struct usage *shown, const struct usage *now, const struct usage *before)
{
	bool was_above = before->gauge[MEMORY_USED] > before->gauge[MEMORY_HIGH];
	u64 gauge[NR_GAUGES];

	memcpy(gauge, now->gauge, sizeof(gauge));
	if (shown->known && gauge[MEMORY_HIGH] == NO_LIMIT &&
	    (shown->counter[HIGH_HITS] || was_above))
		gauge[MEMORY_HIGH] = shown->gauge[MEMORY_HIGH];
	if (shown->known && gauge[MEMORY_MAX] == NO_LIMIT && shown->counter[MAX_HITS])
		gauge[MEMORY_MAX] = shown->gauge[MEMORY_MAX];
	if (shown->known && gauge[SWAP_HIGH] == NO_LIMIT &&
	    before->gauge[SWAP_USED] > before->gauge[SWAP_HIGH]) {
		gauge[SWAP_HIGH] = before->gauge[SWAP_HIGH];
		gauge[SWAP_USED] = before->gauge[SWAP_USED];
	}
	if (!memcmp(shown->gauge, gauge, sizeof(gauge)))
		return 0;
	memcpy(shown->gauge, gauge, sizeof(gauge));
	return PART_GAUGES;
}

static u32 show_uses(struct usage *shown, const struct usage *now)
{
	u32 parts = 0;

	for (int i = 0; i < NR_USES; i++) {
		u64 size = now->use[i] - now->use[i] % USE_STEP;

		if (shown->use[i] != size)
			parts = PART_USES;
		shown->use[i] = size;
	}
	return parts;
}

static u32 show_limits(struct usage *shown, const struct usage *now)
{
	char cpu_max[LIMIT_LEN];

	memcpy(cpu_max, now->cpu_max, LIMIT_LEN);
	if (!*cpu_max && usage_was_throttled(shown))
		memcpy(cpu_max, shown->cpu_max, LIMIT_LEN);
	if (!*cpu_max && usage_was_throttled(shown))
		snprintf(cpu_max, LIMIT_LEN, "max");
	if (shown->known && shown->descendants == now->descendants && shown->idle == now->idle &&
	    shown->has_memory == now->has_memory && shown->cpu_period == now->cpu_period &&
	    !strcmp(shown->cpu_max, cpu_max))
		return 0;
	shown->known = true;
	shown->descendants = now->descendants;
	shown->idle = now->idle;
	shown->has_memory = now->has_memory;
	shown->cpu_period = now->cpu_period;
	memcpy(shown->cpu_max, cpu_max, LIMIT_LEN);
	return PART_LIMITS;
}

/*
 * Turn the running totals of @device into amounts of one of
 * @frames. Returns whether any is left.
 */
static bool subtract_device(struct device *device, const struct device *earlier, u64 frames)
{
	u64 any;

	device->busy = less(device->busy, earlier->busy);
	device->queued = less(device->queued, earlier->queued);
	any = device->busy;
	for (int rate = 0; rate < NR_IO_RATES; rate++) {
		device->done[rate] = less(device->done[rate], earlier->done[rate]) / frames;
		any |= device->done[rate];
	}
	if (any && !*device->line) {
		memcpy(device->line, earlier->line, sizeof(device->line));
		memcpy(device->limit, earlier->limit, sizeof(device->limit));
	}
	return any;
}

static u32 show_devices(struct usage *shown, const struct usage *now, const struct usage *before,
			u64 frames)
{
	struct device *devices = xzalloc(now->nr_devices * sizeof(*devices));
	bool changed = shown->nr_devices != now->nr_devices;

	for (size_t i = 0; i < now->nr_devices; i++) {
		const struct device *earlier = usage_device(before, now->devices[i].number);
		const struct device *told = usage_device(shown, now->devices[i].number);

		devices[i] = now->devices[i];
		if (!earlier || subtract_device(&devices[i], earlier, frames) || !told ||
		    strcmp(told->line, devices[i].line) != 0)
			changed = true;
	}
	free(shown->devices);
	shown->devices = devices;
	shown->nr_devices = now->nr_devices;
	if (!changed)
		return 0;
	return PART_DEVICES;
}

static struct kept_files *open_files(const struct collector *c, const struct track *track)
{
	struct kept_files *files = &track->collected->files;

	if (files->dir < 0)
		files->dir = hierarchy_open_cgroup(&c->hierarchy, &track->group);
	return files;
}

static void release_files(const struct track *track)
{
	struct kept_files *files = &track->collected->files;

	if (!track->collected->at_work || !may_stay_open(files->dir))
		kept_files_close(files);
}

const char *usage_peek(const struct collector *c, const struct track *track, const char *name)
{
	const char *text = kept_text(open_files(c, track), name);

	release_files(track);
	return text;
}

static bool read_files(struct collector *c, struct track *track, struct usage *now, u32 which)
{
	struct kept_files *files;
	bool read;

	if (track->group.id == PSISCOPE_ROOT_CGROUP) {
		read_machine_files(now, &c->machine, &c->activity, which);
		if (which & READ_SETTINGS)
			now->descendants = read_descendants(c->hierarchy.top);
		return true;
	}
	files = open_files(c, track);
	if (!collects(c, HAS_ALL_LIMITS))
		which |= READ_HELD;
	read = files->dir >= 0 && read_cgroup_files(now, files, which);
	release_files(track);
	return read;
}

/*
 * How many frames ago a file was read, which it is again now. What a cgroup did over many frames
 * must not pass for what it did in one. But the frames of a short run are all summed.
 */
static u64 frames_since(const struct collector *c, u64 *read_in)
{
	u64 frames = MAX(c->frames - *read_in, 1);

	*read_in = c->frames;
	if (c->plan.scope == SCOPE_STALLED)
		return 1;
	return frames;
}

void usage_collect(struct collector *c, struct track *track, u32 which)
{
	struct usage *last = &track->collected->reading, *shown = &track->usage, now = *last;
	const struct usage *before = last;
	u64 cpu_frames = 1, io_frames = 1;
	u32 parts = 0;

	if (!last->known)
		which = READ_ALL;
	if (which & READ_CPU)
		cpu_frames = frames_since(c, &track->collected->cpu_read_in);
	if (which & READ_IO)
		io_frames = frames_since(c, &track->collected->io_read_in);
	if (!last->known) {
		cpu_frames = 1;
		io_frames = 1;
	}
	if (which & READ_IO) {
		now.devices = NULL;
		now.nr_devices = 0;
	}
	now.known = read_files(c, track, &now, which);
	if (!now.known) {
		if (which & READ_IO)
			free(now.devices);
		return;
	}

	/*
	 * The counters of a cgroup that is read for the first time
	 * say nothing of its stall so far.
	 */
	if (!last->known && !track->collected->born)
		before = &now;
	if (before != &now || !c->frame.elapsed || !(track->parts & PART_GROWTH)) {
		parts |= show_counters(shown, &now, before);
		shown->counter[CPU_USAGE_US] /= cpu_frames;
		parts |= show_gauges(shown, &now, before);
		parts |= show_uses(shown, &now);
		if (which & READ_IO)
			parts |= show_devices(shown, &now, before, io_frames);
		parts |= show_limits(shown, &now);
	}
	frame_mark(&c->frame, track, parts);
	if (which & READ_IO)
		free(last->devices);
	*last = now;
}

static bool has_io_limit(const struct usage *usage)
{
	for_each_of(device, usage->devices, usage->nr_devices) {
		if (*device->line)
			return true;
	}
	return false;
}

/* A rate is held against cpu.max and io.max, so their counters must never span two frames. */
static bool is_at_work(const struct collector *c, const struct track *track)
{
	const struct collected *collected = track->collected;

	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		if (collected_level(c, track, state_of_wait(wait)) >= SOME_STALL)
			return true;
	}
	return collected->rival_by || ratio(collected->busy, c->frame.elapsed) >= NOTABLE ||
	       (collected->busy &&
		(*collected->reading.cpu_max || has_io_limit(&collected->reading)));
}

/* The counters of memory and of I/O hardly move without a stall for one of the two. */
static u32 files_at_work(const struct collector *c, const struct track *track)
{
	const struct usage *reading = &track->collected->reading;
	u32 which = READ_CPU | track->collected->rival_by;

	if (!track->usage.known || (track->group.id + c->frames) % WORK_ROUND == 0)
		return READ_ALL;
	if (track->growth[PSISCOPE_MEM_SOME] || track->growth[PSISCOPE_IO_SOME])
		which |= READ_MEMORY | READ_IO;
	if (has_io_limit(reading) || !track->parent)
		which |= READ_IO;
	if (reading->descendants != track->descendants)
		which |= READ_SETTINGS;
	return which;
}

bool track_runs_much(const struct collector *c, const struct track *track)
{
	return ratio(usage_cpu_time(&track->usage), c->frame.elapsed) >= RUNS_MUCH;
}

u64 next_search_after(u64 began)
{
	return began + MIN((monotonic_ns() - began) * SEARCH_PART, SEARCH_EVERY_NS);
}

bool some_cgroup_stalls(const struct collector *c, enum psiscope_state state)
{
	for_each_of(track, c->frame.changed, c->frame.nr_changed) {
		if (collected_level(c, *track, state) >= SIZEABLE_STALL)
			return true;
	}
	return false;
}

/* A leak stalls nobody until its end. But a cgroup cannot grow unless it runs. */
static void follow_size(struct collector *c, struct track *track)
{
	struct collected *collected = track->collected;
	const char *size;

	collected->has_run |= collected->busy > 0;
	if (track->group.id == PSISCOPE_ROOT_CGROUP || !track->usage.has_memory ||
	    !collected->has_run || track->parts & PART_GAUGES ||
	    (!collected->is_resizing && (track->group.id + c->frames) % SIZE_ROUND))
		return;
	size = usage_peek(c, track, "memory.current");
	collected->has_run = false;
	collected->is_resizing = size_has_moved(collected->reading.gauge[MEMORY_USED],
						strtoull(size, NULL, 10));
	if (collected->is_resizing)
		usage_collect(c, track, READ_MEMORY);
}

/* Children come first, since a stall needs the limits of all above it. */
void usages_collect(struct collector *c)
{
	u64 deadline = monotonic_ns() + IDLE_TIME_NS;

	for (size_t i = c->frame.nr_tracks; i--;) {
		struct track *track = c->frame.tracks[i];
		struct collected *collected = track->collected;
		bool was_at_work;

		if (!collected)
			continue;
		was_at_work = collected->at_work;
		collected->at_work = collected->needed || !track->parent || is_at_work(c, track);
		collected->needed = false;
		if (collected->at_work && track->parent && track->parent->collected)
			track->parent->collected->needed = true;

		if (collected->at_work && was_at_work && !c->thorough && !collected->rereads)
			usage_collect(c, track, files_at_work(c, track));
		else if (collected->at_work || collected->rereads ||
			 (track->group.id + c->frames) % IDLE_ROUND == 0 ||
			 ((c->thorough || track->parts & PART_NAME) && monotonic_ns() < deadline))
			usage_collect(c, track, READ_ALL);
		else if (was_at_work)
			kept_files_close(&collected->files);
		follow_size(c, track);
	}
}
