/* SPDX-License-Identifier: GPL-2.0 */
/* The task view of "top". */
#ifndef PSISCOPE_TOP_TASKS_H
#define PSISCOPE_TOP_TASKS_H

#include "analysis/cgroup_table.h"
#include "analysis/stalls.h"

/* Draw the longest @stalls within @cgroup, from line @y to before @end. */
void draw_tasks(const struct stalls *stalls, const struct cgroup_table *table, u64 cgroup, int y,
		int end);

#endif
