/* SPDX-License-Identifier: GPL-2.0 */
/* A recording of any length, reduced to a fixed number of columns. */
#ifndef PSISCOPE_PLOT_H
#define PSISCOPE_PLOT_H

#include <stdio.h>

#include "analysis/episodes.h"
#include "checker.h"
#include "coverage.h"
#include "util/units.h"

#define PLOT_COLUMNS	512
#define PLOT_ROWS	64
/* Peaks are kept for parts of a column, so that neighbours stay apart. */
#define PEAKS_PER_COLUMN	8
#define PLOT_PEAKS	(PLOT_COLUMNS * PEAKS_PER_COLUMN)
#define MARKS_MAX	2000

/**
 * struct column - a stretch of time
 * @covered: how much of it is known, ns
 * @gap: whether any of it lies in a gap
 * @wall: the time of day at its beginning, as the clock was set at its end; or 0
 * @stall: the weighted stall time in it, ns
 * @avg10: the stored avg10 at its end, in hundredths of a percent
 * @heat: for each row, the time in each state of its worst CPU, ns
 */
struct column {
	double covered;
	bool gap;
	u64 wall;
	double stall[PSISCOPE_NR_STALLS];
	u32 avg10[PSISCOPE_NR_STALLS];
	double heat[PLOT_ROWS][PSISCOPE_NR_STATES];
};

/**
 * struct plot - all that is drawn
 * @opts: the options
 * @last: the latest sample
 * @samples: their number
 * @origin: the time at which the first column begins, ns
 * @span: from there to the end, ns
 * @width: of a column, ns; doubles whenever they are used up
 * @per_row: the CPUs in a row of the heat map
 * @anomalies: the watcher's
 * @coverage: the times of a recording, and its gaps
 * @marks: the worst episodes
 * @nr_marks: their number
 * @episodes: the number of all
 * @first_wall: the time of day of the first sample, or 0
 * @last_wall: and of the latest
 * @columns: the columns
 * @peaks: in each part of them, the highest pressure between two samples, in hundredths
 *	of a percent
 */
struct plot {
	const struct options *opts;
	struct psiscope_snapshot *last;
	u64 samples;
	u64 origin;
	u64 span;
	u64 width;
	u32 per_row;
	struct checker anomalies;
	struct coverage coverage;
	struct episode *marks;
	size_t nr_marks;
	u64 episodes;
	u64 first_wall;
	u64 last_wall;
	struct column columns[PLOT_COLUMNS];
	u16 peaks[PLOT_PEAKS][PSISCOPE_NR_STALLS];
};

/* Of the heat map. */
static inline u32 plot_rows(const struct plot *plot)
{
	return (plot->last->nr_cpus + plot->per_row - 1) / plot->per_row;
}

/* Takes each tick of the axis of time: where it is, in ns from the origin, and its label. */
typedef void plot_tick_fn(u64 at, const char *label, void *arg);
void plot_ticks(const struct plot *plot, plot_tick_fn *fn, void *arg);

/* When a plot that has a time of day begins. */
struct word plot_start(const struct plot *plot);

void plot_svg(FILE *out, const struct plot *plot);

#endif
