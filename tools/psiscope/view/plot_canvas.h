/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a plot are drawn with. Sizes are in pixels. */
#ifndef PSISCOPE_PLOT_CANVAS_H
#define PSISCOPE_PLOT_CANVAS_H

#include "words.h"

#define WIDTH		900
#define LEFT		70
#define INNER		800
#define LINE		18
/* No usual letter of the font is much wider. */
#define LETTER		7

/* @y is where the next part goes, @used the number of columns, and @panel the height of one. */
struct canvas {
	FILE *out;
	const struct picture *picture;
	const struct plot *plot;
	int used;
	int y;
	int panel;
};

/* plot_canvas.c */

/* Where the time @ns of the plot is, where a column begins, and where the frames' time @now is. */
double x_at(const struct plot *plot, u64 ns);
double x_of(const struct plot *plot, int column);
double x_when(const struct plot *plot, u64 now);

void label(const struct canvas *c, const char *class, double x, int y, const char *text);
void box(const struct canvas *c, const char *class, double x, int y, double width, int height);
/* Close and free @words, and make them what is shown when the open element is pointed at. */
void hover(const struct canvas *c, struct string *words);
/* These two move @c->y down: the gaps and the frame of what has been drawn there, and the axis. */
void frame(struct canvas *c, int height);
void axis(struct canvas *c);

/* plot_lanes.c: the legend, the lanes and their axis; and the gravest entries, in words. */
void lanes(struct canvas *c);
void lanes_story(struct canvas *c);

/* plot_marks.c: how each cause and each kind of event looks. */

/* Define the fill "#cause-NAME" of each of @causes, a bit for each; and draw their legend. */
void marks_legend(struct canvas *c, u32 causes, u32 events, bool has_growth);
/* Open the element of an event's mark, whose middle is at @x and @y. */
void mark_open(const struct canvas *c, enum entry_kind kind, double x, int y);
/* A word or two for it. */
const char *mark_name(enum entry_kind kind);

#endif
