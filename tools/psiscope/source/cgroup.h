/* SPDX-License-Identifier: GPL-2.0 */
/* From the argument of --cgroup to a cgroup. */
#ifndef PSISCOPE_CGROUP_H
#define PSISCOPE_CGROUP_H

#include <limits.h>

#include "source.h"

/**
 * cgroup_find() - look a cgroup up in a source
 * @src: the source
 * @name: an id, a path or what cgroup_match.h takes; or NULL for the source's first group
 * @group: set to the cgroup; the caller frees its path
 *
 * Return: 0, or the result of fail().
 */
int cgroup_find(struct source *src, const char *name, struct psiscope_group *group);

/* The same by a walk over all groups, which any source can do. */
int cgroup_search(struct source *src, const char *name, struct psiscope_group *group);

/**
 * cgroup_stat() - look a cgroup up in this machine's file system
 * @name: an id or a path
 * @id: set to its id, or to 0 if the v2 hierarchy is not mounted
 *
 * Return: 0, or the result of fail().
 */
int cgroup_stat(const char *name, u64 *id);

/* Open the directory of @group below @top. Returns -1 if it has none, or another has its path. */
int open_cgroup(int top, const struct psiscope_group *group);

/* Whether a file system of this type is mounted, and if so where. */
bool find_mount(const char *type, char dir[PATH_MAX]);

#endif
