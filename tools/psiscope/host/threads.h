/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks, from /proc. As with a usage, a reading has running totals: see thread_subtract(). */
#ifndef PSISCOPE_HOST_THREADS_H
#define PSISCOPE_HOST_THREADS_H

#include "analysis/evidence.h"

/* Append every thread that can be seen to those in @evidence, with no cgroup, until @deadline. */
void read_threads(struct evidence *evidence, u64 deadline);

/* The same for the processes that have memory, with nothing but its size. */
void read_processes(struct evidence *evidence, u64 deadline);

/* Fill a zeroed @thread. Returns false if it has gone. */
bool read_thread(struct thread *thread, u32 tgid, u32 tid);

/* The path of its v2 cgroup, or NULL. It lasts until the next text_file(). */
const char *thread_cgroup(const struct thread *thread);

/* Whether the tids in /proc are the kernel's own, as the module and kcore give them. */
bool threads_are_global(void);

#endif
