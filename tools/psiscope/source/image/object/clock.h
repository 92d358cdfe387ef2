/* SPDX-License-Identifier: GPL-2.0 */
/* The latest times that a kernel has left in memory. */
#ifndef PSISCOPE_IMAGE_CLOCK_H
#define PSISCOPE_IMAGE_CLOCK_H

#include "source/image/kernel/kernel.h"

/**
 * struct clocks - lower bounds on the two clocks that PSI uses, ns
 * @cpu: cpu_clock(), which times the states
 * @sched: sched_clock(), which times the aggregators
 * @stable: whether the two differ by a constant
 * @offset: if so, @cpu less @sched
 */
struct clocks {
	u64 cpu;
	u64 sched;
	bool stable;
	u64 offset;
};

/*
 * Call this before copying the states. Whatever is active in the copy then ends
 * after these times, and so is never oversampled. Return 0, or fail().
 */
int clocks_read(struct kernel *k, struct clocks *clocks);

/* Set each "now" of @snap, raised to what its own fields prove. */
void clocks_apply(const struct clocks *clocks, struct psiscope_snapshot *snap);

#endif
