/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lines in the kernel's log on OOM kills and on refused forks. Nothing else names a kill's
 * victim, and they outlast a cgroup that is removed a moment later.
 */
#ifndef PSISCOPE_KERNEL_LOG_H
#define PSISCOPE_KERNEL_LOG_H

#include "model/evidence.h"

/* Go to the end of the log. Returns NULL if it cannot be read. */
struct kernel_log *kernel_log_open(void);
/*
 * Append to @logged what is new since the last call, and is of cgroups within the path @top.
 * It stops at @deadline, by CLOCK_MONOTONIC.
 */
void kernel_log_read(struct kernel_log *log, struct logged *logged, const char *top, u64 deadline);
void kernel_log_close(struct kernel_log *log);

#endif
