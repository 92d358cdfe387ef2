// SPDX-License-Identifier: GPL-2.0
/* Many cgroups: all of them at once, and one among them. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "bench.h"

#define GROUP		"/sys/fs/cgroup/bench%d"
#define RECORD_STRIDE	(16 * MIB)
#define PATH_SIZE	64

static const char *const resources[] = { "cpu", "io", "memory" };
static int groups;

static void read_each_group(const struct subject *subject)
{
	char path[PATH_SIZE];

	for (int group = 0; group < groups; group++) {
		for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
			snprintf(path, sizeof(path), GROUP "/%s.pressure", group, resources[i]);
			reads_path(path);
		}
	}
}

/* Return the id of the last. */
static ino_t make_groups(void)
{
	char path[PATH_SIZE];
	struct stat status;

	for (int group = 0; group < groups; group++) {
		snprintf(path, sizeof(path), GROUP, group);
		if (mkdir(path, 0755) && errno != EEXIST)
			err(EXIT_FAILURE, "cannot make %s", path);
	}
	if (stat(path, &status))
		err(EXIT_FAILURE, "%s", path);
	return status.st_ino;
}

void bench_cgroups(int count)
{
	const struct subject sweeps[] = {
		{ .name = "pressure files", .run = read_each_group },
		{ .name = "cgroups", .run = reads_fresh, .paths = { PSISCOPE "cgroups" } },
	};
	struct subject one[] = {
		{ .name = "pressure files" },
		{ .name = "cgroup", .paths = { PSISCOPE "cgroup" } },
	};
	char paths[ARRAY_SIZE(resources)][PATH_SIZE];

	groups = count;
	one[1].offset = make_groups() * RECORD_STRIDE;
	printf("All of %d cgroups, by open, read and close\n", count);
	trial_compare(sweeps, ARRAY_SIZE(sweeps), 5);

	for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
		snprintf(paths[i], PATH_SIZE, GROUP "/%s.pressure", count - 1, resources[i]);
		one[0].paths[i] = paths[i];
	}
	reads_open(&one[0]);
	reads_open(&one[1]);
	printf("\nThe last of %d cgroups, by pread\n", count);
	trial_compare(one, ARRAY_SIZE(one), 201);
}
