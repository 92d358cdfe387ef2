// SPDX-License-Identifier: GPL-2.0
/* The balloon: locked memory, whose size follows policy.h. */
#include <dirent.h>
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "balloon.h"
#include "file.h"
#include "policy.h"

#define TICK_US		5000
#define MAX_INFLATION	(16 * MIB)	/* in one tick, during which it is blind */
#define RESCUE_TICKS	200		/* for which rescued memory is not taken back */

struct balloon {
	char *memory;
	int64_t size, capacity;
};

static void read_zones(struct zoneinfo *zones)
{
	static char text[16 * MIB];
	struct zoneinfo_error error;

	if (!file_read("/proc", "zoneinfo", text, sizeof(text)))
		err(EXIT_FAILURE, "/proc/zoneinfo");
	if (!zoneinfo_parse(text, getpagesize(), zones, &error))
		errx(EXIT_FAILURE, "/proc/zoneinfo, line %d: %s %s",
		     error.line, error.field, error.problem);
}

static void resize(struct balloon *balloon, int64_t step)
{
	char *end = balloon->memory + balloon->size;

	step = min64(step, balloon->capacity - balloon->size);
	if (step > 0 && mlock(end, step))
		err(EXIT_FAILURE, "cannot lock more memory for the balloon");
	if (step < 0 && (munlock(end + step, -step) || madvise(end + step, -step, MADV_DONTNEED)))
		err(EXIT_FAILURE, "cannot deflate the balloon");
	balloon->size += step;
}

/* The number at @index in a file of /proc/@pid, or 0 if the process has gone. */
static long process_number(int pid, const char *name, int index)
{
	char path[64], text[128], *next = text;
	long value = 0;

	snprintf(path, sizeof(path), "%d/%s", pid, name);
	if (file_read("/proc", path, text, sizeof(text)))
		while (index-- >= 0)
			value = strtol(next, &next, 10);
	return value;
}

/* The process that the OOM killer would choose if there were no balloon. */
static int next_victim(void)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	long worst = 0;
	int victim = 0;

	if (!proc)
		err(EXIT_FAILURE, "/proc");
	while ((entry = readdir(proc))) {
		int pid = atoi(entry->d_name);
		long score = pid && pid != getpid() ? process_number(pid, "oom_score", 0) : 0;

		if (score > worst) {
			worst = score;
			victim = pid;
		}
	}
	closedir(proc);
	return victim;
}

static void rescue(struct balloon *balloon)
{
	int pid = next_victim();
	int64_t resident = (int64_t)process_number(pid, "statm", 1) * getpagesize();
	int importance = process_number(pid, "oom_score_adj", 0);

	resize(balloon, -policy_rescue(balloon->size, resident, importance));
}

static void create(struct balloon *balloon)
{
	const struct sched_param priority = { .sched_priority = 1 };
	struct zoneinfo zones;

	if (geteuid())
		errx(EXIT_FAILURE, "the balloon needs root, to lock memory");
	/* To deflate in time it must wait neither for its own pages nor for a CPU. */
	if (mlockall(MCL_CURRENT | MCL_ONFAULT))
		err(EXIT_FAILURE, "cannot lock the balloon's program in memory");
	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(EXIT_FAILURE, "cannot give the balloon real-time priority");
	/* Should it ever be too late, nothing else is lost. */
	if (!file_write("/proc/self", "oom_score_adj", "1000"))
		err(EXIT_FAILURE, "cannot set oom_score_adj");

	read_zones(&zones);
	balloon->size = 0;
	balloon->capacity = zones.managed;
	if ((uint64_t)zones.managed > SIZE_MAX)
		errx(EXIT_FAILURE, "this machine has more memory than one process can map");
	balloon->memory = mmap(NULL, balloon->capacity, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (balloon->memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map the balloon");
	/* A part of a huge page would not be freed at once. */
	madvise(balloon->memory, balloon->capacity, MADV_NOHUGEPAGE);
}

void balloon_run(const struct load_options *options)
{
	int64_t target = policy_target(options->severity);
	struct balloon balloon;
	int holding = 0;

	create(&balloon);
	for (;; usleep(TICK_US)) {
		struct zoneinfo zones;
		int64_t step;
		bool danger;

		read_zones(&zones);
		step = policy_step(&zones, balloon.size, target);
		danger = policy_in_danger(&zones, balloon.size, target);
		resize(&balloon, min64(step, holding ? 0 : MAX_INFLATION));
		if (step < MIB && policy_cache(&zones, balloon.size) < target + MIB)
			load_ready();
		if (danger) {
			rescue(&balloon);
			holding = RESCUE_TICKS;
		} else if (holding) {
			holding--;
		}
	}
}
