/* SPDX-License-Identifier: GPL-2.0 */
/* The list of tasks in "top". */
#ifndef PSISCOPE_TOP_TASKS_H
#define PSISCOPE_TOP_TASKS_H

#include "top.h"

/* One for each column. */
enum { BY_SHARE, BY_WAIT, BY_TID, BY_COMMAND, BY_SITE, BY_CGROUP, TASK_ORDERS };

/* Draw the stalls within the cgroup on display, from line @y to before @end. */
void draw_tasks(const struct screen *screen, int y, int end);

#endif
