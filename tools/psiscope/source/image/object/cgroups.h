/* SPDX-License-Identifier: GPL-2.0 */
/* The v2 hierarchy, in which a running guest adds and removes as it likes. */
#ifndef PSISCOPE_IMAGE_CGROUPS_H
#define PSISCOPE_IMAGE_CGROUPS_H

#include "core/records.h"
#include "source/image/kernel/kernel.h"

/**
 * struct cgroup - a cgroup that has a psi_group
 * @address: of the kernel's struct cgroup, or 0 for the root
 * @group: the address of its psi_group
 * @id: its id
 */
struct cgroup {
	u64 address;
	u64 group;
	u64 id;
};

/* A result other than 0 ends the walk, and becomes its result. */
typedef int cgroup_fn(const struct cgroup *cgroup, const struct psiscope_group *name, void *arg);

struct cgroup cgroup_root(const struct kernel *k);

/* Visit the root, and each cgroup after its parent. */
int cgroups_walk(struct kernel *k, cgroup_fn *fn, void *arg);

/**
 * cgroup_of_task() - find the cgroup whose group counts a task first
 * @k: the kernel, with SCHEMA_CGROUPS loaded if it has cgroups
 * @task: the address of the task
 * @cgroup: set to the cgroup
 *
 * Return: 0, or the result of fail().
 */
int cgroup_of_task(struct kernel *k, u64 task, struct cgroup *cgroup);

/* Whether @cgroup has been removed, so that what was read of it means nothing. */
bool cgroup_gone(struct kernel *k, const struct cgroup *cgroup);

/**
 * cgroup_captured() - judge the capture of a cgroup's group
 * @k: the kernel
 * @cgroup: the cgroup
 * @result: what the capture returned
 *
 * Return: 1 if it stands, 0 if the cgroup is gone, or the result of fail().
 */
int cgroup_captured(struct kernel *k, const struct cgroup *cgroup, int result);

#endif
