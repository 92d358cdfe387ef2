/* SPDX-License-Identifier: GPL-2.0 */
/* What "top" has on its screen. */
#ifndef PSISCOPE_TOP_H
#define PSISCOPE_TOP_H

#include "analysis/cgroup_table.h"
#include "analysis/stalls.h"
#include "checker.h"
#include "util/util.h"

/**
 * struct screen - the state of the display
 * @opts: the options
 * @table: all groups, over the latest interval
 * @here: the one on display: that which was entered, or else the chosen one
 * @stalls: what the tasks lost in the latest interval, while they are shown
 * @no_stalls: why that is unknown, or NULL
 * @checker: has the latest findings
 * @position: how far into a recording that interval ends, ns
 * @wall: and its time of day there, or 0
 * @hole: if that interval has one, sentences on it; otherwise zeroed
 * @ended: whether the source has no more to give
 * @paused: whether the user has stopped the clock
 * @by_task: whether the tasks stand in place of the cgroups and the findings
 * @zoomed: whether each CPU has a cell, even if not all of them fit
 * @page: which of the CPUs are shown then
 * @entered: the path of the cgroup whose children and tasks are shown, or NULL
 * @selected: the id of the cgroup that Enter would enter, or 0
 * @moved: by how many rows the selection is yet to move
 * @cgroup_order: what the cgroups are sorted by
 * @task_order: and the tasks
 * @reversed: whether both are upside down
 * @filter: what a row must have in it
 * @typing: whether keys go to that
 */
struct screen {
	const struct options *opts;
	struct cgroup_table table;
	const struct cgroup_entry *here;
	struct stalls stalls;
	char *no_stalls;
	struct checker checker;
	u64 position;
	u64 wall;
	struct string hole;
	bool ended;
	bool paused;
	bool by_task;
	bool zoomed;
	int page;
	char *entered;
	u64 selected;
	int moved;
	int cgroup_order;
	int task_order;
	bool reversed;
	char filter[64];
	bool typing;
};

/* Set @here. If the cgroup that was entered has gone, the nearest above it takes its place. */
void top_find_here(struct screen *screen);

/* These need curses to have been started. The last returns false to quit. */
void top_colors(void);
void top_draw(struct screen *screen);
bool top_key(struct screen *screen, int key);

/* What follows a column's title. */
static inline const char *sort_mark(const struct screen *screen, bool sorted)
{
	return !sorted ? "" : screen->reversed ? "^" : "*";
}

#endif
