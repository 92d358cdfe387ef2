/* SPDX-License-Identifier: GPL-2.0 */
/* A recording of any length, reduced to a fixed number of columns. */
#ifndef PSISCOPE_PLOT_H
#define PSISCOPE_PLOT_H

#include "core/snapshot.h"

#define PLOT_COLUMNS	512
#define PLOT_ROWS	64
/* Peaks are kept for parts of a column, so that neighbours stay apart. */
#define PEAKS_PER_COLUMN	8
#define PLOT_PEAKS	(PLOT_COLUMNS * PEAKS_PER_COLUMN)

/**
 * struct column - a stretch of time
 * @covered: how much of it is known, ns
 * @gap: whether any of it lies in a gap
 * @wall: the time of day at its beginning, as the clock was set at its end; or 0
 * @stall: the weighted stall time in it, ns
 * @avg10: the avg10 at its end, in hundredths of a percent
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

/* A long gap @from a time of the frames' clock. It lies @at a time of the plot, and takes none. */
struct fold {
	u64 at;
	u64 from;
	u64 duration;
};

/**
 * struct plot - the chosen cgroup's pressure over time
 * @states: a bit for each state that it has
 * @instant: whether it is inferred from one snapshot
 * @origin: the time at which the first column begins, ns
 * @wall: the same as a time of day, or 0
 * @span: from there to the end, without the folds, ns
 * @folds: oldest first; free them
 * @nr_folds: their number
 * @folded: the sum of their lengths, ns
 * @width: of a column, ns; doubles whenever they are used up
 * @nr_cpus: how many CPUs are known
 * @per_row: the CPUs in a row of the heat map
 * @rows: the number of those rows
 * @first_cpus: the id of the first CPU in each
 * @columns: the columns
 * @peaks: in each part of them, the highest pressure between two samples, in hundredths
 *	of a percent
 */
struct plot {
	u32 states;
	bool instant;
	u64 origin;
	u64 wall;
	u64 span;
	struct fold *folds;
	size_t nr_folds;
	u64 folded;
	u64 width;
	u32 nr_cpus;
	u32 per_row;
	u32 rows;
	u32 first_cpus[PLOT_ROWS];
	struct column columns[PLOT_COLUMNS];
	u16 peaks[PLOT_PEAKS][PSISCOPE_NR_STALLS];
};

#endif
