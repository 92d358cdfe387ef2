/* SPDX-License-Identifier: GPL-2.0 */
/* Every cgroup over one interval, as it is gathered, recorded and read back. */
#ifndef PSISCOPE_FRAME_H
#define PSISCOPE_FRAME_H

#include "calendar.h"
#include "core/records.h"
#include "counters.h"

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
};

/**
 * struct track - one cgroup, from when it is first seen until it goes or the frames break off
 * @group: which
 * @parent: its parent's track, or NULL
 * @children: how many tracks have it as that
 * @since: when it began, by the frames' clock
 * @parts: see above
 * @place: if it has any, its index among the frame's changed tracks
 * @states: a bit for each state that it has; none while it is switched off
 * @growth: its stall time in this frame, ns
 * @total: the kernel's total when the track began, and all growth since
 * @avg: its averages as a pressure file gives them, in hundredths of a percent
 * @usage: with no cgroup if that is unknown
 * @stalls: its own tasks', in the order of struct stalls. Those of a cgroup
 *	that came and went unseen are the root's.
 * @nr_stalls: their number
 * @live: what the gatherer keeps of it
 */
struct track {
	struct psiscope_group group;
	struct track *parent;
	u32 children;
	u64 since;
	u32 parts;
	size_t place;
	u32 states;
	u64 growth[PSISCOPE_NR_STALLS];
	u64 total[PSISCOPE_NR_STALLS];
	u64 avg[PSISCOPE_NR_WINDOWS * PSISCOPE_NR_STALLS];
	struct usage usage;
	struct stall *stalls;
	size_t nr_stalls;
	struct {
		struct psiscope_snapshot *snap;
		struct usage usage;
		u64 busy;
		bool met;
		bool stalled;
	} live;
};

/**
 * struct setting - what holds for a whole run of a recorder
 * @via: the name of its source
 * @release: the kernel's
 * @boot: the machine's boot id, or "" if that is unknown
 * @top: the path of the cgroup that was recorded, with those below and above it
 * @has_stalls: this and the rest are as in struct evidence
 * @has_host: see above
 * @sees_limits: see above
 * @cpus: see above
 * @page_size: see above
 * @self: see above
 * @interval: the time that is meant to lie between two frames, ns, or 0 if that is unknown
 */
struct setting {
	char via[16];
	char release[65];
	char boot[40];
	char *top;
	bool has_stalls;
	bool has_host;
	bool sees_limits;
	u32 cpus;
	u32 page_size;
	u32 self;
	u64 interval;
};

/**
 * struct frame - start it zeroed; each takes the place of the one before
 * @setting: see there
 * @now: its end, by a clock that only rises, ns
 * @wall: and as a time of day
 * @elapsed: its length. That is 0, and its amounts mean nothing, if no frame came just before.
 * @gap: if so, and it is not the first, why
 * @hole: whether it is so long that it is a gap too, though its amounts hold: see pace.h
 * @new_boot: whether ids from before that gap may mean other cgroups now
 * @tracks: by rising id
 * @nr_tracks: their number
 * @changed: those that have parts, in that order
 * @nr_changed: their number
 * @threads: the few that were read, by rising tid
 * @nr_threads: their number
 * @lost: the stalls for which the module had no room
 * @unlinked: whether tracks have come or gone since frame_close()
 */
struct frame {
	struct setting setting;
	u64 now;
	u64 wall;
	u64 elapsed;
	const char *gap;
	bool hole;
	bool new_boot;
	struct track **tracks;
	size_t nr_tracks;
	struct track **changed;
	size_t nr_changed;
	struct thread *threads;
	size_t nr_threads;
	u64 lost;
	bool unlinked;
};

/* Begin the next frame: zero the amounts, and drop the tracks that have gone. */
void frame_open(struct frame *frame);

/* The track with this id, which is made if there is none. */
struct track *frame_track(struct frame *frame, u64 id);
void frame_mark(struct frame *frame, struct track *track, u32 parts);

/* Bring the tracks' links and the order of those that changed up to date. */
void frame_close(struct frame *frame);

void frame_drop_tracks(struct frame *frame);
void frame_free(struct frame *frame);

/* Each may give NULL. The second goes by the path, and passes over a track that has gone. */
struct track *frame_find(const struct frame *frame, u64 id);
struct track *frame_chosen(const struct frame *frame, const struct psiscope_group *group);

static inline struct instant frame_start(const struct frame *frame)
{
	u64 wall = frame->wall > frame->elapsed ? frame->wall - frame->elapsed : 0;

	return (struct instant){ frame->now - frame->elapsed, wall };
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

/* Whether @track is @ancestor or lies below it. */
static inline bool track_within(const struct track *track, const struct track *ancestor)
{
	while (track && track != ancestor)
		track = track->parent;
	return track;
}

#endif
