// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/minmax.h>
#include <linux/timekeeping.h>

#include "wait_budget.h"

#define MAX_EXPIRED	2
#define NAP_MIN_US	20
#define NAP_MAX_US	5000
/* If the whole machine is paused, that is not time for which we waited. */
#define NAP_COUNTS_NS	(50ULL * NSEC_PER_MSEC)

bool psiscope_nap(struct psiscope_wait_budget *budget)
{
	u64 start = ktime_get_ns();
	unsigned long us;

	if (budget->expired >= MAX_EXPIRED || budget->spent_ns >= PSISCOPE_WAIT_NS) {
		budget->expired++;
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

bool psiscope_lock(struct mutex *lock, struct psiscope_wait_budget *budget)
{
	budget->spent_ns = 0;
	while (!mutex_trylock(lock)) {
		if (!psiscope_nap(budget))
			return false;
	}
	return true;
}
