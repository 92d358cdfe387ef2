/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each actor of the soak is a process that takes one kind of step over and over.
 * A step returns whether it counts, which it does not if a reload got in its
 * way. It ends its process on failure, with the cause on standard error.
 */
#ifndef SOAK_H
#define SOAK_H

#include <stdatomic.h>

#include "load.h"

#define PSISCOPE	"/sys/kernel/debug/psiscope"
#define PARAMETERS	"/sys/module/psiscope/parameters"
#define CGROUP		"/sys/fs/cgroup/soak"
#define CPU1		"/sys/devices/system/cpu/cpu1"
#define FAIL_NTH	"/proc/self/fail-nth"

/**
 * struct soak - what the actors share
 * @module: the path of psiscope.ko
 * @can_watch: whether this kernel lets the watcher attach
 * @epoch: odd during a reload
 * @cgroup_id: a cgroup that is about to be removed, or has just been
 */
struct soak {
	const char *module;
	bool can_watch;
	atomic_uint epoch;
	atomic_uint cgroup_id;
};

extern struct soak *soak;

/* churn.c */
bool churn_cgroup(void);
bool churn_poll_trigger(void);
bool churn_avgs_trigger(void);
bool churn_cpu(void);

/* module.c */
bool module_reload(void);
bool module_watch(void);

/* readers.c */
bool readers_all(void);
bool readers_check(void);
bool readers_killed(void);
bool readers_starved(void);

/**
 * module_await() - wait until no reload is under way
 *
 * Return: the epoch. An error is excused if that has changed since.
 */
unsigned int module_await(void);

/**
 * readers_list() - find the module's files, before the first reload
 */
void readers_list(void);

/**
 * readers_events() - fail if the watcher has seen an underflow since the last load
 */
void readers_events(void);

/**
 * soak_fail_nth() - make one of this thread's next allocations fail
 * @nth: which, from 1; or 0 for none
 *
 * Return: how far off the failure that was asked for before still was, which is
 * 0 if it has happened.
 */
int soak_fail_nth(int nth);

/**
 * soak_nap() - sleep for a random time
 * @max_ms: the longest
 */
void soak_nap(int max_ms);

#endif
