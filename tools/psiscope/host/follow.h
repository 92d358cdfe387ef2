/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The evidence for each frame of a run that may never end. So that this costs little,
 * it reads only what has been at work, and tasks only where a reason will need them.
 */
#ifndef PSISCOPE_HOST_FOLLOW_H
#define PSISCOPE_HOST_FOLLOW_H

#include "host.h"
#include "util/frame.h"

/**
 * struct follower - start it zeroed, and open its @host
 * @host: this machine's files
 * @frames: how many it has served
 * @searched: when the largest processes were last looked for
 * @short_of_memory: how many cgroups stalled on memory in the frame before
 */
struct follower {
	struct host host;
	u64 frames;
	u64 searched;
	size_t short_of_memory;
};

/* Fill in what does not change. */
void follow_setting(const struct follower *follower, struct setting *setting);

/* Add the usages and the threads to a closed frame that has its growth and stalls. */
void follow_frame(struct follower *follower, struct frame *frame);

#endif
