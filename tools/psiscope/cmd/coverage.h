/* SPDX-License-Identifier: GPL-2.0 */
/* The times of a recording that an answer covers, and the gaps in them. */
#ifndef PSISCOPE_COVERAGE_H
#define PSISCOPE_COVERAGE_H

#include "options.h"
#include "util/util.h"

#define GAPS_KEPT	10000
#define GAPS_TOLD	5

/**
 * struct gap - a time without samples
 * @from: its beginning
 * @duration: its length, ns; 0 for damage of which that is unknown
 * @why: its cause, in words
 * @states: for a hole, a bit for each state whose stall time is known; otherwise 0
 * @stall: the chosen cgroup's stall time in it, ns
 */
struct gap {
	struct instant from;
	u64 duration;
	const char *why;
	u32 states;
	u64 stall[PSISCOPE_NR_STALLS];
};

/**
 * struct coverage - of the chosen cgroup; start it zeroed, with @opts set
 * @opts: the options
 * @first: where it begins
 * @last: and ends
 * @sampled: the time between them that is in no gap, ns
 * @gaps: oldest first
 * @nr_gaps: their number
 * @unlisted: how many more there are
 * @damaged: whether the time that was asked for has lost samples to damage
 */
struct coverage {
	const struct options *opts;
	struct instant first;
	struct instant last;
	u64 sampled;
	struct gap *gaps;
	size_t nr_gaps;
	u64 unlisted;
	bool damaged;
};

/* Take the next frame, if the source is a recording. @top is the cgroup's track, or NULL. */
void coverage_add(struct coverage *coverage, const struct frame *frame, const struct track *top);

/* Begin at the sample of @now instead, in a recording without the time of day. */
void coverage_forget(struct coverage *coverage, u64 now);

/* After the last frame: add the damage that lies before the first or after the last. */
void coverage_end(struct coverage *coverage);

/* "2026-03-01 03:00:00 to 2026-03-01 03:20:00", with no sentence's end. */
void coverage_tell_times(FILE *out, const struct coverage *coverage);

/* Takes a gap, after its own words or members. */
typedef void coverage_gap_fn(FILE *out, const struct gap *gap, const void *arg);

/* Sentences on one gap; and on the few that hold the most stall or else are longest. */
void gap_tell(FILE *out, const struct coverage *coverage, const struct gap *gap);
void coverage_tell_gaps(FILE *out, const struct coverage *coverage, coverage_gap_fn *more,
			const void *arg);

/* A sentence on its times, and then those. Nothing, if no frame was added. */
void coverage_tell(FILE *out, const struct coverage *coverage);
void coverage_print(const struct coverage *coverage, const char *prefix);

/* The members "offset_ns", "start" and "duration_ns". */
void period_json(const struct source *src, struct instant from, u64 duration);

/* Those of the coverage, and "gaps". Nothing, if no frame was added. */
void coverage_json(const struct coverage *coverage, coverage_gap_fn *more, const void *arg);

void coverage_free(struct coverage *coverage);

#endif
