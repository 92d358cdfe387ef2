/* SPDX-License-Identifier: GPL-2.0 */
/* The directories of a mounted cgroup v2 hierarchy. */
#ifndef PSISCOPE_CGROUP_TREE_H
#define PSISCOPE_CGROUP_TREE_H

#include "core/records.h"

/**
 * struct cgroup_tree - a walk over the directories, parents first
 * @mount: where it starts. Paths are relative to this, and its own is "/".
 * @parent: the id to give as its parent's
 * @visit: takes each cgroup and its directory, which last for the call. A
 *	result other than 0 ends the walk, and becomes its result.
 * @arg: its argument
 * @closed: counts the directories that could not be entered or listed
 */
struct cgroup_tree {
	const char *mount;
	u64 parent;
	int (*visit)(const struct psiscope_group *group, int dir, void *arg);
	void *arg;
	u32 closed;
};

/* A cgroup that is removed meanwhile is passed over. */
int cgroup_tree_walk(struct cgroup_tree *tree);

#endif
