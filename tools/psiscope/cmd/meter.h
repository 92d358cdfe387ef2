/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sample of thousands of cgroups takes long, and a command may end in the middle of one.
 * So a process of its own follows just the budgets' cgroup, from the moment before the
 * command starts to the moment at which it exits.
 */
#ifndef PSISCOPE_METER_H
#define PSISCOPE_METER_H

#include <sys/types.h>

#include "source/source.h"

/* Start it zeroed. @pid is that process, or 0, and @socket leads to it. */
struct meter {
	pid_t pid;
	int socket;
};

/* @ended is by CLOCK_MONOTONIC. @stall is known only if the cgroup lasted, with PSI on. */
struct metered {
	u64 ended;
	bool has_stall;
	u64 stall[PSISCOPE_NR_STALLS];
};

/* Have the first sample taken. Returns 0, or the result of fail(). */
int meter_open(struct meter *meter, struct source *src, u64 cgroup);

/* Name the command, which has not been reaped yet. */
void meter_follow(const struct meter *meter, pid_t command);

/* Once that has exited. The result is zeroed if the meter failed, as it does before Linux 5.3. */
struct metered meter_close(struct meter *meter);

#endif
