/* SPDX-License-Identifier: GPL-2.0 */
/* The latest times that a kernel has left in memory. */
#ifndef PSISCOPE_IMAGE_CLOCK_H
#define PSISCOPE_IMAGE_CLOCK_H

#include "source/image/kernel/kernel.h"

/*
 * Call this before copying the states. Whatever is active in the copy then ends
 * after these times, and so is never oversampled. Return 0, or fail().
 */
int clocks_read(struct kernel *k, struct clocks *clocks);

/* Set each "now" of @snap, raised to what its own fields prove. */
void clocks_apply(const struct clocks *clocks, struct psiscope_snapshot *snap);

#endif
