// SPDX-License-Identifier: GPL-2.0
/* psiscope plot: one pass over the samples, in constant memory. */
#include <stdlib.h>

#include "cmd.h"
#include "core/decode.h"
#include "core/names.h"
#include "gather.h"
#include "plot.h"
#include "provenance.h"
#include "sampler.h"
#include "util/units.h"
#include "util/util.h"

/* For a live source. */
#define DEFAULT_INTERVAL	(100 * NSEC_PER_MSEC)
#define DEFAULT_DURATION	(10 * NSEC_PER_SEC)

struct plotter {
	struct plot plot;
	struct interval interval;
	struct column fresh;
	struct gatherer gatherer;
	struct episodes episodes;
};

/* Add @part of @from, which is later, to @to. */
static void add_column(struct column *to, const struct column *from, double part, u32 rows)
{
	to->gap |= from->gap;
	if (!from->covered)
		return;
	to->covered += from->covered * part;
	memcpy(to->avg10, from->avg10, sizeof(to->avg10));
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		to->stall[s] += from->stall[s] * part;
	for (u32 row = 0; row < rows; row++) {
		for (int s = 0; s < PSISCOPE_NR_STATES; s++)
			to->heat[row][s] += from->heat[row][s] * part;
	}
}

static void widen(struct plot *plot)
{
	struct column *columns = plot->columns;

	for (size_t i = 0; i < PLOT_COLUMNS / 2; i++) {
		add_column(&columns[2 * i], &columns[2 * i + 1], 1, PLOT_ROWS);
		if (columns[2 * i + 1].wall)
			columns[2 * i].wall = columns[2 * i + 1].wall - plot->width;
		if (i)
			columns[i] = columns[2 * i];
	}
	memset(columns + PLOT_COLUMNS / 2, 0, sizeof(plot->columns) / 2);
	for (size_t i = 0; i < PLOT_PEAKS / 2; i++) {
		for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
			plot->peaks[i][s] = MAX(plot->peaks[2 * i][s], plot->peaks[2 * i + 1][s]);
	}
	memset(plot->peaks + PLOT_PEAKS / 2, 0, sizeof(plot->peaks) / 2);
	plot->width *= 2;
}

static void fill_column(struct column *column, const struct interval *interval, u32 per_row)
{
	const struct psiscope_snapshot *snap = interval->snap;

	memset(column, 0, sizeof(*column));
	column->gap = interval->gap;
	if (column->gap)
		return;
	column->covered = (double)interval->elapsed;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		column->stall[s] = (double)interval->growth[s];
		column->avg10[s] = psiscope_percent(snap->avg[PSISCOPE_AVG10][s]);
	}
	for (u32 i = 0; i < snap->nr_cpus; i++) {
		double *heat = column->heat[i / per_row];

		for (int s = 0; s < PSISCOPE_NR_STATES; s++) {
			double ns = column->covered / WHOLE *
				    ratio(interval_stall(interval, i, s), interval->span);

			if (ns > heat[s])
				heat[s] = ns;
		}
	}
}

static void add_peaks(struct plot *plot, const struct interval *interval)
{
	u64 step = plot->width / PEAKS_PER_COLUMN, end = plot->span + interval->elapsed;

	for (u64 i = plot->span / step; end && i <= (end - 1) / step; i++) {
		for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
			plot->peaks[i][s] = MAX(plot->peaks[i][s], interval_level(interval, s));
	}
}

/* Spread the interval over the columns that it touches. */
static void append(struct plotter *p)
{
	struct plot *plot = &p->plot;
	u64 elapsed = p->interval.elapsed;
	u64 end = plot->span + elapsed;

	fill_column(&p->fresh, &p->interval, plot->per_row);
	while (end / plot->width >= PLOT_COLUMNS)
		widen(plot);
	if (!p->interval.gap)
		add_peaks(plot, &p->interval);
	while (plot->span < end) {
		u64 room = plot->width - plot->span % plot->width;
		u64 part = end - plot->span < room ? end - plot->span : room;
		struct column *column = &plot->columns[plot->span / plot->width];

		add_column(column, &p->fresh, (double)part / (double)elapsed, plot_rows(plot));
		if (plot->last_wall)
			column->wall =
				plot->last_wall - (end - plot->span + plot->span % plot->width);
		plot->span += part;
	}
}

static int worst_first(const void *left, const void *right)
{
	const struct episode *a = left, *b = right;

	return compare(b->stall, a->stall) ?: compare(a->began, b->began);
}

static void keep_marks(struct plot *plot, size_t nr)
{
	if (plot->nr_marks > nr)
		qsort(plot->marks, plot->nr_marks, sizeof(*plot->marks), worst_first);
	while (plot->nr_marks > nr)
		free(plot->marks[--plot->nr_marks].path);
}

static void mark_episode(struct episode *episode, void *arg)
{
	struct plot *plot = arg;

	if (episode->in_hole)
		return;
	*APPEND(plot->marks, plot->nr_marks) = *episode;
	episode->path = NULL;
	plot->episodes++;
	if (plot->nr_marks == 2UL * MARKS_MAX)
		keep_marks(plot, MARKS_MAX);
}

static int plot_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct plotter *p = arg;
	struct plot *plot = &p->plot;
	const struct frame *frame;

	if (gather(&p->gatherer, snap, &frame))
		return -1;
	if (frame)
		coverage_add(&plot->coverage, frame, frame_chosen(frame, &plot->opts->group));
	if (frame && plot->samples)
		episodes_add(&p->episodes, frame, frame_chosen(frame, &plot->opts->group));
	plot->last_wall = plot->opts->src->wall;
	if (!plot->samples++) {
		plot->first_wall = plot->last_wall;
		plot->origin = snap->now;
		plot->per_row = (snap->nr_cpus + PLOT_ROWS - 1) / PLOT_ROWS ?: 1;
		copy_snapshot(&plot->last, snap);
	}
	if (snap->nr_cpus != plot->last->nr_cpus)
		return fail("the number of CPUs changes at sample %llu", plot->samples);
	if (snap->now > plot->last->now) {
		interval_measure(&p->interval, plot->last, snap);
		if (frame && frame->hole)
			p->interval.gap = "no sample was taken";
		append(p);
		copy_snapshot(&plot->last, snap);
	}
	return 0;
}

static int plot_event(const struct psiscope_event *event, void *p)
{
	return checker_event(&((struct plotter *)p)->plot.anomalies, event);
}

static int take_samples(struct plotter *p, const struct options *opts)
{
	bool endless = opts->src->kind == SOURCE_LIVE && opts->duration == U64_MAX;
	struct plot *plot = &p->plot;
	struct sampler sampler = {
		.interval = options_interval(opts, DEFAULT_INTERVAL),
		.duration = endless ? DEFAULT_DURATION : opts->duration,
		.sample = plot_sample,
		.events.event = plot_event,
		.arg = p,
	};

	if (opts->state >= 0 && opts->src->rounded)
		return fail("--state is for the map of CPUs, and %s none", rounded_has(opts->src));
	plot->opts = opts;
	plot->anomalies.opts = opts;
	plot->coverage.opts = opts;
	plot->width = NSEC_PER_MSEC / 125 * PEAKS_PER_COLUMN;
	p->episodes = (struct episodes){ .ended = mark_episode, .arg = plot };
	gatherer_open_alone(&p->gatherer, opts->src, &opts->group);
	sampler_watch(opts);
	if (options_enabled(opts, NULL) || sampler_run(&sampler, opts))
		return -1;
	episodes_end(&p->episodes);
	coverage_end(&plot->coverage);
	keep_marks(plot, MARKS_MAX);
	if (!plot->span && opts->src->rounded)
		return fail("it takes two readings to plot anything");
	if (opts->state >= 0 && !(plot->last->states & BIT(opts->state)))
		return fail("%s is absent from this kernel", psiscope_state_names[opts->state]);

	/* One instant still tells of the time since the averages were updated. */
	if (!plot->span) {
		interval_measure(&p->interval, NULL, plot->last);
		plot->origin -= p->interval.elapsed;
		append(p);
	}
	return 0;
}

/* The picture is whole before the file is touched. */
static int draw(const struct plot *plot)
{
	struct output out;
	struct string svg;
	int err;

	if (options_output(plot->opts, &out))
		return -1;
	string_open(&svg);
	plot_svg(svg.file, plot);
	string_close(&svg);

	err = output_clear(&out);
	if (!err && write_all(out.fd, svg.text, svg.len))
		err = fail("cannot write the plot: %m");
	free(svg.text);
	if (!err && !output_sync_name(&out))
		return output_close(&out);
	output_abandon(&out);
	return -1;
}

int plot_main(struct options *opts)
{
	struct plotter *p = xzalloc(sizeof(*p));
	int err = take_samples(p, opts) ? -1 : draw(&p->plot);

	episodes_end(&p->episodes);
	keep_marks(&p->plot, 0);
	free(p->plot.marks);
	coverage_free(&p->plot.coverage);
	gatherer_close(&p->gatherer);
	checker_free(&p->plot.anomalies);
	interval_free(&p->interval);
	free(p->plot.last);
	free(p);
	return err;
}
