/* SPDX-License-Identifier: GPL-2.0 */
/* The stretches of pressure in some frames, each for the deepest cgroup that accounts for it. */
#ifndef PSISCOPE_EPISODES_H
#define PSISCOPE_EPISODES_H

#include "digest.h"

/**
 * struct episode - consecutive frames in which a cgroup's "some" state is at 1% or more
 * @path: of the cgroup
 * @wait: what it waited for
 * @began: the beginning of its first frame, ns
 * @wall: the same as a time of day, or 0
 * @duration: of its frames, ns
 * @stall: the cgroup's PSI time in them, ns
 * @in_hole: whether it is no episode, but the stall that one hole holds
 * @digest: their evidence
 */
struct episode {
	char *path;
	enum psiscope_wait wait;
	u64 began;
	u64 wall;
	u64 duration;
	u64 stall;
	bool in_hole;
	struct digest digest;
};

/**
 * struct episodes - start it zeroed, with the first three set
 * @ended: takes each episode when it is over, and may take over its path and digest
 * @arg: its argument
 * @with_evidence: whether to fill the digests
 * @stalling: the cgroups and states that were at 1% in the latest frame
 * @nr_stalling: their number
 * @now: the end of that frame
 */
struct episodes {
	void (*ended)(struct episode *episode, void *arg);
	void *arg;
	bool with_evidence;
	struct stalling *stalling;
	size_t nr_stalling;
	u64 now;
};

/* Go on with the next frame, for @top and the cgroups below it. */
void episodes_add(struct episodes *episodes, const struct frame *frame, const struct track *top);

/* End those that are under way. Nothing is left to free. */
void episodes_end(struct episodes *episodes);

#endif
