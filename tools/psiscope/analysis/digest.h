/* SPDX-License-Identifier: GPL-2.0 */
/* Frames of one boot, summed into a scene. It keeps a removed cgroup only if that has stalled. */
#ifndef PSISCOPE_DIGEST_H
#define PSISCOPE_DIGEST_H

#include "account.h"
#include "util/frame.h"

#define ALL_WAITS	(BIT(PSISCOPE_NR_WAITS) - 1)

/**
 * struct member - a cgroup's part of a digest
 * @entry: its pressure
 * @usage: its counters, with the memory that it had at its fullest and the limits that it met
 * @states: those that it has had
 * @from: how far into the digest it came, ns
 * @to: and went, or U64_MAX
 * @used_before: its memory at @from
 */
struct member {
	struct cgroup_entry entry;
	struct usage usage;
	u32 states;
	u64 from;
	u64 to;
	u64 used_before;
};

/**
 * struct digest - start it zeroed, with @waits set
 * @waits: a bit for each psiscope_wait whose reasons it must serve
 * @cgroup: the id of the cgroup that it is about
 * @elapsed: the length of its frames, ns
 * @members: by rising id
 * @nr_members: their number
 * @evidence: all but the usages
 */
struct digest {
	u32 waits;
	u64 cgroup;
	u64 elapsed;
	struct member *members;
	size_t nr_members;
	struct evidence evidence;
};

/* @top is the track of the digest's cgroup, which must be the same each time. */
void digest_add(struct digest *digest, const struct frame *frame, const struct track *top);

/* The stall time of its own cgroup, in all "some" states together. */
u64 digest_stall(const struct digest *digest);

/* Move it into the cgroup, the window, the table and the evidence of @scene, and leave it empty. */
void digest_to_scene(struct digest *digest, struct scene *scene);

/* Leaves it empty. */
void digest_free(struct digest *digest);

#endif
