// SPDX-License-Identifier: GPL-2.0
/* The balloon: locked memory, whose size follows policy.h. */
#include <dirent.h>
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "balloon.h"
#include "file.h"
#include "policy.h"

#define TICK_US		5000
#define MAX_INFLATION	(16 * MIB)	/* in one tick, during which it is blind */
#define RESCUE_TICKS	200		/* for which rescued memory is not taken back */
#define LATE_US		(3 * TICK_US)
#define BRAKE_US	200000		/* at a stretch, since the tick may need this CPU's work */

/* @lock is held for a tick, and @looked is when the latest began. */
struct balloon {
	pthread_mutex_t lock;
	atomic_llong looked;
	char *memory;
	int64_t size, capacity, target;
	int holding;
};

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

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
	int64_t size = balloon->size, least = policy_rescue(size, 0, 0), resident;
	int pid;

	/* The search takes time, and memory. */
	resize(balloon, -least);
	pid = next_victim();
	resident = (int64_t)process_number(pid, "statm", 1) * getpagesize();
	resize(balloon,
	       least - policy_rescue(size, resident, process_number(pid, "oom_score_adj", 0)));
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

static void tick(struct balloon *balloon)
{
	int64_t target = balloon->target, step;
	struct zoneinfo zones;

	read_zones(&zones);
	step = policy_step(&zones, balloon->size, target);
	if (step < MIB && policy_cache(&zones, balloon->size) < target + MIB)
		load_ready();
	if (policy_in_danger(&zones, balloon->size, target)) {
		rescue(balloon);
		balloon->holding = RESCUE_TICKS;
		return;
	}
	resize(balloon, min64(step, balloon->holding ? 0 : MAX_INFLATION));
	balloon->holding -= !!balloon->holding;
}

static bool lock_within(struct balloon *balloon, int64_t us)
{
	int64_t deadline = now_us() + us;

	while (pthread_mutex_trylock(&balloon->lock)) {
		if (now_us() >= deadline)
			return false;
	}
	return true;
}

/*
 * One runs on each CPU, so that no CPU allocates for long unseen. Whichever finds a tick
 * due takes it. If one is stuck in that, the others keep their CPUs from going on without it.
 */
static void *guard(void *arg)
{
	struct balloon *balloon = arg;

	for (;; usleep(TICK_US)) {
		int64_t age = now_us() - balloon->looked;

		if (age < TICK_US || !lock_within(balloon, age < LATE_US ? 0 : BRAKE_US))
			continue;
		balloon->looked = now_us();
		tick(balloon);
		pthread_mutex_unlock(&balloon->lock);
	}
	return NULL;
}

void balloon_run(const struct load_options *options)
{
	static struct balloon balloon = { .lock = PTHREAD_MUTEX_INITIALIZER };
	cpu_set_t allowed, one;
	pthread_t thread;

	balloon.target = policy_target(options->severity);
	create(&balloon);
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(EXIT_FAILURE, "cannot list the CPUs");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		/* A thread has the priority and the CPUs of its maker. */
		if (CPU_ISSET(cpu, &allowed) && !sched_setaffinity(0, sizeof(one), &one) &&
		    pthread_create(&thread, NULL, guard, &balloon))
			errx(EXIT_FAILURE, "cannot start a thread for CPU %d", cpu);
	}
	for (;;)
		pause();
}
