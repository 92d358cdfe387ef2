/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The OOM killer's lines in the kernel's log. Nothing else names its victim, and they
 * outlast a cgroup that is removed a moment after the kill.
 */
#ifndef PSISCOPE_KILL_LOG_H
#define PSISCOPE_KILL_LOG_H

#include <limits.h>

#include "model/evidence.h"

/**
 * struct kill_log - a reader of /dev/kmsg
 * @fd: that file
 * @next: what the lines so far say of the kill that is about to be logged
 * @in_group: whether that is one of the further kills that memory.oom.group asks for
 * @last_pid: the latest victim
 */
struct kill_log {
	int fd;
	struct kill_context {
		enum kill_cause cause;
		u64 limit;
		char path[PATH_MAX];
		char limited[PATH_MAX];
	} next;
	bool in_group;
	u32 last_pid;
};

/* Go to the end of the log. Returns false if it cannot be read. */
bool kill_log_open(struct kill_log *log);
/* Append the kills since the last call, until @deadline by CLOCK_MONOTONIC at the latest. */
void kill_log_read(struct kill_log *log, struct kills *kills, u64 deadline);
void kill_log_close(struct kill_log *log);

#endif
