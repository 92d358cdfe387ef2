// SPDX-License-Identifier: GPL-2.0
#include "tuning.h"
#include "util/util.h"

const char *const controller_names[NR_CONTROLLERS + 1] = {
	[CONTROLLER_CPU]	= "cpu",
	[CONTROLLER_CPUSET]	= "cpuset",
	[CONTROLLER_MEMORY]	= "memory",
	[CONTROLLER_IO]		= "io",
	[CONTROLLER_PIDS]	= "pids",
};

struct disk_tuning *tuning_disk(const struct tuning *tuning, const char *number)
{
	for_each_of(disk, tuning->disks, tuning->nr_disks) {
		if (!strcmp(disk->number, number))
			return disk;
	}
	return NULL;
}

bool disk_rests_on(const struct disk_tuning *disk, const char *number)
{
	return has_word(disk->lower, number);
}

void tuning_copy(struct tuning *to, const struct tuning *from)
{
	free(to->disks);
	*to = *from;
	to->disks = NULL;
	to->nr_disks = 0;
	for_each_of(disk, from->disks, from->nr_disks)
		*APPEND(to->disks, to->nr_disks) = *disk;
}
