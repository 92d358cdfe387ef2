// SPDX-License-Identifier: GPL-2.0
/* The list of cgroups in "top". */
#include "top.h"

#define CELL		9
#define CAUSE_COLUMN	(NR_COLUMNS * CELL + 1)
/* A screen that is narrower has no room for the causes. */
#define WIDE_COLS	72
/* The order by path comes after that by all states, and those by each column. */
#define NR_COLUMNS	(CGROUP_ORDERS - 2)

static const struct heading {
	const char *title;
	enum psiscope_state state;
} columns[NR_COLUMNS] = {
	{ "CPU_SOME", PSISCOPE_CPU_SOME }, { "CPU_FULL", PSISCOPE_CPU_FULL },
	{ "MEM_SOME", PSISCOPE_MEM_SOME }, { "IO_SOME", PSISCOPE_IO_SOME },
};

static int by_order(const void *left, const void *right, void *arg)
{
	const struct cgroup_row *const *one = left, *const *other = right;
	const struct pressure *a = &(*one)->pressure, *b = &(*other)->pressure;
	const struct screen *screen = arg;
	int column = screen->cgroup_order - 1, order = 0;
	u32 states = U32_MAX;

	if (column >= 0 && column < NR_COLUMNS)
		states = BIT(columns[column].state);
	if (column < NR_COLUMNS)
		order = compare(pressure_score(b, states), pressure_score(a, states));
	if (!order)
		order = strverscmp(a->cgroup->path, b->cgroup->path);
	if (screen->reversed)
		return -order;
	return order;
}

/* With a filter, all that match; in a cgroup that was entered, its children; else the worst. */
static bool is_shown(const struct screen *screen, const struct cgroup_row *row)
{
	const struct cgroup *cgroup = row->pressure.cgroup, *here = screen->here->pressure.cgroup;

	if (row == screen->here)
		return false;
	if (*screen->filter)
		return strstr(cgroup->path, screen->filter) && cgroup_within(cgroup, here);
	if (screen->entered)
		return cgroup->parent == here;
	return row->worst;
}

static bool has_causes(const struct screen *screen)
{
	return screen->table.reasons.nr && getmaxx(stdscr) >= WIDE_COLS;
}

static int path_column(const struct screen *screen)
{
	size_t widest = strlen("CAUSE");

	if (!has_causes(screen))
		return CAUSE_COLUMN;
	for_each_of(reason, screen->table.reasons.list, screen->table.reasons.nr)
		widest = MAX(widest, strlen(cause_words[reason->kind].name));
	return CAUSE_COLUMN + (int)widest + 2;
}

static void draw_head(const struct screen *screen, int y)
{
	const char *title = "WORST CGROUPS";
	int order = screen->cgroup_order;

	if (*screen->filter)
		title = "MATCHING CGROUPS";
	else if (screen->entered)
		title = "CHILDREN";
	put(y, 0, A_REVERSE, "%*s", COLS, "");
	for (int i = 0; i < NR_COLUMNS; i++)
		put(y, i * CELL, A_REVERSE, "%8s%s", columns[i].title,
		    sort_mark(screen, order == i + 1));
	if (has_causes(screen))
		put(y, CAUSE_COLUMN, A_REVERSE, "CAUSE");
	put(y, path_column(screen), A_REVERSE, "%s%s", title,
	    sort_mark(screen, order > NR_COLUMNS));
}

static void draw_row(const struct screen *screen, const struct cgroup_row *row, int y,
		     bool selected)
{
	const struct pressure *pressure = &row->pressure;
	int x = path_column(screen);
	attr_t attr = A_NORMAL;
	struct string name;

	for (int i = 0; i < NR_COLUMNS; i++) {
		struct word cell = percent(pressure->level[columns[i].state]);

		if (pressure->states && !(pressure->states & BIT(columns[i].state)))
			cell = (struct word){ "absent" };
		else if (pressure->gap)
			cell = (struct word){ "gap" };
		put(y, i * CELL, A_NORMAL, "%8s", cell.s);
	}
	if (has_causes(screen) && row->reason)
		put(y, CAUSE_COLUMN, A_NORMAL, "%s", cause_words[row->reason->kind].name);
	if (selected) {
		attr = A_BOLD;
		put(y, x - 1, attr, ">");
	}
	string_open(&name);
	name_cgroup(name.file, pressure->cgroup);
	put_end(y, x, attr, string_close(&name));
	free(name.text);
}

static const char *why_empty(const struct screen *screen)
{
	if (screen->table.nr_cgroups == 1 && !screen->entered)
		return "The source has no group below this one.";
	if (*screen->filter)
		return "None below this group matches.";
	if (screen->entered)
		return "It has no children.";
	return "None below this group is under pressure.";
}

void draw_cgroups(struct screen *screen, int y, int end)
{
	int nr = 0, room = end - y - 1, place = -1, first;
	const struct cgroup_row **rows = NULL;

	for_each_of(row, screen->table.cgroups, screen->table.nr_cgroups) {
		if (is_shown(screen, row))
			*APPEND(rows, nr) = row;
	}
	if (nr)
		qsort_r((void *)rows, nr, sizeof(const void *), by_order, screen);
	for (int i = 0; i < nr; i++) {
		if (rows[i]->pressure.cgroup->key == screen->selected)
			place = i;
	}
	place = MAX(MIN(place + screen->moved, nr - 1), -1);
	screen->moved = 0;
	screen->selected = 0;
	if (place >= 0)
		screen->selected = rows[place]->pressure.cgroup->key;

	draw_head(screen, y);
	if (!nr)
		put(y + 1, 0, A_NORMAL, "%s", why_empty(screen));
	first = MAX(place - room + 1, 0);
	for (int i = first; i < nr && i < first + room; i++)
		draw_row(screen, rows[i], y + 1 + i - first, i == place);
	if (nr > room)
		put(y, COLS - 20, A_REVERSE, "%7d to %d of %d", first + 1, first + room, nr);
	free((void *)rows);
}
