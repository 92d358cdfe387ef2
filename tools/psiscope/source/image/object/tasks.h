/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that hold a PSI flag. */
#ifndef PSISCOPE_IMAGE_TASKS_H
#define PSISCOPE_IMAGE_TASKS_H

#include "cgroups.h"

/**
 * struct holder - one of them
 * @task: its record
 * @address: of its task_struct
 * @group: the address of the psi_group that counts it first
 */
struct holder {
	struct psiscope_task task;
	u64 address;
	u64 group;
};

/**
 * struct holders - all of them; start it zeroed
 * @holder: an array, for the caller to free
 * @count: its length
 * @blurred: whether some task moved or left while it was being read
 */
struct holders {
	struct holder *holder;
	size_t count;
	bool blurred;
};

/* Each returns 0, or the result of fail(). The first must precede tasks_add(). */
int tasks_prepare(struct kernel *k);

/* Add one task, if it holds a flag. */
int tasks_add(struct kernel *k, u64 task, struct holders *holders);

/* Give @fn the address of each task on the lists. *@blurred is set if some could not be read. */
typedef int task_fn(struct kernel *k, u64 task, void *arg);
int tasks_walk(struct kernel *k, task_fn *fn, void *arg, bool *blurred);

/* Add all that are on the task lists, which an exiting task leaves before it last runs. */
int tasks_read(struct kernel *k, struct holders *holders);

#endif
