// SPDX-License-Identifier: GPL-2.0
/* Print the mean time of a snapshot from an image that is already open, in ns. */
#include <stdio.h>
#include <time.h>

#include "source/open.h"
#include "util/util.h"

#define SNAPSHOTS	20000

static s64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (s64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static int measure(const char *path)
{
	struct source *src = source_open(&path, 1, NULL, false);
	const struct psiscope_snapshot *snap;
	s64 start = now();
	int err = 0;

	if (!src)
		return -1;
	for (int i = 0; !err && i < SNAPSHOTS; i++)
		err = src->ops->snapshot(src, PSISCOPE_ROOT_CGROUP, &snap);
	if (!err)
		printf("%lld\n", (now() - start) / SNAPSHOTS);
	src->ops->close(src);
	return err;
}

int main(int argc, char **argv)
{
	if (argc == 2 ? measure(argv[1]) : fail("usage: later IMAGE")) {
		notice("%s", failure());
		return STATUS_TROUBLE;
	}
	return STATUS_OK;
}
