/* SPDX-License-Identifier: GPL-2.0 */
/* What budgets are held against: the stall time of a run, by the paths of its cgroups. */
#ifndef PSISCOPE_TALLY_H
#define PSISCOPE_TALLY_H

#include "digest.h"

/* One life of a cgroup: its @id in the tally's scene number @scene, and its @stall there. */
struct life {
	size_t scene;
	u64 id;
	u64 stall;
};

/**
 * struct series - all the cgroups that have had one path
 * @path: that
 * @stall: their time in each state, as far as it was seen to lie within the run, ns
 * @doubt: and how much more there may have been
 * @switched_off: whether PSI was so for one of them
 * @worst: for each state, the life with the most of it, if any had some
 */
struct series {
	char *path;
	u64 stall[PSISCOPE_NR_STALLS];
	u64 doubt[PSISCOPE_NR_STALLS];
	bool switched_off;
	struct life worst[PSISCOPE_NR_STALLS];
};

/**
 * struct tally - start it zeroed, with the first five set
 * @path: of the chosen cgroup
 * @system: whether that is the system's group
 * @descendants: whether those below it have series too
 * @from: the run's beginning by the frames' clock, or 0 for that of the frames
 * @to: and its end, or 0. These two matter only where they cut a hole.
 * @gone: whether the latest frame lacks it
 * @elapsed: the time in which it was seen, ns
 * @series: the chosen cgroup's first
 * @nr_series: their number
 * @by_path: a tsearch() tree of them
 * @digest: the frames since the latest boot, or since the chosen cgroup was made
 * @scenes: those of the digests that some series has its worst life in
 * @nr_scenes: their number
 */
struct tally {
	const char *path;
	bool system;
	bool descendants;
	u64 from;
	u64 to;
	bool gone;
	u64 elapsed;
	struct series **series;
	size_t nr_series;
	void *by_path;
	struct digest digest;
	struct scene *scenes;
	size_t nr_scenes;
};

/*
 * @top is the chosen cgroup's track, or NULL in a later frame that lacks it.
 * The first frame only marks the beginning, unless the cgroup was made in it.
 */
void tally_add(struct tally *tally, const struct frame *frame, const struct track *top);

/* After the last frame: complete @scenes. */
void tally_end(struct tally *tally);

void tally_free(struct tally *tally);

#endif
