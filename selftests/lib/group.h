/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups, the tasks that stall in them, and the kernel's own files about them. */
#ifndef SELFTESTS_GROUP_H
#define SELFTESTS_GROUP_H

#include <sys/types.h>

#include "case.h"

/**
 * struct group - a cgroup, or the whole system
 * @id: the inode number of @dir
 * @dir: NULL for the system
 */
struct group {
	s64 id;
	char *dir;
};

extern const struct group *const whole_system;

/**
 * new_group() - make a cgroup, which is removed when the case ends
 * @parent: NULL for the top of the case's tree, /psiscope-test
 * @name: unused for the top
 */
struct group *new_group(const struct group *parent, const char *name);

/** controlled_group() - the top of the case's tree, with a controller */
struct group *controlled_group(const char *controller);

char *group_file(const struct group *group, const char *name);
void set_group(const struct group *group, const char *name, const char *text);
void enter(const struct group *group);

/** pressure_file() - the kernel's file for "io", "memory", "cpu" or "irq" */
char *pressure_file(const struct group *group, const char *resource);

/** aggregate() - make the kernel aggregate once, by reading a pressure file */
void aggregate(const struct group *group);

/** defer_worker() - from now on, only aggregate() aggregates the group's averages */
void defer_worker(const struct group *group);

/** arm() - a trigger on CPU pressure, served by the "poll" or the "avgs" aggregator */
int arm(const struct group *group, const char *aggregator, const char *trigger);

/** usable_cpus() - 2 if CPUs 0 and 1 can both be used, else 1 */
int usable_cpus(void);
void pin(int cpu);
void set_name(const char *comm);

/** spin() - start a task that spins on @cpu; returns once it does */
pid_t spin(const struct group *group, int cpu);

/** contend() - start two of them, which makes cpu_some active for good */
void contend(const struct group *group, int cpu);

/** start() - run a command line in a group */
pid_t start(const struct group *group, const char *command);

/** start_load() - establish a load of psiscope-load in a cgroup; returns its first worker */
pid_t start_load(const struct group *group, const char *arguments);

/** scratch_dir() - a new directory on a disk, removed when the case ends */
char *scratch_dir(void);

void stop(pid_t pid);

/** expect_children() - wait for @count children, which must all succeed */
void expect_children(int count);

#endif
