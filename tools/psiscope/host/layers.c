// SPDX-License-Identifier: GPL-2.0
/* Which disks lie below one of device mapper's or of a software RAID, from sysfs. */
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "host.h"
#include "util/util.h"

/* A cgroup's I/O is counted by whole disks, so a partition stands for the one that it is of. */
static void add_lower(struct disk_tuning *disk, int slaves, const char *name)
{
	char path[NAME_MAX + sizeof("/partition")], number[DEVICE_LEN];
	size_t len = strlen(disk->lower);
	const char *text;

	snprintf(path, sizeof(path), "%s/partition", name);
	if (faccessat(slaves, path, F_OK, 0))
		snprintf(path, sizeof(path), "%s/dev", name);
	else
		snprintf(path, sizeof(path), "%s/../dev", name);
	text = text_file(slaves, path);
	snprintf(number, sizeof(number), "%.*s", (int)strcspn(text, "\n"), text);
	if (*number && !disk_rests_on(disk, number) && len + strlen(number) + 1 < LIMIT_LEN)
		snprintf(disk->lower + len, LIMIT_LEN - len, "%s ", number);
}

bool disk_read_layer(struct disk_tuning *disk)
{
	const struct dirent *entry;
	char path[64];
	DIR *slaves;

	snprintf(path, sizeof(path), "/sys/dev/block/%s/partition", disk->number);
	if (!access(path, F_OK))
		return false;
	snprintf(path, sizeof(path), "/sys/dev/block/%s/dm/uuid", disk->number);
	disk->encrypts = begins(text_file(AT_FDCWD, path), "CRYPT-");
	snprintf(path, sizeof(path), "/sys/dev/block/%s/slaves", disk->number);
	slaves = opendir(path);
	if (!slaves)
		return true;
	while ((entry = readdir(slaves))) {
		if (*entry->d_name != '.')
			add_lower(disk, dirfd(slaves), entry->d_name);
	}
	closedir(slaves);
	return true;
}
