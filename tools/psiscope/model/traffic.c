// SPDX-License-Identifier: GPL-2.0
#include "evidence.h"
#include "util/util.h"

/* More disks than one cgroup uses, so this only bounds the sum of a damaged recording. */
#define DISKS_MAX	1024

struct traffic *traffics_find(const struct traffics *traffics, const char *number)
{
	for_each_of(traffic, traffics->list, traffics->nr) {
		if (!strcmp(traffic->number, number))
			return traffic;
	}
	return NULL;
}

void traffics_add(struct traffics *traffics, const struct traffic *traffic)
{
	struct traffic *sum = traffics_find(traffics, traffic->number);

	if (!sum) {
		if (traffics->nr < DISKS_MAX)
			*APPEND(traffics->list, traffics->nr) = *traffic;
		return;
	}
	for (int rate = 0; rate < NR_IO_RATES; rate++)
		sum->done[rate] += traffic->done[rate];
	for (int direction = 0; direction < NR_DIRECTIONS; direction++)
		sum->held[direction] += traffic->held[direction];
}
