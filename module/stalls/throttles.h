/* SPDX-License-Identifier: GPL-2.0 */
/* When cpu.max held tasks back. Call all but the first two with interrupts off. */
#ifndef PSISCOPE_THROTTLES_H
#define PSISCOPE_THROTTLES_H

#include "../kernel/compat.h"

/* A stretch of time, by cpu_clock(). */
struct psiscope_span {
	u64 from;
	u64 until;
};

/* Returns 0 or -ENOMEM. Stopping is harmless after a failure. */
int psiscope_throttles_start(void);
void psiscope_throttles_stop(void);

/* The scheduler has just throttled a cfs_rq, or let it go. */
void psiscope_throttle_begins(const void *queue, u64 now);
void psiscope_throttle_ends(const void *queue, u64 now);

/* When the latest throttle of any queue ended. */
extern atomic64_t psiscope_unthrottled;

/* A task that has got the CPU was let go since its wait began, if it was held at all. */
static inline bool psiscope_maybe_throttled(const struct task_struct *task, struct psiscope_span wait)
{
	return !(READ_ONCE(task->psi_flags) & TSK_ONCPU) ||
	       (u64)atomic64_read(&psiscope_unthrottled) > wait.from;
}

/**
 * psiscope_last_throttle() - the last time within @wait that a task was throttled
 * @task: a runnable task, which has been on its present CPU throughout
 * @wait: the time to search
 *
 * Time that is too long ago to tell counts as throttled, so that nobody is blamed for it.
 *
 * Return: a part of @wait; an empty one at its beginning if there is none.
 */
struct psiscope_span psiscope_last_throttle(const struct task_struct *task,
					    struct psiscope_span wait);

#endif
