/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The evidence for each frame of a run that may never end. So that this costs little,
 * it reads only what has been at work, and tasks only where a reason will need them.
 */
#ifndef PSISCOPE_HOST_FOLLOW_H
#define PSISCOPE_HOST_FOLLOW_H

#include "host.h"
#include "util/frame.h"

/* So many cgroups keep their files open, which takes a dozen descriptors each. */
#define KEPT_CGROUPS	32

/**
 * struct kept - the files of a cgroup that is read in frame after frame
 * @cgroup: its id
 * @frame: the last of those frames
 * @files: they
 */
struct kept {
	u64 cgroup;
	u64 frame;
	struct controls files;
};

/**
 * struct follower - start it zeroed, and open its @host
 * @host: this machine's files
 * @frames: how many it has served
 * @searched: when the largest processes were last looked for
 * @short_of_memory: how many cgroups stalled on memory in the frame before
 * @kept: see above
 * @nr_kept: their number
 */
struct follower {
	struct host host;
	u64 frames;
	u64 searched;
	size_t short_of_memory;
	struct kept kept[KEPT_CGROUPS];
	size_t nr_kept;
};

void follower_close(struct follower *follower);

/* Fill in what does not change. */
void follow_setting(const struct follower *follower, struct setting *setting);

/* Add the usages and the threads to a closed frame that has its growth and stalls. */
void follow_frame(struct follower *follower, struct frame *frame);

#endif
