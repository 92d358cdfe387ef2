// SPDX-License-Identifier: GPL-2.0
/* psiscope top: a summary for each interval. */
#include <unistd.h>

#include "cmd.h"
#include "view/top.h"

/* An audit walks every task and group, so it runs less often than the screen. */
#define CHECK_NS	(2ULL * NSEC_PER_SEC)
/* The first screen is of one instant, and soon gives way to a measured one. */
#define FIRST_NS	(250 * NSEC_PER_MSEC)
/* More than any terminal has lines for. */
#define FINDINGS_KEPT	256
#define NAMED_STALLS	2048

/* @summary has the frames since the latest refresh. @checked is by CLOCK_MONOTONIC. */
struct top {
	const struct options *opts;
	struct sampler sampler;
	struct checker checker;
	struct summary summary;
	struct screen screen;
	u64 checked;
};

static int add_frame(const struct frame *frame, const struct track *track, void *arg)
{
	struct top *top = arg;
	struct coverage *coverage = &top->sampler.coverage;

	summary_add(&top->summary, frame, track);
	top->screen.when = frame_end(frame);
	if (frame->hole && coverage->nr_gaps)
		top->screen.hole = coverage->gaps[coverage->nr_gaps - 1];
	coverage->nr_gaps = 0;

	if (top->opts->src->kind == SOURCE_LIVE && top->checked &&
	    monotonic_ns() - top->checked < CHECK_NS)
		return 0;
	top->checked = monotonic_ns();
	findings_trim(&top->checker.findings, FINDINGS_KEPT);
	return checker_check(&top->checker, frame->now);
}

/* Step a recording by one interval. Samples that are an interval apart waver around it. */
static int play(struct top *top)
{
	struct sampler *sampler = &top->sampler;
	u64 until = sampler->elapsed + sampler->interval / 10 * 9;
	int end = 0;

	while (!end && sampler->elapsed < until)
		end = sampler_step(sampler);
	return end;
}

static const char *why_no_stalls(const struct top *top)
{
	if (top->summary.has & HAS_STALLS)
		return "this is a gap";
	if (top->screen.origin.flight)
		return "the recording has no stalls of tasks";
	return text_or(top->opts->no_stalls, "neither the module nor BPF accounts stalls to tasks");
}

static int advance(void *arg)
{
	struct top *top = arg;
	struct screen *screen = &top->screen;
	enum source_kind kind = top->opts->src->kind;
	const struct gap shown_hole = screen->hole;
	int end = 0;

	screen->hole = (struct gap){};
	if (kind != SOURCE_REPLAY || !top->sampler.samples)
		end = sampler_take(&top->sampler);
	if (kind == SOURCE_REPLAY && !end && !top->summary.top)
		end = play(top);
	if (end < 0)
		return -1;
	screen->ended = end || kind == SOURCE_INSTANT;
	screen->origin = options_origin(top->opts, &top->sampler);
	if (!top->summary.top) {
		screen->hole = shown_hole;
		return 0;
	}

	screen->no_stalls = why_no_stalls(top);
	table_free(&screen->table);
	tabulate_summary(&screen->table, &top->summary, screen->hole.why);
	summary_clear(&top->summary);
	return 0;
}

int top_main(struct options *opts)
{
	struct top top = { .opts = opts, .summary = { .waits = ALL_WAITS, .counters_only = true } };
	int err;

	if (!isatty(STDOUT_FILENO))
		return fail("top needs a terminal; for a pipe or a file, use show or explain");
	if (options_enabled(opts, NULL))
		return -1;
	top.sampler = options_sampler(opts, NSEC_PER_SEC, &top);
	top.sampler.frame = add_frame;
	top.screen.findings = &top.checker.findings;
	options_checker(opts, &top.checker, &top.sampler);
	sampler_watch(&top.sampler);
	sampler_open(&top.sampler, &(struct plan){ .scope = SCOPE_ALL,
						   .stalls = opts->stalls,
						   .all_cpus = true,
						   .named_stalls = NAMED_STALLS });

	err = advance(&top);
	if (!err && !top.screen.table.nr_cgroups)
		err = fail("the source has no pressure for cgroup %s", opts->group.path);
	if (!err)
		err = top_run(&top.screen, MAX(opts->src->pace, FIRST_NS), top.sampler.interval,
			      advance, &top);
	table_free(&top.screen.table);
	summary_clear(&top.summary);
	checker_free(&top.checker);
	sampler_close(&top.sampler);
	return err;
}
