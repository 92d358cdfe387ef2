// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/minmax.h>
#include <linux/timekeeping.h>

#include "wait_budget.h"

/* A stuck sequence and the lock of the aggregator on it: under a second. */
#define WAIT_NS		(400ULL * NSEC_PER_MSEC)
#define MAX_EXPIRED	2
#define NAP_MIN_US	20
#define NAP_MAX_US	5000
/* If the whole machine is paused, that is not time for which we waited. */
#define NAP_COUNTS_NS	(50ULL * NSEC_PER_MSEC)

bool psiscope_nap(struct psiscope_wait_budget *budget)
{
	bool exhausted = budget->expired >= MAX_EXPIRED;
	u64 start = ktime_get_ns();
	unsigned long us;

	if (exhausted || budget->spent_ns >= WAIT_NS) {
		budget->expired++;
		budget->doubtful |= exhausted;
		return false;
	}

	/* Back off: a wait that has lasted is unlikely to end at once. */
	us = clamp_t(u64, div_u64(budget->spent_ns, 4 * NSEC_PER_USEC),
		     NAP_MIN_US, NAP_MAX_US);
	usleep_range(us, 2 * us);
	/* At least what was asked for, so that a dead clock cannot hang us. */
	budget->spent_ns += clamp_t(u64, ktime_get_ns() - start,
				    us * NSEC_PER_USEC, NAP_COUNTS_NS);
	return true;
}

void psiscope_unlock(struct psi_group *group, unsigned int held)
{
	int a;

	for (a = NR_PSI_AGGREGATORS - 1; a >= 0; a--) {
		if (held & BIT(a))
			mutex_unlock(psiscope_lock_of(group, a));
	}
}

static unsigned int try_locks(struct psi_group *group, unsigned int wanted)
{
	unsigned int held = 0;
	int a;

	for (a = 0; a < NR_PSI_AGGREGATORS; a++) {
		if (wanted & BIT(a) && mutex_trylock(psiscope_lock_of(group, a)))
			held |= BIT(a);
	}
	return held;
}

/* The locks that have changed hands, or whose holder only lacks a CPU. */
static unsigned int moving_locks(struct psi_group *group,
				 struct task_struct *first[NR_PSI_AGGREGATORS])
{
	unsigned int moving = 0;
	int a;

	for (a = 0; a < NR_PSI_AGGREGATORS; a++) {
		struct task_struct *owner = psiscope_mutex_owner(psiscope_lock_of(group, a));

		if (!first[a])
			first[a] = owner;
		if (!owner || owner != first[a] ||
		    (owner != current && psiscope_task_preempted(owner)))
			moving |= BIT(a);
	}
	return moving;
}

unsigned int psiscope_lock(struct psi_group *group, unsigned int wanted,
			   struct psiscope_wait_budget *budget)
{
	struct task_struct *first[NR_PSI_AGGREGATORS] = {};
	unsigned int held, moving = 0;

	budget->spent_ns = 0;
	do {
		held = try_locks(group, wanted);
		if (held == wanted)
			return held;
		/* Never keep one aggregator waiting because of the other. */
		psiscope_unlock(group, held);
		moving |= moving_locks(group, first);
	} while (psiscope_nap(budget));

	held = try_locks(group, wanted);
	if (wanted & ~held & moving)
		budget->doubtful = true;
	return held;
}
