/* SPDX-License-Identifier: GPL-2.0 */
/* The exiting tasks that have left the pid table, and that PSI still counts. */
#ifndef PSISCOPE_HIDDEN_TASKS_H
#define PSISCOPE_HIDDEN_TASKS_H

#include "groups.h"
#include "task_counts.h"

/**
 * psiscope_hidden_tasks() - how many runnable tasks a recount can have missed; may sleep
 * @ref: the group, whose running count on @cpu exceeds the tasks found
 * @cpu: the CPU, on which no task may have changed state since @counts was begun
 * @counts: the tasks that were found
 *
 * Return: an upper bound, or U32_MAX if there is none.
 */
u32 psiscope_hidden_tasks(const struct psiscope_ref *ref, u32 cpu,
			  struct psiscope_task_counts *counts);

#endif
