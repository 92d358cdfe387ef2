/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that hold a PSI flag. */
#ifndef PSISCOPE_TASKS_H
#define PSISCOPE_TASKS_H

#include "groups.h"

/**
 * psiscope_next_task() - step through them by rising id; may sleep
 * @task: zeroed at first, and then the previous one
 * @ref: set to the group that it is counted in, for the caller to put
 *
 * Return: false at the end.
 */
bool psiscope_next_task(struct psiscope_task *task, struct psiscope_ref *ref);

#endif
