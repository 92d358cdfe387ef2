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

static int by_time(const void *left, const void *right)
{
	const struct stall *const *a = left, *const *b = right;

	return compare((*b)->ns, (*a)->ns) ?: compare((*a)->who.tid, (*b)->who.tid);
}

/* A wait for a CPU has no site, so give who had the CPU for most of it. */
static void draw_holder(const struct stalls *stalls, const struct stall *line, int y)
{
	const struct stall *most = NULL;
	u64 behind = 0;

	for (size_t i = 1, nr = stalls_behind(stalls, line); i <= nr; i++) {
		behind += line[i].ns;
		if (!most || line[i].ns > most->ns)
			most = &line[i];
	}
	if (!most || behind * 2 < line->ns)
		put(y, SITE, A_NORMAL, "throttled, or CPU waking");
	else if (most->holder.tid)
		put(y, SITE, A_NORMAL, "behind %s (%u)", most->holder.comm, most->holder.tid);
	else
		put(y, SITE, A_NORMAL, "behind %s", most->holder.comm);
}

/* Each column goes over whatever of the one before has run into it. */
static void clear_from(int y, int x)
{
	if (move(y, x - 1) != ERR)
		clrtoeol();
}

static void draw_line(const struct stalls *stalls, const struct stall *line,
		      const struct cgroup_entry *cgroup, int y, int last_column)
{
	char tid[16] = "exited";

	if (line->who.tid)
		snprintf(tid, sizeof(tid), "%u", line->who.tid);
	/* Those that have exited are many, and so may have more than all of the time. */
	put(y, 0, A_NORMAL, "%7s %-4s %7s %s",
	    percent(line->who.tid ? ratio(line->ns, stalls->elapsed) :
				    prorate(WHOLE, line->ns, stalls->elapsed)).s,
	    psiscope_wait_names[line->wait], tid, line->who.comm);
	clear_from(y, SITE);
	if (line->wait == PSISCOPE_WAIT_CPU)
		draw_holder(stalls, line, y);
	else
		put(y, SITE, A_NORMAL, "%s", *line->site ? line->site : "unknown");
	clear_from(y, last_column);
	put(y, last_column, A_NORMAL, "%s", cgroup ? cgroup->group.path : "(removed)");
}

void draw_tasks(const struct stalls *stalls, const struct cgroup_table *table, u64 cgroup, int y,
		int end)
{
	int last_column = SITE + MAX(SITE_WIDTH * 3 / 4, MIN(SITE_WIDTH, COLS - SITE - CGROUP_WIDTH));
	const struct stall **lines = NULL;
	size_t nr = 0;

	put(y, 0, A_REVERSE, "%-*s", COLS, "  SHARE FOR      TID COMMAND         SITE");
	put(y, last_column, A_REVERSE, "CGROUP");
	if (stalls->lost)
		put(--end, 0, A_BOLD, "%llu stalls found no room in the module.", stalls->lost);

	for (size_t i = 0; i < stalls->nr; i++) {
		if (!stalls->lines[i].behind &&
		    cgroup_table_within(table, stalls->lines[i].who.cgroup, cgroup))
			*APPEND(lines, nr) = &stalls->lines[i];
	}
	if (nr)
		qsort((void *)lines, nr, sizeof(const struct stall *), by_time);
	else
		put(y + 1, 0, A_NORMAL, "%s", stalls->elapsed ? "No task has stalled." : "Measuring.");
	for (size_t i = 0; i < nr && ++y < end; i++)
		draw_line(stalls, lines[i], cgroup_table_find(table, lines[i]->who.cgroup), y,
			  last_column);
	free((void *)lines);
}
