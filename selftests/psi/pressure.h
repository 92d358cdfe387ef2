/* SPDX-License-Identifier: GPL-2.0 */
/* Reading pressure. @dir is a cgroup or SYSTEM; @resource is "cpu", "io", "memory" or "irq". */
#ifndef PSI_PRESSURE_H
#define PSI_PRESSURE_H

#include <stdbool.h>

#define SYSTEM		"/proc/pressure"

/*
 * A read drops what a group gathered since the last one if that is less than a
 * jiffy, so reads are kept several of the longest jiffies apart.
 */
#define READ_GAP_MS	50

struct pressure {
	long long some, full;
};

/* The name of the resource's file, in a buffer that the next call reuses. */
const char *pressure_file(const char *dir, const char *resource);

/* The totals, in microseconds. */
struct pressure totals(const char *dir, const char *resource);

/*
 * The growth of the totals over a fifth of a second, in percent. A slow reader
 * can only raise the result, so it suits lower bounds and exact zeros.
 */
struct pressure percent(const char *dir, const char *resource);

/* Repeat @step until the "full" total grows. False if it never does. */
bool stalls(const char *dir, const char *resource, void (*step)(void));

/* Whether the totals come to a standstill. */
bool subsides(const char *dir, const char *resource);

/* The same for every resource in each of the sandbox's cgroups. */
bool all_subsides(void);

/* Open the kernel's log at its start, or at its end for what is yet to come. */
int open_kernel_log(bool from_start);

/* Print, and count, what PSI says there about its own task counts. */
int complaints(int log);

#endif
