// SPDX-License-Identifier: GPL-2.0
/* The list of tasks in "top". */
#include "top.h"

/* The column of the site, which gives up some of its width on a narrow screen. */
#define SITE		37
#define SITE_WIDTH	32
#define CGROUP_WIDTH	13

struct row {
	const struct task_row *stall;
	const char *path;
	char site[SITE_LEN];
};

static int by_column(const struct row *a, const struct row *b, int column)
{
	switch (column) {
	case BY_WAIT:
		return compare(a->stall->wait, b->stall->wait);
	case BY_TID:
		return compare(a->stall->task.tid, b->stall->task.tid);
	case BY_COMMAND:
		return strverscmp(a->stall->task.comm, b->stall->task.comm);
	case BY_SITE:
		return strcmp(a->site, b->site);
	case BY_CGROUP:
		return strverscmp(a->path, b->path);
	default:
		return compare(b->stall->task.ns, a->stall->task.ns);
	}
}

static int by_order(const void *a, const void *b, void *arg)
{
	const struct screen *screen = arg;
	int order = by_column(a, b, screen->task_order);

	if (!order)
		order = by_column(a, b, BY_SHARE);
	if (!order)
		order = by_column(a, b, BY_TID);
	if (screen->reversed)
		return -order;
	return order;
}

/* A wait for a CPU has no site, so give who had the CPU for most of it. */
static void name_site(char site[SITE_LEN], const struct task_row *stall)
{
	if (stall->wait != PSISCOPE_WAIT_CPU)
		snprintf(site, SITE_LEN, "%s", text_or(stall->task.site, "unknown"));
	else if (!stall->has_holder)
		snprintf(site, SITE_LEN, "throttled, or CPU waking");
	else if (stall->holder.tid)
		snprintf(site, SITE_LEN, "behind %s (%u)", stall->holder.comm, stall->holder.tid);
	else
		snprintf(site, SITE_LEN, "behind %s", stall->holder.comm);
}

/* Each column goes over whatever of the one before has run into it. */
static void clear_from(int y, int x)
{
	if (move(y, x - 1) != ERR)
		clrtoeol();
}

static void draw_row(const struct row *row, int y, int last_column)
{
	const struct party *task = &row->stall->task;
	char tid[16] = "exited";

	if (task->tid)
		snprintf(tid, sizeof(tid), "%u", task->tid);
	else if (!strcmp(task->comm, PSISCOPE_UNNAMED))
		*tid = '\0';
	put(y, 0, A_NORMAL, "%7s %-4s %7s %s", percent(task->level).s,
	    psiscope_wait_names[row->stall->wait], tid, task->comm);
	clear_from(y, SITE);
	put(y, SITE, A_NORMAL, "%s", row->site);
	clear_from(y, last_column);
	put_end(y, last_column, A_NORMAL, row->path);
}

static struct row *choose(const struct screen *screen, size_t *nr)
{
	const char *filter = screen->filter;
	struct row *rows = NULL;

	for_each_of(stall, screen->table.tasks, screen->table.nr_tasks) {
		const struct cgroup *cgroup = stall->task.cgroup;
		struct row row = { .stall = stall, .path = "(removed)" };

		if (screen->entered && !cgroup_within(cgroup, screen->entered))
			continue;
		if (cgroup)
			row.path = cgroup->path;
		name_site(row.site, stall);
		if (strstr(stall->task.comm, filter) || strstr(row.site, filter) ||
		    strstr(row.path, filter))
			*APPEND(rows, *nr) = row;
	}
	if (*nr)
		qsort_r(rows, *nr, sizeof(*rows), by_order, (void *)screen);
	return rows;
}

static void draw_head(const struct screen *screen, int y, int last_column)
{
	static const char *const titles[TASK_ORDERS] = {
		"SHARE", "FOR", "TID", "COMMAND", "SITE", "CGROUP"
	};
	const int places[TASK_ORDERS] = { 2, 8, 17, 21, SITE, last_column };

	put(y, 0, A_REVERSE, "%*s", COLS, "");
	for (int i = 0; i < TASK_ORDERS; i++)
		put(y, places[i], A_REVERSE, "%s%s", titles[i],
		    sort_mark(screen, i == screen->task_order && (i || screen->reversed)));
}

void draw_tasks(const struct screen *screen, int y, int end)
{
	int last_column = SITE +
			  MAX(SITE_WIDTH * 3 / 4, MIN(SITE_WIDTH, COLS - SITE - CGROUP_WIDTH));
	const struct table *table = &screen->table;
	struct row *rows;
	size_t nr = 0;

	if (!table->has_tasks) {
		put(y, 0, A_REVERSE, "%-*s", COLS, "TASKS");
		put(y + 1, 0, A_NORMAL, "Unknown: %s.", screen->no_stalls);
		return;
	}
	draw_head(screen, y, last_column);
	if (table->lost.no_room)
		put(--end, 0, A_BOLD, "%llu stalls found no room.",
		    table->lost.no_room);
	rows = choose(screen, &nr);
	if (table->instant)
		put(y + 1, 0, A_NORMAL, "Measuring.");
	else if (!nr && *screen->filter)
		put(y + 1, 0, A_NORMAL, "No task that has stalled matches.");
	else if (!nr)
		put(y + 1, 0, A_NORMAL, "No task has stalled.");
	for (size_t i = 0; i < nr && ++y < end; i++)
		draw_row(&rows[i], y, last_column);
	free(rows);
}
