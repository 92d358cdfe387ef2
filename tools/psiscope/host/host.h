/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The evidence that this machine's /proc and cgroup files hold. None of it is
 * PSI's, so reading it disturbs no aggregator. What cannot be read is left out.
 */
#ifndef PSISCOPE_HOST_H
#define PSISCOPE_HOST_H

#include <limits.h>

#include "analysis/cgroup_table.h"
#include "usage.h"

/**
 * struct host - a window over those files
 * @top: the directory of the v2 hierarchy, or -1
 * @top_path: its path as /proc would give it, or "" for "/"
 * @cgroups: how many there are below it
 * @before: the first reading of each cgroup and thread
 * @began: when the first of them was taken
 */
struct host {
	int top;
	char *top_path;
	u64 cgroups;
	struct evidence before;
	u64 began;
};

void host_open(struct host *host);
void host_close(struct host *host);

/* Whether every cpu.max of the machine is in view. */
bool host_sees_limits(const struct host *host);

/* The directory of @group, or -1; and a reading of its files, if it has one. */
int host_open_cgroup(const struct host *host, const struct psiscope_group *group);
bool host_read_usage(const struct host *host, const struct psiscope_group *group,
		     struct usage *usage);

/* Fill in the cgroup of @thread. */
void host_place(const struct host *host, struct thread *thread);

/* Set @name to what --cgroup takes for that of process @pid. Returns 0, or the result of fail(). */
int host_name_cgroup(u32 pid, char name[PATH_MAX]);

/* The path of this process's cgroup from @top, or NULL. It lasts until the next text_file(). */
const char *host_own_cgroup(const struct host *host);

/* Takes a cgroup, whose path lasts for the call. Its ancestors have come before it. */
typedef void host_group_fn(const struct psiscope_group *group, void *arg);

/*
 * Take the first reading of the threads, within @time ns unless that is 0. @fn, if
 * any, gets the cgroups of those that are runnable, blocked or large.
 */
void host_begin_threads(struct host *host, u64 time, host_group_fn *fn, void *arg);

/* Give @fn the cgroup at @path. */
void host_lineage(const struct host *host, const char *path, host_group_fn *fn, void *arg);

/* Take the first reading of the machine, and of each cgroup in @table that has had none. */
void host_begin_usage(struct host *host, const struct cgroup_table *table);

/**
 * host_end() - take the last readings
 * @host: the window
 * @table: the cgroups
 * @all: whether any of them that has had no first reading is new, and so began at zero
 * @evidence: gets the changes; its stalls, if any, tell which threads matter
 */
void host_end(struct host *host, const struct cgroup_table *table, bool all,
	      struct evidence *evidence);

#endif
