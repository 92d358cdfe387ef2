/* SPDX-License-Identifier: GPL-2.0 */
/* What "top" has on its screen. */
#ifndef PSISCOPE_TOP_H
#define PSISCOPE_TOP_H

#include "analysis/cgroup_table.h"
#include "analysis/interval.h"
#include "analysis/stalls.h"
#include "checker.h"

/**
 * struct screen - the state of the display
 * @opts: the options
 * @snap: the snapshot on display
 * @interval: what led up to it
 * @table: all groups
 * @stalls: what the tasks lost in the latest interval, once @by_task
 * @no_stalls: why that is unknown, or NULL
 * @checker: has the latest findings
 * @position: how far into a recording @snap is, ns
 * @ended: whether the source has no more to give
 * @paused: whether the user has stopped the clock
 * @by_task: whether the tasks stand in place of the cgroups and the findings
 * @zoomed: whether each CPU has a cell, even if not all of them fit
 * @page: which of the CPUs are shown then
 */
struct screen {
	const struct options *opts;
	struct psiscope_snapshot *snap;
	struct interval interval;
	struct cgroup_table table;
	struct stalls stalls;
	char *no_stalls;
	struct checker checker;
	u64 position;
	bool ended;
	bool paused;
	bool by_task;
	bool zoomed;
	int page;
};

/* Both need curses to have been started. */
void top_colors(void);
void top_draw(struct screen *screen);

#endif
