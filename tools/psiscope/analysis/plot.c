// SPDX-License-Identifier: GPL-2.0
/* Frames, spread over the columns of a plot in one pass. */
#include "rules.h"

#define FIRST_WIDTH	(8 * NSEC_PER_USEC * PEAKS_PER_COLUMN)
/* In a recording with the time of day, a gap of this length is folded. */
#define FOLDED_NS	(10ULL * NSEC_PER_SEC)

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

static void fill_column(struct column *column, const struct plot *plot, const struct track *top,
			u64 length)
{
	u64 span = length;

	column->covered = (double)length;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		column->stall[s] = (double)top->growth[s];
		column->avg10[s] = (u32)MIN(top->avg[PSISCOPE_AVG10 * PSISCOPE_NR_STALLS + s],
					    WHOLE);
	}

	if (plot->instant)
		span = cpus_longest_busy(top->cpus, top->nr_cpus);
	for (size_t i = 0; i < top->nr_cpus; i++) {
		double *heat = column->heat[i / plot->per_row];

		for (int s = 0; s < PSISCOPE_NR_STATES; s++)
			heat[s] = MAX(heat[s],
				      column->covered / WHOLE * ratio(top->cpus[i].time[s], span));
	}
}

static void add_peaks(struct plot *plot, const struct column *fresh, u64 length)
{
	u64 step = plot->width / PEAKS_PER_COLUMN, end = plot->span + length;

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		u32 level = (u32)MIN(fresh->stall[s] * WHOLE / (double)length, WHOLE);

		for (u64 i = plot->span / step; i <= (end - 1) / step; i++)
			plot->peaks[i][s] = MAX(plot->peaks[i][s], level);
	}
}

/* Spread @fresh, which lasts from the end of the plot until @until, over the columns. */
static void append(struct plot *plot, const struct column *fresh, struct instant until)
{
	u64 end = less(until.now, plot->origin + plot->folded), length = less(end, plot->span);

	if (fresh->gap && until.wall && length >= FOLDED_NS) {
		*APPEND(plot->folds, plot->nr_folds) = (struct fold){
			plot->span, until.now - length, length
		};
		plot->folded += length;
		return;
	}
	while (end / plot->width >= PLOT_COLUMNS)
		widen(plot);
	if (length && !fresh->gap)
		add_peaks(plot, fresh, length);
	while (plot->span < end) {
		u64 into = plot->span % plot->width;
		u64 part = MIN(end - plot->span, plot->width - into);
		struct column *column = &plot->columns[plot->span / plot->width];

		add_column(column, fresh, (double)part / (double)length, plot->rows);
		if (until.wall)
			column->wall = until.wall - (end - plot->span + into);
		plot->span += part;
	}
}

/* An instant is drawn only if no frame follows it. */
static void begin(struct plot *plot, const struct frame *frame, const struct track *top)
{
	memset(plot, 0, sizeof(*plot));
	plot->instant = frame->instant;
	plot->origin = less(frame_start(frame).now, frame->age);
	plot->wall = frame_start(frame).wall;
	plot->width = FIRST_WIDTH;
	plot->nr_cpus = top->nr_cpus;
	plot->per_row = MAX(howmany(plot->nr_cpus, PLOT_ROWS), 1);
	plot->rows = howmany(plot->nr_cpus, plot->per_row);
	for (u32 row = 0; row < plot->rows; row++)
		plot->first_cpus[row] = top->cpus[row * plot->per_row].id;
}

int plot_add(struct plot *plot, const struct frame *frame, const struct track *top)
{
	static const struct column gap = { .gap = true };
	struct column fresh = {};

	if (!plot->width || plot->instant)
		begin(plot, frame, top);
	if (top->nr_cpus != plot->nr_cpus)
		return fail("the number of CPUs changes after %s", long_duration(plot->span).s);
	plot->states |= top->states;

	if (!plot->instant)
		append(plot, &gap, frame_start(frame));
	fresh.gap = frame->hole || top->gap || !top->states;
	if (!fresh.gap)
		fill_column(&fresh, plot, top, frame->elapsed + frame->age);
	append(plot, &fresh, frame_end(frame));
	return 0;
}
