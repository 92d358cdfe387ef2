/* SPDX-License-Identifier: GPL-2.0 */
/* A recording of any length, reduced to a fixed number of columns. */
#ifndef PSISCOPE_PLOT_H
#define PSISCOPE_PLOT_H

#include <stdio.h>

#include "checker.h"

#define PLOT_COLUMNS	512
#define PLOT_ROWS	64

/**
 * struct column - a stretch of time
 * @covered: how much of it is known, ns
 * @gap: whether any of it lies in a gap
 * @stall: the weighted stall time in it, ns
 * @avg10: the stored avg10 at its end, in hundredths of a percent
 * @heat: for each row, the time in each state of its worst CPU, ns
 */
struct column {
	double covered;
	bool gap;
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
 * @columns: the columns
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
	struct column columns[PLOT_COLUMNS];
};

/* Of the heat map. */
static inline u32 plot_rows(const struct plot *plot)
{
	return (plot->last->nr_cpus + plot->per_row - 1) / plot->per_row;
}

void plot_svg(FILE *out, const struct plot *plot);

#endif
