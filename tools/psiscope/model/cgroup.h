/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's id of a cgroup holds for one life of it, in one boot. People mean a path,
 * whichever cgroup has it. So frames and summaries share one table of paths, which only
 * the main thread uses.
 */
#ifndef PSISCOPE_MODEL_CGROUP_H
#define PSISCOPE_MODEL_CGROUP_H

#include "core/types.h"

/**
 * struct cgroup - all the cgroups that have had one path
 * @path: the path
 * @system: whether it is the root. In a container, the top of the mount is "/" too.
 * @container: the name of the container whose cgroup it is, or NULL
 * @pod: and of the pod, or NULL
 * @parent: the cgroup above it, or NULL
 * @key: a number that is its own, and above its parent's
 * @users: how many hold it; it leaves the table with the last
 */
struct cgroup {
	char *path;
	bool system;
	char *container;
	char *pod;
	struct cgroup *parent;
	u64 key;
	size_t users;
};

/* Find or make the entry, and hold it. */
struct cgroup *cgroup_get(const char *path, bool system, struct cgroup *parent);
struct cgroup *cgroup_hold(struct cgroup *cgroup);
/* As cgroup_get(), for a @path within @above; with entries for the cgroups between the two. */
struct cgroup *cgroup_below(struct cgroup *above, const char *path);
/* Give it copies of the names that are neither NULL nor empty. */
void cgroup_label(struct cgroup *cgroup, const char *container, const char *pod);
/* @cgroup may be NULL. */
void cgroup_put(struct cgroup *cgroup);

/*
 * Where @cgroup is, or belongs, in a @list by rising key. That is of @nr pointers, each to
 * a struct that begins with its pointer to a cgroup.
 */
size_t cgroup_place(const void *list, size_t nr, const struct cgroup *cgroup);

/* Whether @path is @top or lies below it. */
bool path_within(const char *path, const char *top);

/* Whether @cgroup is @ancestor or lies below it. */
static inline bool cgroup_within(const struct cgroup *cgroup, const struct cgroup *ancestor)
{
	while (cgroup && cgroup->key > ancestor->key)
		cgroup = cgroup->parent;
	return cgroup == ancestor;
}

#endif
