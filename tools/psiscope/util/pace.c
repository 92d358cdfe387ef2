// SPDX-License-Identifier: GPL-2.0
#include "pace.h"
#include "util.h"

#define HOLE_NS		(3ULL * NSEC_PER_SEC)
/* A timer keeps to its interval within one part in so many. A starved recorder does not. */
#define STEADY_PART	100

bool is_hole(u64 elapsed, u64 interval)
{
	return elapsed > HOLE_NS && elapsed / 2 > interval;
}

void pace_add(struct pace *pace, u64 elapsed)
{
	if (pace->latest)
		pace->pairs++;
	if (pace->latest && abs_diff(elapsed, pace->latest) <= elapsed / STEADY_PART) {
		if (!pace->steady || elapsed < pace->shortest)
			pace->shortest = elapsed;
		pace->steady++;
	}
	pace->latest = elapsed;
}

u64 pace_interval(const struct pace *pace)
{
	return 2 * pace->steady >= pace->pairs ? pace->shortest : 0;
}
