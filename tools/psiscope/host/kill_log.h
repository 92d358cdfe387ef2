/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The OOM killer's lines in the kernel's log. Nothing else names its victim, and they
 * outlast a cgroup that is removed a moment after the kill.
 */
#ifndef PSISCOPE_KILL_LOG_H
#define PSISCOPE_KILL_LOG_H

#include "model/evidence.h"

/* Go to the end of the log. Returns NULL if it cannot be read. */
struct kill_log *kill_log_open(void);
/* Append the kills since the last call, until @deadline by CLOCK_MONOTONIC at the latest. */
void kill_log_read(struct kill_log *log, struct kills *kills, u64 deadline);
void kill_log_close(struct kill_log *log);

#endif
