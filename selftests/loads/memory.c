// SPDX-License-Identifier: GPL-2.0
/* Memory pressure: a file that is read over and over, and does not fit in the cache. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "balloon.h"
#include "file.h"
#include "load.h"
#include "policy.h"

#define CHUNK_SIZE	(64 << 10)

static int working_set;
static int64_t working_set_size;
static char old_high[32];

static void create_working_set(const char *dir, int64_t size)
{
	working_set = file_create(dir, size);
	working_set_size = size;
	if (fcntl(working_set, F_SETFL, 0))
		err(EXIT_FAILURE, "cannot switch direct I/O off");
	posix_fadvise(working_set, 0, 0, POSIX_FADV_RANDOM);
}

/*
 * The second read makes the pages active. The kernel counts the wait for a page
 * as a memory stall only if it was active before it was evicted.
 */
static void use_chunk(int64_t index)
{
	static char chunk[CHUNK_SIZE];

	for (int i = 0; i < 2; i++)
		if (pread(working_set, chunk, CHUNK_SIZE, index * CHUNK_SIZE) < 0)
			err(EXIT_FAILURE, "cannot read the working set");
}

static void thrash(const struct load_options *options)
{
	int64_t chunks = working_set_size / CHUNK_SIZE;

	for (int64_t i = 0; i < chunks; i++)
		use_chunk(i);
	load_ready();
	srandom(getpid());
	for (;;)
		use_chunk(random() % chunks);
}

static void prepare_cache(const struct load_options *options)
{
	create_working_set(options->dir, options->size);
}

const struct load load_cache = {
	.name = "cache",
	.sized = true,
	.prepare = prepare_cache,
	.work = thrash,
};

static void set_high(const struct load_options *options)
{
	char high[32];

	if (!file_read(options->cgroup, "memory.high", old_high, sizeof(old_high)))
		err(EXIT_FAILURE, "%s/memory.high%s", options->cgroup, errno != ENOENT ? "" :
		    " (is +memory in the parent's cgroup.subtree_control?)");
	create_working_set(options->dir, 2 * options->high);
	snprintf(high, sizeof(high), "%" PRId64, options->high);
	if (!file_write(options->cgroup, "memory.high", high))
		err(EXIT_FAILURE, "cannot set %s/memory.high", options->cgroup);
}

static void restore_high(const struct load_options *options)
{
	if (!file_write(options->cgroup, "memory.high", old_high))
		err(EXIT_FAILURE, "cannot restore %s/memory.high", options->cgroup);
}

const struct load load_memory = {
	.name = "memory",
	.prepare = set_high,
	.work = thrash,
	.restore = restore_high,
};

static void prepare_balloon(const struct load_options *options)
{
	if (!policy_target(options->severity))
		errx(EXIT_USAGE, "no severity is named '%s'; choose moderate, critical or reclaim",
		     options->severity);
	create_working_set(options->dir, POLICY_WORKING_SET);
}

const struct load load_balloon = {
	.name = "memory",
	.prepare = prepare_balloon,
	.work = thrash,
	.control = balloon_run,
};
