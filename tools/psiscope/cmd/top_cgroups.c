// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "top_cgroups.h"
#include "top_text.h"
#include "util/units.h"

#define CELL		9
#define PATH_COLUMN	(NR_COLUMNS * CELL + 1)
/* The order by path comes after that by all states, and those by each column. */
#define NR_COLUMNS	(CGROUP_ORDERS - 2)

static const struct column {
	const char *title;
	enum psiscope_state state;
} columns[NR_COLUMNS] = {
	{ "CPU_SOME", PSISCOPE_CPU_SOME }, { "CPU_FULL", PSISCOPE_CPU_FULL },
	{ "MEM_SOME", PSISCOPE_MEM_SOME }, { "IO_SOME", PSISCOPE_IO_SOME },
};

static u32 states_of(int order)
{
	return order && order <= NR_COLUMNS ? BIT(columns[order - 1].state) : U32_MAX;
}

static int by_order(const void *left, const void *right, void *arg)
{
	const struct cgroup_entry *const *a = left, *const *b = right;
	const struct screen *screen = arg;
	u32 states = states_of(screen->cgroup_order);
	int order = screen->cgroup_order > NR_COLUMNS ? 0 :
		    compare(cgroup_entry_score(*b, states), cgroup_entry_score(*a, states));

	return (order ?: strverscmp((*a)->group.path, (*b)->group.path)) *
	       (screen->reversed ? -1 : 1);
}

/* With a filter, all that match; in a cgroup that was entered, its children; else the worst. */
static size_t choose(const struct screen *screen, const struct cgroup_entry **rows)
{
	const struct cgroup_table *table = &screen->table;
	u64 here = screen->here->group.id;
	size_t nr = 0;

	if (!*screen->filter && !screen->entered)
		return cgroup_table_worst(table, here, U32_MAX, rows, table->nr);
	for_each_of(entry, table->entries, table->nr) {
		bool matches = entry->group.id != here &&
			       strstr(entry->group.path, screen->filter) &&
			       cgroup_table_within(table, entry->group.id, here);

		if (*screen->filter ? matches : entry->group.parent == here)
			rows[nr++] = entry;
	}
	return nr;
}

static void draw_head(const struct screen *screen, int y)
{
	int order = screen->cgroup_order;

	put(y, 0, A_REVERSE, "%*s", COLS, "");
	for (int i = 0; i < NR_COLUMNS; i++)
		put(y, i * CELL, A_REVERSE, "%8s%s", columns[i].title,
		    sort_mark(screen, order == i + 1));
	put(y, PATH_COLUMN, A_REVERSE, "%s%s", *screen->filter ? "MATCHING CGROUPS" :
	    screen->entered ? "CHILDREN" : "WORST CGROUPS", sort_mark(screen, order > NR_COLUMNS));
}

static void draw_row(const struct cgroup_entry *entry, int y, bool selected)
{
	for (int i = 0; i < NR_COLUMNS; i++)
		put(y, i * CELL, A_NORMAL, "%8s",
		    !(entry->snap->states & BIT(columns[i].state)) ? "absent" :
		    entry->gap ? "gap" : percent(entry->level[columns[i].state]).s);
	put(y, PATH_COLUMN - 1, A_BOLD, "%s", selected ? ">" : "");
	put_end(y, PATH_COLUMN, selected ? A_BOLD : A_NORMAL, entry->group.path);
}

static const char *why_empty(const struct screen *screen)
{
	if (screen->table.nr == 1)
		return "The source has no other group.";
	if (*screen->filter)
		return "None below this group matches.";
	return screen->entered ? "It has no children." : "None below this group is under pressure.";
}

void draw_cgroups(struct screen *screen, int y, int end)
{
	const struct cgroup_entry **rows = (void *)xzalloc(screen->table.nr * sizeof(const void *));
	int nr = (int)choose(screen, rows), room = end - y - 1, place = -1, first;

	qsort_r((void *)rows, nr, sizeof(const void *), by_order, screen);
	for (int i = 0; i < nr; i++)
		place = rows[i]->group.id == screen->selected ? i : place;
	place = MAX(MIN(place + screen->moved, nr - 1), -1);
	screen->selected = place < 0 ? 0 : rows[place]->group.id;
	screen->moved = 0;

	draw_head(screen, y);
	if (!nr)
		put(y + 1, 0, A_NORMAL, "%s", why_empty(screen));
	first = MAX(place - room + 1, 0);
	for (int i = first; i < nr && i < first + room; i++)
		draw_row(rows[i], y + 1 + i - first, i == place);
	if (nr > room)
		put(y, COLS - 20, A_REVERSE, "%7d to %d of %d", first + 1, first + room, nr);
	free((void *)rows);
}
