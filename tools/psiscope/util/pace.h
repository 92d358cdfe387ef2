/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hole is a time in which a recorder ran but took no sample. The kernel's totals tell
 * how much stall it holds, but not when that fell.
 */
#ifndef PSISCOPE_PACE_H
#define PSISCOPE_PACE_H

#include "core/types.h"

/* Whether samples @elapsed apart leave a hole, if they were meant to be @interval apart, or 0. */
bool is_hole(u64 elapsed, u64 interval);

/**
 * struct pace - the rate of a recording that does not state it; start it zeroed
 * @latest: the time between the latest two samples, ns
 * @pairs: how many such times have had one before them
 * @steady: how many of those were as long as the one before
 * @shortest: the shortest of the steady ones, ns
 */
struct pace {
	u64 latest;
	u64 pairs;
	u64 steady;
	u64 shortest;
};

void pace_add(struct pace *pace, u64 elapsed);

/* The time that the recorder meant to leave between samples, or 0 if they are too uneven. */
u64 pace_interval(const struct pace *pace);

#endif
