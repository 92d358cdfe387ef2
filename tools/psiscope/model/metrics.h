/* SPDX-License-Identifier: GPL-2.0 */
/* Each cgroup's stall time so far, by cause and by culprit. Times are in ns. */
#ifndef PSISCOPE_MODEL_METRICS_H
#define PSISCOPE_MODEL_METRICS_H

#include "report.h"

/* The part of a cgroup's stall for @wait that @culprit caused, and when that last reached 5%. */
struct blame_total {
	struct cgroup *culprit;
	enum psiscope_wait wait;
	u64 ns;
	u64 sizeable_at;
};

/**
 * struct cgroup_metrics - of one cgroup, or of all for which there is no room
 * @cgroup: that cgroup, or NULL
 * @causes: its stall, by wait and by cause
 * @blames: the parts of that which others caused
 * @nr_blames: their number
 * @other_blames: and the parts for whose culprits there is no room, by wait
 * @is_listed: whether it has series of its own
 * @has_stalled: whether it has ever stalled for 1% of a frame
 * @sizeable_at: when it last stalled for 5%, by the frames' clock; or 0
 * @seen_at: and when it was last seen to exist
 */
struct cgroup_metrics {
	struct cgroup *cgroup;
	u64 causes[PSISCOPE_NR_WAITS][NR_CAUSES];
	struct blame_total *blames;
	size_t nr_blames;
	u64 other_blames[PSISCOPE_NR_WAITS];
	bool is_listed;
	bool has_stalled;
	u64 sizeable_at;
	u64 seen_at;
};

/**
 * struct metrics - start it zeroed
 * @list: the cgroups that have stalled at all or were blamed, by rising key
 * @nr: their number
 * @others: the sum of those that would be listed if there were room
 * @nr_listed: how many are listed
 * @nr_blames: the number of all their @blames
 * @wall: the time of day of the latest frame
 */
struct metrics {
	struct cgroup_metrics **list;
	size_t nr;
	struct cgroup_metrics others;
	size_t nr_listed;
	size_t nr_blames;
	u64 wall;
};

#endif
