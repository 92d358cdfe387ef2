/* SPDX-License-Identifier: GPL-2.0 */
/* Frames from any source that moves. */
#ifndef PSISCOPE_GATHER_H
#define PSISCOPE_GATHER_H

#include "analysis/interval.h"
#include "host/follow.h"
#include "source/source.h"

/**
 * struct gatherer - of one source
 * @src: that
 * @alone: the one group that it takes, with no evidence; or NULL
 * @frame: the latest frame; move its @now to choose the time of the first
 * @local: whether the source is this machine's kernel
 * @follower: its evidence, if so
 * @no_stalls: why the module gives no stalls, or NULL
 * @stalls: all that it had given by the latest frame
 * @clock: the source's, at the latest frame, or 0 before the first
 * @interval: room for measuring
 */
struct gatherer {
	struct source *src;
	const struct psiscope_group *alone;
	struct frame frame;
	bool local;
	struct follower follower;
	char *no_stalls;
	struct stalls stalls;
	u64 clock;
	struct interval interval;
};

/* For the cgroup at @top, and those below and above it. */
void gatherer_open(struct gatherer *gatherer, struct source *src, const char *top);
/* For the group of the samples. A recording of all cgroups gives its own frames even so. */
void gatherer_open_alone(struct gatherer *gatherer, struct source *src,
			 const struct psiscope_group *group);
void gatherer_close(struct gatherer *gatherer);

/**
 * gather() - take the frame that ends with a sample
 * @gatherer: the gatherer
 * @snap: that sample, which the source has just given
 * @frame: set to the frame, which lasts until the next sample; or to NULL if no time has passed
 *
 * Return: 0, or the result of fail().
 */
int gather(struct gatherer *gatherer, const struct psiscope_snapshot *snap,
	   const struct frame **frame);

#endif
