/* SPDX-License-Identifier: GPL-2.0 */
/* Where an answer comes from: its source and, for a recording, the times that it covers. */
#ifndef PSISCOPE_COVERAGE_H
#define PSISCOPE_COVERAGE_H

#include "frame.h"
#include "util/clock_map.h"

#define GAPS_KEPT	10000

/*
 * Samples that were recorded but cannot be read, and the byte at which they lie. If nothing
 * tells how much is lost at an end of the recording, @from and @to are both that end.
 */
struct damage {
	u64 offset;
	struct instant from;
	struct instant to;
};

/**
 * struct gap - a time without samples
 * @from: its beginning
 * @duration: its length, ns; 0 for damage of which that is unknown
 * @why: its cause, in words
 * @is_absence: whether there are samples, but without the chosen cgroup
 * @states: for a hole, a bit for each state whose stall time is known; otherwise 0
 * @stall: the chosen cgroup's stall time in it, ns
 */
struct gap {
	struct instant from;
	u64 duration;
	const char *why;
	bool is_absence;
	u32 states;
	u64 stall[PSISCOPE_NR_STALLS];
};

/**
 * struct coverage - the chosen cgroup's time in a recording; start it zeroed, and free @gaps
 * @first: where it begins; zeroed if the source is no recording
 * @last: where it ends
 * @sampled: the time between them that is in no gap, ns
 * @gaps: oldest first
 * @nr_gaps: their number
 * @unlisted: how many more there are
 * @damaged: whether the time that was asked for has lost samples to damage
 */
struct coverage {
	struct instant first;
	struct instant last;
	u64 sampled;
	struct gap *gaps;
	size_t nr_gaps;
	u64 unlisted;
	bool damaged;
};

/* Take the next frame. @top is the chosen cgroup's track in it. */
void coverage_add(struct coverage *coverage, const struct frame *frame, const struct track *top);

/* After the last frame, for each @damage within the time that was asked for, oldest first. */
void coverage_add_damage(struct coverage *coverage, const struct damage *damage);

/* A live source that would tell more, what it @adds, and why it could not be used or NULL. */
struct better_source {
	const char *via;
	const char *adds;
	const char *why_not;
};

/**
 * struct origin - what every view says of its source. It lasts for as long as that is open.
 * @group: the chosen cgroup
 * @system: whether that is the root
 * @via: the name of the source
 * @recorded_via: that of the source from which a recording was made, or NULL
 * @stalls_via: the name of who accounted stalls to tasks
 * @release: the kernel's, or ""
 * @live: whether the source moves by itself
 * @replay: whether it is a recording
 * @flight: whether it is a recording of all cgroups
 * @rounded: whether it has only totals and averages
 * @disturbs: whether reading it runs the kernel's aggregator
 * @contained: whether it has only a part of the cgroups, and calls the top of that "/"
 * @watched: whether the watcher was on
 * @cut: whether a recording lacks its end
 * @removed: whether the chosen cgroup has gone
 * @unreadable: how many cgroups could not be read
 * @irq_accounting: whether irq_full, if present, is being accounted
 * @better: the sources that would tell more, the best last
 * @nr_better: their number
 * @began: the time of a recording's first sample, ns
 * @clock: how its time of day ran
 * @coverage: the times of it that the answer covers
 */
struct origin {
	struct psiscope_group group;
	bool system;
	const char *via;
	const char *recorded_via;
	const char *stalls_via;
	const char *release;
	bool live;
	bool replay;
	bool flight;
	bool rounded;
	bool disturbs;
	bool contained;
	bool watched;
	bool cut;
	bool removed;
	u32 unreadable;
	enum psiscope_answer irq_accounting;
	struct better_source better[2];
	size_t nr_better;
	u64 began;
	const struct clock_map *clock;
	struct coverage coverage;
};

#endif
