// SPDX-License-Identifier: GPL-2.0
/* psiscope top: the clock and the keys. */
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd.h"
#include "sampler.h"
#include "top.h"
#include "util/util.h"

/* A check walks every task and group, so it runs less often than the screen. */
#define CHECK_NS	(2 * NSEC_PER_SEC)
/* The first screen is of one instant, and soon gives way to a measured one. */
#define FIRST_NS	(250 * NSEC_PER_MSEC)
/* More than any terminal has lines for. */
#define FINDINGS_KEPT	256

struct top {
	struct screen screen;
	struct sampler sampler;
	struct psiscope_snapshot *latest;
	struct stalls stalls;
	u64 checked;
};

static int top_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct top *top = arg;
	bool live = top->screen.opts->src->kind == SOURCE_LIVE;

	copy_snapshot(&top->latest, snap);
	if (live && top->checked && monotonic_ns() - top->checked < CHECK_NS)
		return 0;
	top->checked = monotonic_ns();
	findings_trim(&top->screen.checker.findings, FINDINGS_KEPT);
	return checker_check(&top->screen.checker, snap);
}

static int top_event(const struct psiscope_event *event, void *top)
{
	return checker_event(&((struct top *)top)->screen.checker, event);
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

/* Move on by one interval: of the clock, or of a recording. */
static int advance(struct top *top)
{
	struct screen *screen = &top->screen;
	const struct options *opts = screen->opts;
	struct sampler *sampler = &top->sampler;
	int end = 0;

	if (screen->snap && opts->src->kind == SOURCE_REPLAY) {
		while (!end && sampler->elapsed < screen->position + sampler->interval)
			end = sampler_step(sampler, opts);
	} else {
		end = sampler_take(sampler, opts);
	}
	if (end < 0)
		return -1;
	screen->ended = end || opts->src->kind == SOURCE_INSTANT;
	screen->position = sampler->elapsed;
	if (screen->by_task)
		sample_tasks(top);

	if (!end || top->latest->now != screen->snap->now) {
		interval_measure(&screen->interval, screen->snap, top->latest);
		copy_snapshot(&screen->snap, top->latest);
		if (sample_cgroups(&screen->table, opts->src))
			return -1;
	}
	return 0;
}

/* Returns false to quit. */
static bool take_key(struct top *top, int key)
{
	struct screen *screen = &top->screen;

	if (key == 't') {
		screen->by_task = !screen->by_task;
		stalls_free(&top->stalls);
		if (screen->by_task)
			sample_tasks(top);
	}
	if (key == ' ')
		screen->paused = !screen->paused;
	if (key == 'z')
		screen->zoomed = !screen->zoomed;
	if (key == KEY_LEFT || key == KEY_RIGHT)
		screen->page += key == KEY_RIGHT ? 1 : -1;
	if (key == KEY_RESIZE || key == '\f')
		clear();
	return key != 'q' && key != 'Q';
}

static int loop(struct top *top, int keyboard)
{
	struct screen *screen = &top->screen;
	u64 due = monotonic_ns() + (screen->opts->src->pace ?: FIRST_NS);

	for (;;) {
		bool still = screen->paused || screen->ended;
		u64 now = monotonic_ns();
		int key;

		top_draw(screen);
		timeout(still ? -1 : due > now ? (int)((due - now) / NSEC_PER_MSEC) + 1 : 0);
		key = getch();
		/* A terminal that has hung up would give ERR for ever. */
		if (key == ERR ? !isatty(keyboard) : !take_key(top, key))
			return 0;
		/* The first shares of the tasks are of a whole interval too. */
		if (key == 't')
			due = monotonic_ns() + top->sampler.interval;
		if (still || monotonic_ns() < due)
			continue;
		if (advance(top))
			return -1;
		due = monotonic_ns() + top->sampler.interval;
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
	err = options_enabled(opts, NULL) || advance(&top) ? -1 : display(&top);

	checker_free(&top.screen.checker);
	cgroup_table_free(&top.screen.table);
	interval_free(&top.screen.interval);
	free(top.screen.snap);
	free(top.latest);
	stalls_free(&top.stalls);
	stalls_free(&top.screen.stalls);
	free(top.screen.no_stalls);
	return err;
}
