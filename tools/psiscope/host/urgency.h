/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recorder is most wanted when memory or CPUs are short, and an ordinary process then
 * waits seconds for both. So, as far as it may, it locks its pages, raises its priority,
 * and exempts itself from the OOM killer.
 */
#ifndef PSISCOPE_HOST_URGENCY_H
#define PSISCOPE_HOST_URGENCY_H

#include <sched.h>
#include <sys/resource.h>

#include "core/types.h"

/**
 * struct urgency - what the calling thread had before, and what it has used since
 * @policy: its scheduling policy
 * @param: with that policy's priority
 * @nice: its nice value
 * @memlock: RLIMIT_MEMLOCK
 * @oom_score_adj: its text
 * @realtime: whether SCHED_FIFO has been asked for, and not given up again
 * @used: its time on a CPU, at the latest sample, ns
 * @cost: a moving average of what a sample adds to that, ns
 */
struct urgency {
	int policy;
	struct sched_param param;
	int nice;
	struct rlimit memlock;
	char oom_score_adj[16];
	bool realtime;
	u64 used;
	u64 cost;
};

/* With @maps_guest, the process has a guest's RAM mapped, which must not be locked. */
void urgency_begin(struct urgency *urgency, bool maps_guest);

/* After each sample: be real-time only while samples take less than half of @interval. */
void urgency_review(struct urgency *urgency, u64 interval);

/* Put back all but the locks, as for a command that is about to be run. */
void urgency_end(const struct urgency *urgency);

#endif
