// SPDX-License-Identifier: GPL-2.0
/* psiscope plot: one pass over the samples, in constant memory. */
#include <stdlib.h>
#include <unistd.h>

#include "analysis/interval.h"
#include "cmd.h"
#include "core/decode.h"
#include "core/names.h"
#include "plot.h"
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
		if (i)
			columns[i] = columns[2 * i];
	}
	memset(columns + PLOT_COLUMNS / 2, 0, sizeof(plot->columns) / 2);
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

/* Spread the interval over the columns that it touches. */
static void append(struct plotter *p)
{
	struct plot *plot = &p->plot;
	u64 elapsed = p->interval.elapsed;
	u64 end = plot->span + elapsed;

	fill_column(&p->fresh, &p->interval, plot->per_row);
	while (end / plot->width >= PLOT_COLUMNS)
		widen(plot);
	while (plot->span < end) {
		u64 room = plot->width - plot->span % plot->width;
		u64 part = end - plot->span < room ? end - plot->span : room;

		add_column(&plot->columns[plot->span / plot->width], &p->fresh,
			   (double)part / (double)elapsed, plot_rows(plot));
		plot->span += part;
	}
}

static int plot_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct plotter *p = arg;
	struct plot *plot = &p->plot;

	if (!plot->samples++) {
		plot->origin = snap->now;
		plot->per_row = (snap->nr_cpus + PLOT_ROWS - 1) / PLOT_ROWS ?: 1;
		copy_snapshot(&plot->last, snap);
	}
	if (snap->nr_cpus != plot->last->nr_cpus)
		return fail("the number of CPUs changes at sample %llu", plot->samples);
	if (snap->now > plot->last->now) {
		interval_measure(&p->interval, plot->last, snap);
		append(p);
		copy_snapshot(&plot->last, snap);
	}
	return 0;
}

static int plot_event(const struct psiscope_event *event, void *p)
{
	return checker_event(&((struct plotter *)p)->plot.anomalies, event);
}

static int gather(struct plotter *p, const struct options *opts)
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
		return fail("--state is for the map of CPUs, which the pressure files lack");
	plot->opts = opts;
	plot->anomalies.opts = opts;
	plot->width = NSEC_PER_MSEC / 16;
	sampler_watch(opts);
	if (options_enabled(opts, NULL) || sampler_run(&sampler, opts))
		return -1;
	if (!plot->span && opts->src->rounded)
		return fail("it takes two readings of the pressure files to plot anything");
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

static int draw(const struct plot *plot)
{
	int fd = options_create(plot->opts);
	FILE *out;
	int err;

	if (fd < 0)
		return -1;
	out = fdopen(fd, "w");
	if (!out) {
		close(fd);
		return fail("cannot write the plot: %m");
	}
	plot_svg(out, plot);
	err = ferror(out);
	return fclose(out) || err ? fail("cannot write the plot: %m") : 0;
}

int plot_main(struct options *opts)
{
	struct plotter *p = xzalloc(sizeof(*p));
	int err = gather(p, opts) ? -1 : draw(&p->plot);

	checker_free(&p->plot.anomalies);
	interval_free(&p->interval);
	free(p->plot.last);
	free(p);
	return err;
}
