/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LOAD_H
#define LOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define MIB			(INT64_C(1) << 20)

static inline int64_t min64(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

#define EXIT_USAGE		2
#define EXIT_UNSUPPORTED	4

/**
 * struct load_options - the command line
 * @seconds: how long the load lasts once it is established
 * @workers: how many processes carry it
 * @cpu: the CPU that they are pinned to, or -1
 * @cgroup: the directory of the cgroup that they join, or NULL
 * @dir: where files are made
 * @high: the value for memory.high in bytes, or 0
 * @size: --size in bytes, or 0
 * @severity: the name of the balloon's severity, or NULL
 * @background: return to the caller once the load is established
 */
struct load_options {
	double seconds;
	int workers;
	int cpu;
	const char *cgroup;
	const char *dir;
	int64_t high;
	int64_t size;
	const char *severity;
	bool background;
};

/**
 * struct load - one kind of load
 * @name: its name on the command line
 * @sized: whether it takes --size, and so needs it
 * @prepare: optional; runs in the supervisor before there are workers
 * @work: runs in each worker, calls load_ready() once, and never returns
 * @control: optional; like @work, in one more process that is neither pinned
 *	nor in the cgroup
 * @confirm: optional; runs in the supervisor once all the workers are ready
 * @restore: optional; undoes @prepare once they are gone
 *
 * Each of them ends its process on failure, with the cause on standard error.
 */
struct load {
	const char *name;
	bool sized;
	void (*prepare)(const struct load_options *options);
	void (*work)(const struct load_options *options);
	void (*control)(const struct load_options *options);
	void (*confirm)(const pid_t *workers, int count);
	void (*restore)(const struct load_options *options);
};

extern const struct load load_cpu, load_io, load_irq, load_memory, load_balloon, load_uring;
extern const struct load load_anon, load_cache, load_fork, load_hog, load_huge;

/**
 * load_supervise() - run a load until its time is up or a signal ends it
 * @load: what to run
 * @options: how
 *
 * Return: the program's exit status.
 */
int load_supervise(const struct load *load, const struct load_options *options);

/**
 * load_ready() - say that this worker's part of the load is established
 *
 * Calls after the first do nothing.
 */
void load_ready(void);

#endif
