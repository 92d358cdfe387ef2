/* SPDX-License-Identifier: GPL-2.0 */
/* The live groups: psi_system, and one for each cgroup. */
#ifndef PSISCOPE_GROUPS_H
#define PSISCOPE_GROUPS_H

#include "../core/records.h"
#include "compat.h"

/**
 * struct psiscope_ref - a group that cannot be freed, nor can its ancestors
 * @group: the group, or NULL if nothing is held
 * @cgroup: its cgroup, which is what is held; NULL if cgroups have no groups
 * @id: the cgroup's id
 */
struct psiscope_ref {
	struct psi_group *group;
	struct cgroup *cgroup;
	u64 id;
};

/**
 * psiscope_next_group() - step through all groups, parents first
 * @ref: zeroed at first. Put it if you stop before the end.
 *
 * Return: false at the end, where @ref holds nothing.
 */
bool psiscope_next_group(struct psiscope_ref *ref);

/*
 * The same for @top, or the root if that is NULL, and the cgroups below it. This
 * includes those that were removed, in which a task may still be exiting.
 */
bool psiscope_next_descendant(struct psiscope_ref *ref, struct cgroup *top);

/**
 * psiscope_ref_by_id() - hold one cgroup's group, without a search
 * @ref: set to it
 * @id: the cgroup's id
 *
 * Return: false if the caller's cgroup namespace has no such cgroup.
 */
bool psiscope_ref_by_id(struct psiscope_ref *ref, u64 id);

/**
 * psiscope_ref_by_task() - hold the group that a task is counted in, under RCU
 * @ref: set to it
 * @task: the task
 *
 * Return: false if the task has just left a cgroup that is now gone.
 */
bool psiscope_ref_by_task(struct psiscope_ref *ref, struct task_struct *task);

/* Hold the same group once more; let go of one, if @ref holds any. */
struct psiscope_ref psiscope_ref_get(const struct psiscope_ref *ref);
void psiscope_ref_put(struct psiscope_ref *ref);

/**
 * psiscope_ref_describe() - name a group, as the caller's namespace sees it
 * @ref: the group, whose @cgroup is not NULL
 * @record: set to its description
 * @path: PATH_MAX bytes, for @record to point to
 */
void psiscope_ref_describe(const struct psiscope_ref *ref,
			   struct psiscope_group *record, char *path);

#endif
