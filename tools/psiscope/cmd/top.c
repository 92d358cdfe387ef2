// SPDX-License-Identifier: GPL-2.0
/* psiscope top: the clock, and the samples. */
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/digest.h"
#include "cmd.h"
#include "coverage.h"
#include "gather.h"
#include "sampler.h"
#include "top.h"
#include "util/util.h"

/* A check walks every task and group, so it runs less often than the screen. */
#define CHECK_NS	(2 * NSEC_PER_SEC)
/* The first screen is of one instant, and soon gives way to a measured one. */
#define FIRST_NS	(250 * NSEC_PER_MSEC)
/* More than any terminal has lines for. */
#define FINDINGS_KEPT	256
/* How long a lone Escape waits to be told from the beginning of an arrow key. */
#define ESCAPE_MS	100

/**
 * struct top - one run
 * @screen: what is shown
 * @sampler: the samples
 * @stalls: all that the module had given at the latest refresh, while tasks are shown
 * @digest: instead, for a recording of all cgroups: its frames since then
 * @gatherer: a recording's frames
 * @coverage: and their gaps, since the latest refresh
 * @shown: the time of the sample on display, by the source's clock
 * @checked: when the latest check was, by CLOCK_MONOTONIC
 * @due: and when the next refresh is
 */
struct top {
	struct screen screen;
	struct sampler sampler;
	struct stalls stalls;
	struct digest digest;
	struct gatherer gatherer;
	struct coverage coverage;
	u64 shown;
	u64 checked;
	u64 due;
};

static int top_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct top *top = arg;
	const struct options *opts = top->screen.opts;
	const struct frame *frame = NULL;

	if (opts->src->kind == SOURCE_REPLAY && gather(&top->gatherer, snap, &frame))
		return -1;
	if (frame)
		coverage_add(&top->coverage, frame, frame_chosen(frame, &opts->group));
	top->screen.wall = opts->src->wall;
	if (opts->src->ops->frame && top->sampler.samples > 1)
		digest_add(&top->digest, frame, frame_chosen(frame, &opts->group));
	if (opts->src->kind == SOURCE_LIVE && top->checked &&
	    monotonic_ns() - top->checked < CHECK_NS)
		return 0;
	top->checked = monotonic_ns();
	findings_trim(&top->screen.checker.findings, FINDINGS_KEPT);
	return checker_check(&top->screen.checker, snap->now);
}

static int top_event(const struct psiscope_event *event, void *top)
{
	return checker_event(&((struct top *)top)->screen.checker, event);
}

static const struct cgroup_entry *entry_at(const struct cgroup_table *table, const char *path)
{
	for_each_of(entry, table->entries, table->nr) {
		if (!strcmp(entry->group.path, path))
			return entry;
	}
	return NULL;
}

void top_find_here(struct screen *screen)
{
	const struct cgroup_table *table = &screen->table;
	char *slash;

	while (screen->entered && !entry_at(table, screen->entered) &&
	       (slash = strrchr(screen->entered, '/')) && slash[1])
		slash[slash == screen->entered] = '\0';
	screen->here = entry_at(table, screen->entered ?: screen->opts->group.path) ?:
		       cgroup_table_find(table, screen->opts->group.id) ?: table->entries;
}

static bool shows_tasks(const struct screen *screen)
{
	return screen->by_task || screen->entered;
}

static void take_recorded_tasks(struct top *top)
{
	struct screen *screen = &top->screen;
	struct source *src = screen->opts->src;

	free(screen->no_stalls);
	screen->no_stalls = src->ops->frame(src)->setting.has_stalls ? NULL :
			    xstrdup("the recording was made without the module");
	stalls_copy(&screen->stalls, &top->digest.evidence.stalls);
	screen->stalls.elapsed = top->digest.elapsed;
	digest_free(&top->digest);
}

/* The accounting starts when the tasks are first shown, so that it costs nothing before. */
static void sample_tasks(struct top *top)
{
	struct screen *screen = &top->screen;
	struct stalls earlier = top->stalls;

	top->stalls = (struct stalls){};
	free(screen->no_stalls);
	screen->no_stalls = sample_stalls(&top->stalls, screen->opts->src) ? xstrdup(failure()) : NULL;
	stalls_free(&screen->stalls);
	if (earlier.elapsed) {
		stalls_copy(&screen->stalls, &top->stalls);
		stalls_subtract(&screen->stalls, &earlier);
	}
	stalls_free(&earlier);
}

/* No percentage is shown for a hole, since its stall may have fallen in any part of it. */
static void mark_hole(struct top *top)
{
	struct screen *screen = &top->screen;
	struct coverage *coverage = &top->coverage;
	const struct gap *gap = coverage->nr_gaps ? &coverage->gaps[coverage->nr_gaps - 1] : NULL;

	free(screen->hole.text);
	screen->hole = (struct string){};
	coverage->nr_gaps = 0;
	if (!gap || !gap->states)
		return;

	string_open(&screen->hole);
	gap_tell(screen->hole.file, coverage, gap);
	string_close(&screen->hole);
	for_each_of(entry, screen->table.entries, screen->table.nr) {
		entry->gap = true;
		if (!entry->window.gap)
			entry->window.gap = gap->why;
	}
	stalls_free(&screen->stalls);
	if (!screen->no_stalls)
		screen->no_stalls = xstrdup("this is a gap");
}

/* Move on by one interval: of the clock, or of a recording. */
static int advance(struct top *top)
{
	struct screen *screen = &top->screen;
	const struct options *opts = screen->opts;
	struct sampler *sampler = &top->sampler;
	int end = 0;

	if (sampler->samples && opts->src->kind == SOURCE_REPLAY) {
		/* Samples that are an interval apart waver around it. */
		while (!end &&
		       sampler->first + sampler->elapsed < top->shown + sampler->interval / 10 * 9)
			end = sampler_step(sampler, opts);
	} else {
		end = sampler_take(sampler, opts);
	}
	if (end < 0)
		return -1;
	screen->ended = end || opts->src->kind == SOURCE_INSTANT;
	if (end && sampler->first + sampler->elapsed == top->shown)
		return 0;

	top->shown = sampler->first + sampler->elapsed;
	screen->position = top->shown - opts->src->began;
	if (opts->src->ops->frame)
		take_recorded_tasks(top);
	else if (shows_tasks(screen))
		sample_tasks(top);
	if (sample_cgroups(&screen->table, opts->src))
		return -1;
	mark_hole(top);
	top_find_here(screen);
	return screen->here ? 0 : fail("the source has no group left");
}

/* Returns false to quit. */
static bool take_key(struct top *top, int key)
{
	struct screen *screen = &top->screen;
	bool showed_tasks = shows_tasks(screen), more = top_key(screen, key);

	if (shows_tasks(screen) && !showed_tasks && !screen->opts->src->ops->frame) {
		stalls_free(&top->stalls);
		sample_tasks(top);
		/* Their first shares are of a whole interval too. */
		top->due = monotonic_ns() + top->sampler.interval;
	}
	return more;
}

static int loop(struct top *top, int keyboard)
{
	struct screen *screen = &top->screen;

	top->due = monotonic_ns() + (screen->opts->src->pace ?: FIRST_NS);
	for (;;) {
		bool still = screen->paused || screen->ended;
		u64 now = monotonic_ns();
		int key;

		top_draw(screen);
		timeout(still ? -1 :
			top->due > now ? (int)((top->due - now) / NSEC_PER_MSEC) + 1 : 0);
		key = getch();
		/* A terminal that has hung up would give ERR for ever. */
		if (key == ERR ? !isatty(keyboard) : !take_key(top, key))
			return 0;
		if (still || monotonic_ns() < top->due)
			continue;
		if (advance(top))
			return -1;
		top->due = monotonic_ns() + top->sampler.interval;
	}
}

static int display(struct top *top)
{
	FILE *keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	SCREEN *terminal;
	int err;

	if (!keyboard)
		return fail("top cannot read keys from /dev/tty: %m");
	setlocale(LC_CTYPE, "");
	terminal = newterm(NULL, stdout, keyboard);
	if (terminal) {
		cbreak();
		noecho();
		keypad(stdscr, true);
		curs_set(0);
		set_escdelay(ESCAPE_MS);
		top_colors();
		err = loop(top, fileno(keyboard));
		endwin();
		delscreen(terminal);
	} else {
		err = fail("this terminal is unknown; set TERM, as in: TERM=vt100 psiscope top");
	}
	if (keyboard != stdin)
		fclose(keyboard);
	return err;
}

int top_main(struct options *opts)
{
	struct top top = {
		.screen = { .opts = opts, .checker.opts = opts },
		.digest.waits = ALL_WAITS,
		.coverage.opts = opts,
		.sampler = {
			.interval = options_interval(opts, NSEC_PER_SEC),
			.sample = top_sample,
			.events.event = top_event,
			.arg = &top,
		},
	};
	int err;

	if (!isatty(STDOUT_FILENO))
		return fail("top needs a terminal; for a pipe or a file, use show or explain");
	sampler_watch(opts);
	gatherer_open_alone(&top.gatherer, opts->src, &opts->group);
	err = options_enabled(opts, NULL) || advance(&top) ? -1 : display(&top);

	checker_free(&top.screen.checker);
	cgroup_table_free(&top.screen.table);
	digest_free(&top.digest);
	gatherer_close(&top.gatherer);
	coverage_free(&top.coverage);
	free(top.screen.hole.text);
	free(top.screen.entered);
	stalls_free(&top.stalls);
	stalls_free(&top.screen.stalls);
	free(top.screen.no_stalls);
	return err;
}
