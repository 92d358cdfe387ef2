/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting, with a deadline, for a kernel that may never answer. */
#ifndef PSISCOPE_WAIT_BUDGET_H
#define PSISCOPE_WAIT_BUDGET_H

#include "compat.h"

/**
 * struct psiscope_wait_budget - the waits of one read; start it zeroed
 * @spent_ns: how long the current wait has lasted
 * @expired: how many waits have run out. After two there is no more waiting,
 *	or one stuck sequence would cost a wait in each of 5,000 cgroups.
 * @doubtful: set when a wait runs out without proving anything stuck
 */
struct psiscope_wait_budget {
	u64 spent_ns;
	u32 expired;
	bool doubtful;
};

/**
 * psiscope_nap() - sleep a little, as part of a wait
 * @budget: its @spent_ns must have been zeroed when the wait began
 *
 * Return: false, without sleeping, if the wait has run out.
 */
bool psiscope_nap(struct psiscope_wait_budget *budget);

/**
 * psiscope_lock_of() - the mutex that guards an aggregator's rows
 * @group: the group
 * @aggregator: PSI_AVGS or PSI_POLL
 *
 * Return: the mutex.
 */
static inline struct mutex *psiscope_lock_of(struct psi_group *group, int aggregator)
{
	return aggregator == PSI_AVGS ? &group->avgs_lock :
					&group->rtpoll_trigger_lock;
}

/**
 * psiscope_lock() - take aggregators' locks, or give up
 * @group: the group
 * @wanted: a bit per aggregator
 * @budget: the read's waits
 *
 * Return: those of @wanted that are now held.
 */
unsigned int psiscope_lock(struct psi_group *group, unsigned int wanted,
			   struct psiscope_wait_budget *budget);

/**
 * psiscope_unlock() - release aggregators' locks
 * @group: the group
 * @held: what psiscope_lock() returned
 */
void psiscope_unlock(struct psi_group *group, unsigned int held);

#endif
