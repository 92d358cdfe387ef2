/* SPDX-License-Identifier: GPL-2.0 */
/* What changed in one interval, as it is collected, recorded and read back. Times are in ns. */
#ifndef PSISCOPE_FRAME_H
#define PSISCOPE_FRAME_H

#include "cgroup.h"
#include "tuning.h"
#include "util/calendar.h"

#define TRACK_SLOTS	251

/* What a frame has to say of a track. Amounts hold for that frame, and the rest until changed. */
enum {
	PART_NAME	= BIT(0),
	PART_TOTALS	= BIT(1),	/* and its states */
	PART_GROWTH	= BIT(2),	/* amounts */
	PART_AVERAGES	= BIT(3),
	PART_COUNTERS	= BIT(4),	/* amounts */
	PART_GAUGES	= BIT(5),
	PART_LIMITS	= BIT(6),
	PART_DEVICES	= BIT(7),	/* their limits, and amounts */
	PART_STALLS	= BIT(8),	/* amounts */
	PART_GONE	= BIT(9),
	PART_HOT_CPUS	= BIT(10),	/* amounts */
	PART_STRETCH	= BIT(11),	/* an amount */
	PART_USES	= BIT(12),
	PART_TUNING	= BIT(13),
	PART_LABELS	= BIT(14),
	PART_TRAFFIC	= BIT(15),	/* amounts */
	PART_DETAIL	= BIT(16),	/* its gap and all its CPUs, which recordings leave out */
};

/**
 * struct track - one life of a cgroup, from when it is first seen until the frames break off
 * @group: its ids and its path
 * @since: when the track began, by the frames' clock
 * @parts: PART_NAME and its like, for this frame
 * @states: a bit for each state that it has; none while it is switched off
 * @growth: its stall time in this frame
 * @stretch: how much longer than the frame the time is over which @growth was measured
 * @total: the kernel's total when the track began, and all growth since
 * @avg: its averages as a pressure file gives them, in hundredths of a percent
 * @usage: its limits and counters
 * @tuning: its other settings
 * @container: the name of the container whose cgroup it is, or NULL
 * @pod: and of the pod, or NULL
 * @stalls: its own tasks', sorted. The root also has those of cgroups that have no track.
 * @traffics: its own tasks', by disk; likewise
 * @hot: the CPUs on which it stalled most
 * @gap: why the CPUs' counters tell nothing of this frame, or NULL
 * @bridged: whether @growth is known all the same, from the kernel's totals
 * @cpus: every CPU, if the collector was asked for them
 * @nr_cpus: their number
 * @collected: what a collector keeps of it from one frame to the next
 * @cgroup: its entry in the table of paths. frame_close() sets this and the rest.
 * @parent: the track above it, or NULL
 * @children: how many tracks have it as their @parent
 * @descendants: how many tracks below it have a pressure
 * @children_memory: the MEMORY_USED of the tracks just below it
 * @counted_memory: its own part of its parent's @children_memory
 * @place: if it has any parts, its index among the frame's changed tracks
 */
struct track {
	struct psiscope_group group;
	u64 since;
	u32 parts;
	u32 states;
	u64 growth[PSISCOPE_NR_STALLS];
	s64 stretch;
	u64 total[PSISCOPE_NR_STALLS];
	u64 avg[PSISCOPE_NR_WINDOWS * PSISCOPE_NR_STALLS];
	struct usage usage;
	struct tuning tuning;
	char *container;
	char *pod;
	struct stalls stalls;
	struct traffics traffics;
	struct hot_cpus hot;
	const char *gap;
	bool bridged;
	struct cpu_times *cpus;
	size_t nr_cpus;
	struct collected *collected;

	struct cgroup *cgroup;
	struct track *parent;
	u64 children;
	u64 descendants;
	u64 children_memory;
	u64 counted_memory;
	size_t place;
};

/**
 * struct host - how the machine's cgroups are set up; all zeros if that is unknown
 * @has_systemd: whether systemd manages them
 * @hidden: a bit for each enum controller that may have limits out of view
 * @mount: the directory of the cgroup at @mounted
 * @mounted: that path, as the frames have it; "" for the root
 */
struct host {
	bool has_systemd;
	u32 hidden;
	char mount[256];
	char mounted[256];
};

/**
 * struct setting - what holds for a whole run of a collector
 * @via: the name of its source
 * @release: the kernel's
 * @boot: the machine's boot id, or "" if that is unknown
 * @top: the path of the cgroup that was collected, with those below and above it
 * @has: the kinds of evidence in its frames: HAS_STALLS and its like
 * @cpus: how many are online
 * @page_size: in bytes
 * @self: the collector's pid, as the frames' tasks are numbered; or 0
 * @interval: the time that is meant to lie between two frames, or 0 if that is unknown
 * @host: what a command has to know of the machine
 */
struct setting {
	char via[16];
	char release[65];
	char boot[40];
	char *top;
	u32 has;
	u32 cpus;
	u32 page_size;
	u32 self;
	u64 interval;
	struct host host;
};

/**
 * struct frame - start it zeroed; each takes the place of the one before
 * @setting: of the run that it belongs to
 * @now: its end, by a clock that only rises
 * @wall: the same as a time of day, or 0
 * @elapsed: its length; 0 if no frame came just before
 * @gap: if so, and it is not the first, why
 * @hole: whether it is so long that it is a gap too, though its amounts hold: see pace.h
 * @instant: whether it has amounts although @elapsed is 0. They are inferred from one
 *	snapshot, and are of the @age since the kernel last updated its averages.
 * @age: the length of that time
 * @lag: by how much the last cgroup was read after the first, at the frame's beginning
 * @tracks: by rising id
 * @nr_tracks: their number
 * @by_id: some tracks that changed lately, each in the slot of its id, to spare the search
 * @changed: the tracks that have parts, in that order
 * @nr_changed: their number
 * @threads: the tasks of which /proc has something to tell
 * @sightings: the tasks that were seen in a stall
 * @logged: the events in the kernel's log
 * @lost: the stalls that are missing from the tracks
 * @averaging: of the chosen cgroup; recordings leave it out
 */
struct frame {
	struct setting setting;
	u64 now;
	u64 wall;
	u64 elapsed;
	const char *gap;
	bool hole;
	bool instant;
	u64 age;
	u64 lag;
	struct track **tracks;
	size_t nr_tracks;
	struct track *by_id[TRACK_SLOTS];
	struct track **changed;
	size_t nr_changed;
	struct threads threads;
	struct sightings sightings;
	struct logged logged;
	struct lost_stalls lost;
	struct averaging averaging;
};

/* Begin the next frame: zero the amounts, and drop the tracks that have gone. */
void frame_open(struct frame *frame);

/* The track with this id, which is made if there is none. */
struct track *frame_track(struct frame *frame, u64 id);
void frame_mark(struct frame *frame, struct track *track, u32 parts);

/* Link the tracks and order those that changed. A frame that is only to be stored needs neither. */
void frame_close(struct frame *frame);

void frame_drop_tracks(struct frame *frame);
void frame_free(struct frame *frame);

/* The track with this id, or NULL. */
struct track *frame_find(const struct frame *frame, u64 id);
/* The track that has the path of @group now, or NULL. */
struct track *frame_chosen(const struct frame *frame, const struct psiscope_group *group);

/* The deepest track that @path lies within, or NULL. Of two lives of a cgroup, the earlier. */
const struct track *frame_above(const struct frame *frame, const char *path);

static inline struct instant frame_start(const struct frame *frame)
{
	struct instant start = { .now = frame->now - frame->elapsed };

	if (frame->wall > frame->elapsed)
		start.wall = frame->wall - frame->elapsed;
	return start;
}

static inline struct instant frame_end(const struct frame *frame)
{
	return (struct instant){ frame->now, frame->wall };
}

/* Whether its cgroup was made in this frame, which then belongs to any run that begins with it. */
static inline bool track_is_new(const struct frame *frame, const struct track *track)
{
	return track && track->parts & PART_NAME && frame->elapsed &&
	       track->since == frame->now - frame->elapsed;
}

#endif
