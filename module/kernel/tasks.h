/* SPDX-License-Identifier: GPL-2.0 */
/* Walking the tasks without keeping the CPU, or any lock, for long. */
#ifndef PSISCOPE_TASKS_H
#define PSISCOPE_TASKS_H

#include "groups.h"

/*
 * Advance *@tid to the next task for which @match, called under RCU, returns true.
 * Returns false if there is none. May sleep.
 */
bool psiscope_find_task(int *tid, bool (*match)(struct task_struct *task, void *arg), void *arg);

/**
 * psiscope_next_task() - step through the tasks that hold a PSI flag; may sleep
 * @task: zeroed at first, and then the previous one
 * @ref: set to the group that it is counted in, for the caller to put
 *
 * Return: false at the end.
 */
bool psiscope_next_task(struct psiscope_task *task, struct psiscope_ref *ref);

/* The same for one task. Returns false if it is gone or holds no flag. Never sleeps. */
bool psiscope_task_by_id(struct psiscope_task *task, struct psiscope_ref *ref, int tid);

#endif
