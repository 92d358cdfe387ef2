// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "policy.h"

#define CEILING_MARGIN	(16 * MIB)
#define LEAST_RESCUE	(32 * MIB)

int64_t policy_target(const char *severity)
{
	if (!strcmp(severity, "moderate"))
		return 128 * MIB;
	if (!strcmp(severity, "critical"))
		return 80 * MIB;
	if (!strcmp(severity, "reclaim"))
		return 48 * MIB;
	return 0;
}

int64_t policy_cache(const struct zoneinfo *zones, int64_t balloon)
{
	int64_t locked = max64(zones->unevictable - balloon, 0);

	return max64(zones->file - zones->swapcached - zones->shmem - locked, 0);
}

/* The floor is just under the low watermarks, so that kswapd wakes. */
static int64_t above_floor(const struct zoneinfo *zones)
{
	return zones->free - zones->guarded - (zones->low - MIB);
}

/*
 * kswapd wakes only for an allocation that finds every zone low. One zone's
 * deficit can hide another's spare pages in the sums, and a balloon that rested
 * at the floor would allocate nothing: either way the cache would never shrink.
 */
static int64_t room(const struct zoneinfo *zones)
{
	if (zones->spare)
		return zones->spare + MIB;
	return above_floor(zones) > 0 ? above_floor(zones) : above_floor(zones) - MIB;
}

int64_t policy_step(const struct zoneinfo *zones, int64_t balloon, int64_t target)
{
	int64_t surplus = policy_cache(zones, balloon) - target;
	/* What the cache lacks stays free, or a newcomer would find nothing to take. */
	int64_t ceiling = zones->reserve + CEILING_MARGIN + max64(-surplus, 0);
	int64_t step = max64(min64(room(zones), surplus), zones->free - ceiling);

	return max64(step, -balloon);
}

bool policy_in_danger(const struct zoneinfo *zones, int64_t balloon, int64_t target)
{
	return above_floor(zones) + policy_cache(zones, balloon) < target / 2;
}

int64_t policy_rescue(int64_t balloon, int64_t resident, int oom_score_adj)
{
	int64_t limit = 128 * MIB;

	if (oom_score_adj > 0)
		limit = LEAST_RESCUE;
	else if (oom_score_adj < 0)
		limit = 256 * MIB;
	/* A small process can be filling a tmpfs, or the kernel's own memory. */
	return min64(min64(max64(resident, LEAST_RESCUE), limit), balloon);
}
