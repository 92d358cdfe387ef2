/* SPDX-License-Identifier: GPL-2.0 */
/* What the soak's actors share. */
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
 * @can_account: and the hooks for stalls
 * @epoch: odd during a reload
 * @cgroup_id: a cgroup that is about to be removed, or has just been
 */
struct soak {
	const char *module;
	bool can_watch;
	bool can_account;
	atomic_uint epoch;
	atomic_uint cgroup_id;
};

extern struct soak *soak;

/**
 * soak_await() - wait until no reload is under way
 *
 * Return: the epoch. An error is excused if that has changed since.
 */
unsigned int soak_await(void);

/**
 * soak_fail_nth() - make one of this thread's next allocations fail
 * @nth: which, from 1; or 0 for none
 *
 * Return: how far off the failure that was asked for before still was, which is
 * 0 if it has happened.
 */
int soak_fail_nth(int nth);

/** soak_nap() - sleep for a random time */
void soak_nap(int max_ms);

#endif
