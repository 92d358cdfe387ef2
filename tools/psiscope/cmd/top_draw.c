// SPDX-License-Identifier: GPL-2.0
/* The screen of "top". Colour only repeats what the characters say. */
#include <curses.h>
#include <stdlib.h>

#include "core/names.h"
#include "finding_words.h"
#include "provenance.h"
#include "sentences.h"
#include "span.h"
#include "top_cgroups.h"
#include "top_tasks.h"
#include "top_text.h"
#include "util/util.h"

#define MIN_COLS	40
#define MIN_LINES	16
/* The column at which the heat map begins. */
#define MAP		27
/* A cell of this width has room for a percentage. */
#define WIDE		5

enum { PAIR_LOW = 1, PAIR_MEDIUM, PAIR_HIGH };

/* @cells cells of @width columns, each of @per CPUs, from the CPU at @first. */
struct map {
	u32 first;
	u32 per;
	int cells;
	int width;
	u64 span;
};

static bool colored;

void top_colors(void)
{
	const char *no_color = getenv("NO_COLOR");

	colored = has_colors() && !(no_color && *no_color);
	if (!colored)
		return;
	start_color();
	use_default_colors();
	init_pair(PAIR_LOW, COLOR_BLACK, COLOR_GREEN);
	init_pair(PAIR_MEDIUM, COLOR_BLACK, COLOR_YELLOW);
	init_pair(PAIR_HIGH, COLOR_WHITE, COLOR_RED);
}

static void draw_title(const struct screen *screen)
{
	const struct options *opts = screen->opts;
	const struct cgroup_entry *here = screen->here;
	bool system = here->group.id == PSISCOPE_ROOT_CGROUP;
	const char *state = screen->paused ? ", paused" : "";
	char when[80] = "live", cpus[32] = "";

	if (opts->src->kind == SOURCE_INSTANT)
		snprintf(when, sizeof(when), "one instant");
	if (opts->src->kind == SOURCE_REPLAY) {
		struct word at = duration(screen->position);

		if (screen->wall || screen->position >= NSEC_PER_MINUTE)
			at = span_word(opts->src, opts->src->began + screen->position, screen->wall);
		snprintf(when, sizeof(when), "replay at %s", at.s);
		if (screen->ended)
			state = opts->src->cut ? ", cut short" : ", end";
	}
	if (screen->here->snap->nr_cpus)
		snprintf(cpus, sizeof(cpus), ", %u CPU%s", screen->here->snap->nr_cpus,
			 plural(screen->here->snap->nr_cpus));
	put(0, 0, A_BOLD, "psiscope: %s%s%s, %s", when, state, cpus, system ? "system" : "cgroup ");
	if (!system)
		put_end(0, getcurx(stdscr), A_BOLD, here->group.path);
}

static void draw_keys(const struct screen *screen, int y)
{
	const char *via = source_via_names[screen->opts->src->via];

	if (screen->typing || *screen->filter)
		put(y, 0, A_NORMAL, "Filter: %s%s", screen->filter,
		    screen->typing ? "_  (enter keeps it, esc drops it)" :
				     "  (/ edits it, esc drops it)");
	else
		put(y, 0, A_NORMAL, "q quit  t %s  s sort  / filter  %s  %s",
		    screen->by_task ? "cgroups" : "tasks",
		    screen->entered ? "esc up" : "enter open",
		    screen->zoomed ? "left/right CPUs" :
		    screen->here->snap->nr_cpus ? "z zoom" : "space pause");
	put(y, COLS - (int)(strlen("  via ") + strlen(via)), A_BOLD, "  via %s", via);
}

/* What the CPUs' times are held against. See struct interval. */
static u64 span_of(const struct window *window)
{
	const struct window_cpu *busiest = window_worst_cpu(window, PSISCOPE_NONIDLE);

	return window->exact || !busiest ? window->elapsed : busiest->time[PSISCOPE_NONIDLE];
}

static struct map lay_out(struct screen *screen)
{
	int cpus = (int)screen->here->snap->nr_cpus, room = COLS - MAP;
	struct map map = {
		.per = 1, .cells = cpus, .width = 1, .span = span_of(&screen->here->window)
	};

	if (!cpus)
		return map;
	if (screen->zoomed || cpus * WIDE <= room) {
		int fit = room / WIDE, last = (cpus - 1) / fit;

		screen->page = screen->page < 0 ? 0 : screen->page > last ? last : screen->page;
		map.first = screen->page * fit;
		map.cells = screen->page == last ? cpus - last * fit : fit;
		map.width = WIDE;
	} else if (cpus > room) {
		map.per = (cpus - 1) / room + 1;
		map.cells = (int)((cpus - 1) / map.per + 1);
	}
	return map;
}

static void draw_cell(const struct screen *screen, const struct map *map, int y, int cell,
		      int state)
{
	const struct window *window = &screen->here->window;
	u32 first = map->first + cell * map->per, most = 0;
	int x = MAP + cell * map->width;
	attr_t attr = A_NORMAL;

	for (u32 i = first; i < first + map->per && i < window->nr_cpus; i++)
		most = MAX(most, (ratio(window->cpus[i].time[state], map->span) + 50) / 100);
	if (colored && most && state != PSISCOPE_NONIDLE)
		attr = COLOR_PAIR(most < 10 ? PAIR_LOW : most < 50 ? PAIR_MEDIUM : PAIR_HIGH);

	if (window->gap || !most)
		put(y, x, attr, "%*s", map->width == WIDE ? WIDE - 1 : 1, window->gap ? "?" : ".");
	else if (map->width == WIDE)
		put(y, x, attr, "%3u%%", most);
	else
		put(y, x, attr, "%c", "0123456789#"[most / 10]);
}

static void draw_legend(const struct screen *screen, const struct map *map, int y)
{
	char cell[32] = "one CPU";

	if (map->per > 1)
		snprintf(cell, sizeof(cell), "worst of %u CPUs", map->per);
	put(y, 0, A_NORMAL, "Cell: %s, in %s of %s.", cell,
	    map->width == WIDE ? "percent" : "tenths (# is all)",
	    screen->here->window.exact ? "the time" : "the busiest CPU's busy time");
}

/* Draw from line @y, and return the first that is free. */
static int draw_map(struct screen *screen, int y)
{
	const struct cgroup_entry *self = screen->here;
	const struct psiscope_snapshot *snap = screen->here->snap;
	const struct map map = lay_out(screen);
	int step = map.width == WIDE ? 1 : 8;

	put(y, 0, A_REVERSE, "%-*s", COLS, "STATE        NOW   AVG10");
	for (int cell = 0; cell < map.cells && MAP + cell * map.width + 4 <= COLS; cell += step)
		put(y, MAP + cell * map.width, A_REVERSE, map.width == WIDE ? "%4u" : "%u",
		    snap->cpu[map.first + cell * map.per].id);

	for (int s = 0; s < PSISCOPE_NR_STATES; s++) {
		if (!(snap->states & BIT(s)))
			continue;
		put(++y, 0, A_NORMAL, "%s", psiscope_state_names[s]);
		if (s < PSISCOPE_NR_STALLS)
			put(y, 9, A_NORMAL, "%7s %7s", screen->here->window.gap ? "gap" :
			    percent(self->level[s]).s,
			    snap->enabled ? percent(self->avg10[s]).s : "");
		for (int cell = 0; cell < map.cells; cell++)
			draw_cell(screen, &map, y, cell, s);
	}

	y++;
	if (screen->here->window.gap)
		put(y, 0, A_BOLD, "Gap: %s.", screen->here->window.gap);
	else if (map.cells)
		draw_legend(screen, &map, y);
	for (const char *one = NULL; (one = next_sentence(&screen->hole, one));)
		put(++y, 0, A_NORMAL, "%s", one);
	return y + 1;
}

/* Newest first, each on as many lines as it needs. */
static void draw_findings(const struct findings *all, int y, int end)
{
	put(y, 0, A_REVERSE, "%-*s", COLS, "LATEST FINDINGS");
	if (!all->nr)
		put(y + 1, 0, A_NORMAL, "None.");
	for (size_t i = all->nr; i-- && y + 1 < end;) {
		char *words = finding_words(all->list[i]);
		char *safe = escaped(words);
		const char *rest = safe;

		attrset(all->list[i]->seen.check->error ? A_BOLD : A_NORMAL);
		for (int x = 0; *rest && y + 1 < end; x = 2) {
			int len = fitting(x, rest);
			const char *space = rest[len] ? memrchr(rest, ' ', len) : NULL;

			if (space)
				len = (int)(space - rest) + 1;
			mvaddnstr(++y, x, rest, len);
			rest += len;
		}
		attrset(A_NORMAL);
		free(safe);
		free(words);
	}
}

/* What the source lacks, in at most @room lines that end before @end. Returns the first. */
static int draw_wants(const struct options *opts, int end, int room)
{
	char *words = provenance_words(opts), *rest = words, *line, *lines[8];
	int nr = 0;

	/* The causes would not fit; "show" gives them. */
	while ((line = strsep(&rest, "\n")) && rest) {
		if (*line != ' ' && !begins(line, "Source") && nr < room && nr < ARRAY_SIZE(lines))
			lines[nr++] = line;
	}
	for (int i = 0; i < nr; i++)
		put(end - nr + i, 0, A_NORMAL, "%s", lines[i]);
	free(words);
	return end - nr;
}

static void draw_lists(struct screen *screen, int y, int end)
{
	bool alone = !screen->entered && (screen->opts->src->rounded || *screen->filter);
	int middle = screen->by_task ? y : alone ? end : y + (end - y) / 2;

	if (!screen->by_task)
		draw_cgroups(screen, y, middle);
	if (screen->by_task || screen->entered)
		draw_tasks(screen, middle, end);
	else if (!alone)
		draw_findings(&screen->checker.findings, middle, end);
}

void top_draw(struct screen *screen)
{
	erase();
	if (COLS < MIN_COLS || LINES < MIN_LINES) {
		put(0, 0, A_NORMAL, "Needs %dx%d.", MIN_COLS, MIN_LINES);
	} else {
		int y = draw_map(screen, 1);
		int end = draw_wants(screen->opts, LINES - 1, LINES - 1 - y - 4);

		draw_title(screen);
		draw_lists(screen, y, end);
		draw_keys(screen, LINES - 1);
	}
	refresh();
}
