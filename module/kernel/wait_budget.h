/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting, with a deadline, for a kernel that may never answer. */
#ifndef PSISCOPE_WAIT_BUDGET_H
#define PSISCOPE_WAIT_BUDGET_H

#include <linux/mutex.h>
#include <linux/time64.h>

#define PSISCOPE_WAIT_NS	(400ULL * NSEC_PER_MSEC)

/**
 * struct psiscope_wait_budget - the waits of one read; start it zeroed
 * @spent_ns: how long the current wait has lasted; zero it when a wait begins
 * @expired: how many waits have run out. After two there is no more waiting,
 *	or one stuck sequence would cost a wait in each of 5,000 cgroups.
 */
struct psiscope_wait_budget {
	u64 spent_ns;
	u32 expired;
};

/* Sleep a little. Returns false, without sleeping, if the wait has run out. */
bool psiscope_nap(struct psiscope_wait_budget *budget);

/* Returns whether @lock was taken in time. */
bool psiscope_lock(struct mutex *lock, struct psiscope_wait_budget *budget);

#endif
