// SPDX-License-Identifier: GPL-2.0
/* The screen of "top", from its title to its keys. */
#include "top.h"

#define MIN_COLS	40
#define MIN_LINES	16
/* The reasons get at most one part in so many of the lines below the map. */
#define REASONS_PART	3

static void draw_title(const struct screen *screen)
{
	const struct origin *origin = &screen->origin;
	const struct cgroup *here = screen->here->pressure.cgroup;
	const char *state = only_if(screen->paused, ", paused");
	u64 position = less(screen->when.now, origin->began);
	size_t nr_cpus = screen->here->nr_cpus;
	char when[80] = "one instant", cpus[32] = "";

	if (origin->live)
		snprintf(when, sizeof(when), "live");
	else if (origin->replay && (screen->when.wall || position >= NSEC_PER_MINUTE))
		snprintf(when, sizeof(when), "replay at %s", moment_word(origin, screen->when).s);
	else if (origin->replay)
		snprintf(when, sizeof(when), "replay at %s", duration(position).s);
	if (origin->replay && screen->ended && origin->cut)
		state = ", cut short";
	else if (origin->replay && screen->ended)
		state = ", end";
	if (nr_cpus)
		snprintf(cpus, sizeof(cpus), ", %zu CPU%s", nr_cpus, plural(nr_cpus));

	put(0, 0, A_BOLD, "psiscope: %s%s%s, %s%s", when, state, cpus,
	    only_if(here->system, "system"), only_if(!here->system, "cgroup "));
	if (!here->system)
		put_end(0, getcurx(stdscr), A_BOLD, here->path);
}

static void draw_keys(const struct screen *screen, int y)
{
	const char *other = "tasks", *move = "enter open", *last = "space pause";

	if (screen->by_task)
		other = "cgroups";
	if (screen->entered)
		move = "esc up";
	if (screen->zoomed)
		last = "left/right CPUs";
	else if (screen->here->nr_cpus)
		last = "z zoom";

	if (screen->typing)
		put(y, 0, A_NORMAL, "Filter: %s_  (enter keeps it, esc drops it)", screen->filter);
	else if (*screen->filter)
		put(y, 0, A_NORMAL, "Filter: %s  (/ edits it, esc drops it)", screen->filter);
	else
		put(y, 0, A_NORMAL, "q quit  t %s  s sort  / filter  %s  %s", other, move, last);
	put(y, COLS - (int)(strlen("  via ") + strlen(screen->origin.via)), A_BOLD, "  via %s",
	    screen->origin.via);
}

/* Close, draw and free @words, from line @y to before @end. Returns the first line that is free. */
static int draw_sentences(struct string *words, int y, int end)
{
	string_close(words);
	for (const char *one = NULL; y < end && (one = next_sentence(words, one));)
		put(y++, 0, A_NORMAL, "%s", one);
	free(words->text);
	return y;
}

static int draw_hole(const struct screen *screen, int y)
{
	struct string words;

	string_open(&words);
	if (screen->hole.states)
		tell_gap(words.file, &screen->origin, &screen->hole);
	return draw_sentences(&words, y, LINES);
}

/* The largest reasons within the cgroup on display, if there are any. */
static int draw_reasons(const struct screen *screen, int y, int end)
{
	const struct reasons *reasons = &screen->table.reasons;
	struct string words;
	int free_line;

	string_open(&words);
	for_each_of(reason, reasons->list, reasons->nr) {
		const char *path = reason->cgroup->path, *last = text_or(strrchr(path, '/'), path);

		if (reason->echo || reason->own_level < NOTABLE ||
		    !cgroup_within(reason->cgroup, screen->here->pressure.cgroup))
			continue;
		fprintf(words.file, "%7s %-8s ", percent(reason->own_level).s,
			psiscope_state_names[reason->state]);
		/* Of a plain path only the end, so that the cause stays in view. */
		if (has_short_name(reason->cgroup))
			name_cgroup(words.file, reason->cgroup);
		else
			fprintf(words.file, "%s%s", only_if(last != path, "..."), last);
		fputs("  ", words.file);
		tell_briefly(words.file, reason);
	}
	free_line = draw_sentences(&words, y + 1, end);
	if (free_line == y + 1)
		return y;
	put(y, 0, A_REVERSE, "%-*s", COLS, "   LOST STATE    REASONS");
	return free_line;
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

		if (all->list[i]->seen.check->error)
			attrset(A_BOLD);
		for (int x = 0; *rest && y + 1 < end; x = 2) {
			int len = fitting(x, rest);
			const char *space = memrchr(rest, ' ', len);

			if (space && rest[len])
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
static int draw_wants(const struct origin *origin, int end, int room)
{
	const char *lines[8];
	struct string words;
	int nr = 0;

	string_open(&words);
	tell_origin(words.file, origin);
	string_close(&words);
	/* The first sentence names the source. The causes would not fit; "show" gives them. */
	for (const char *one = words.text; (one = next_sentence(&words, one));) {
		if (*one != ' ' && nr < room && nr < ARRAY_SIZE(lines))
			lines[nr++] = one;
	}
	for (int i = 0; i < nr; i++)
		put(end - nr + i, 0, A_NORMAL, "%s", lines[i]);
	free(words.text);
	return end - nr;
}

static void draw_lists(struct screen *screen, int y, int end)
{
	int middle = y + (end - y) / 2;

	if (screen->by_task) {
		draw_tasks(screen, y, end);
	} else if (screen->entered) {
		draw_cgroups(screen, y, middle);
		draw_tasks(screen, middle, end);
	} else if (screen->findings->nr && !*screen->filter) {
		draw_cgroups(screen, y, middle);
		draw_findings(screen->findings, middle, end);
	} else if (!screen->origin.rounded && !*screen->filter) {
		draw_cgroups(screen, y, end - 2);
		draw_findings(screen->findings, end - 2, end);
	} else {
		draw_cgroups(screen, y, end);
	}
}

void top_draw(struct screen *screen)
{
	int y, end;

	top_find_here(screen);
	erase();
	if (COLS < MIN_COLS || LINES < MIN_LINES) {
		put(0, 0, A_NORMAL, "Needs %dx%d.", MIN_COLS, MIN_LINES);
	} else {
		y = draw_hole(screen, draw_map(screen, 1));
		end = draw_wants(&screen->origin, LINES - 1, LINES - 1 - y - 4);
		if (!screen->by_task)
			y = draw_reasons(screen, y, y + (end - y) / REASONS_PART);
		draw_title(screen);
		draw_lists(screen, y, end);
		draw_keys(screen, LINES - 1);
	}
	refresh();
}
