// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "core/names.h"
#include "top_tasks.h"
#include "top_text.h"
#include "util/units.h"

/* The column of the site, which gives up some of its width on a narrow screen. */
#define SITE		37
#define SITE_WIDTH	32
#define CGROUP_WIDTH	13

struct row {
	const struct stall *line;
	const char *path;
	char site[SITE_LEN];
};

static int by_column(const struct row *a, const struct row *b, int column)
{
	switch (column) {
	case BY_WAIT:
		return compare(a->line->wait, b->line->wait);
	case BY_TID:
		return compare(a->line->who.tid, b->line->who.tid);
	case BY_COMMAND:
		return strverscmp(a->line->who.comm, b->line->who.comm);
	case BY_SITE:
		return strcmp(a->site, b->site);
	case BY_CGROUP:
		return strverscmp(a->path, b->path);
	default:
		return compare(b->line->ns, a->line->ns);
	}
}

static int by_order(const void *a, const void *b, void *arg)
{
	const struct screen *screen = arg;

	return (by_column(a, b, screen->task_order) ?: by_column(a, b, BY_SHARE) ?:
		by_column(a, b, BY_TID)) *
	       (screen->reversed ? -1 : 1);
}

/* A wait for a CPU has no site, so give who had the CPU for most of it. */
static void name_site(struct row *row, const struct stalls *stalls)
{
	const struct stall *line = row->line, *most = NULL;
	u64 behind = 0;

	for (size_t i = 1, nr = stalls_behind(stalls, line); i <= nr; i++) {
		behind += line[i].ns;
		if (!most || line[i].ns > most->ns)
			most = &line[i];
	}
	if (line->wait != PSISCOPE_WAIT_CPU)
		snprintf(row->site, SITE_LEN, "%s", *line->site ? line->site : "unknown");
	else if (!most || behind * 2 < line->ns)
		snprintf(row->site, SITE_LEN, "throttled, or CPU waking");
	else if (most->holder.tid)
		snprintf(row->site, SITE_LEN, "behind %s (%u)", most->holder.comm,
			 most->holder.tid);
	else
		snprintf(row->site, SITE_LEN, "behind %s", most->holder.comm);
}

/* Each column goes over whatever of the one before has run into it. */
static void clear_from(int y, int x)
{
	if (move(y, x - 1) != ERR)
		clrtoeol();
}

static void draw_row(const struct stalls *stalls, const struct row *row, int y, int last_column)
{
	const struct stall *line = row->line;
	char tid[16] = "exited";

	if (line->who.tid)
		snprintf(tid, sizeof(tid), "%u", line->who.tid);
	/* Those that have exited are many, and so may have more than all of the time. */
	put(y, 0, A_NORMAL, "%7s %-4s %7s %s",
	    percent(line->who.tid ? ratio(line->ns, stalls->elapsed) :
				    prorate(WHOLE, line->ns, stalls->elapsed)).s,
	    psiscope_wait_names[line->wait], tid, line->who.comm);
	clear_from(y, SITE);
	put(y, SITE, A_NORMAL, "%s", row->site);
	clear_from(y, last_column);
	put_end(y, last_column, A_NORMAL, row->path);
}

static struct row *choose(const struct screen *screen, size_t *nr)
{
	const struct stalls *stalls = &screen->stalls;
	const char *filter = screen->filter;
	struct row *rows = NULL;

	for_each_of(line, stalls->lines, stalls->nr) {
		const struct cgroup_entry *cgroup =
			cgroup_table_find(&screen->table, line->who.cgroup);
		struct row row = { .line = line,
				   .path = cgroup ? cgroup->group.path : "(removed)" };

		if (line->behind ||
		    !cgroup_table_within(&screen->table, line->who.cgroup, screen->here->group.id))
			continue;
		name_site(&row, stalls);
		if (strstr(line->who.comm, filter) || strstr(row.site, filter) ||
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
	int last_column = SITE + MAX(SITE_WIDTH * 3 / 4, MIN(SITE_WIDTH, COLS - SITE - CGROUP_WIDTH));
	const struct stalls *stalls = &screen->stalls;
	struct row *rows;
	size_t nr = 0;

	if (screen->no_stalls) {
		put(y, 0, A_REVERSE, "%-*s", COLS, "TASKS");
		put(y + 1, 0, A_NORMAL, "Unknown: %s.", screen->no_stalls);
		return;
	}
	draw_head(screen, y, last_column);
	if (stalls->lost)
		put(--end, 0, A_BOLD, "%llu stalls found no room in the module.", stalls->lost);
	rows = choose(screen, &nr);
	if (!nr)
		put(y + 1, 0, A_NORMAL, "%s", !stalls->elapsed ? "Measuring." :
		    *screen->filter ? "No task that has stalled matches." : "No task has stalled.");
	for (size_t i = 0; i < nr && ++y < end; i++)
		draw_row(stalls, &rows[i], y, last_column);
	free(rows);
}
