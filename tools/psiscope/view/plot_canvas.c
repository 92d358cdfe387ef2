// SPDX-License-Identifier: GPL-2.0
/* The axis of time, on which each folded gap is a narrow band; and the plainest shapes. */
#include "plot_canvas.h"

/* A band is this wide, unless they would be wider than that together. */
#define FOLD		16.0
#define ALL_FOLDS	160.0

static double fold_width(const struct plot *plot)
{
	if (!plot->nr_folds)
		return 0;
	return MIN(FOLD, ALL_FOLDS / (double)plot->nr_folds);
}

/* Where @ns is, to the right of so many @folds. */
static double x_after(const struct plot *plot, u64 ns, size_t folds)
{
	double room = INNER - fold_width(plot) * (double)plot->nr_folds, part = 1;

	if (ns < plot->span)
		part = (double)ns / (double)plot->span;
	return LEFT + room * part + fold_width(plot) * (double)folds;
}

static bool lies_before(const void *fold, const void *ns)
{
	return ((const struct fold *)fold)->at < *(const u64 *)ns;
}

double x_at(const struct plot *plot, u64 ns)
{
	return x_after(plot, ns, lower_bound(&ns, plot->folds, plot->nr_folds, sizeof(struct fold),
					     lies_before));
}

double x_of(const struct plot *plot, int column)
{
	return x_at(plot, column * plot->width);
}

static bool has_ended(const void *fold, const void *now)
{
	const struct fold *f = fold;

	return f->from + f->duration <= *(const u64 *)now;
}

double x_when(const struct plot *plot, u64 now)
{
	size_t passed = lower_bound(&now, plot->folds, plot->nr_folds, sizeof(struct fold),
				    has_ended);
	u64 ns = less(now, plot->origin);

	if (passed) {
		const struct fold *last = &plot->folds[passed - 1];

		ns = last->at + now - (last->from + last->duration);
	}
	if (passed < plot->nr_folds)
		ns = MIN(ns, plot->folds[passed].at);
	return x_after(plot, ns, passed);
}

void label(const struct canvas *c, const char *class, double x, int y, const char *text)
{
	fprintf(c->out, "<text class=\"%s\" x=\"%.1f\" y=\"%d\">", class, x, y);
	escape(c->out, text, ESCAPE_XML);
	fputs("</text>\n", c->out);
}

void box(const struct canvas *c, const char *class, double x, int y, double width, int height)
{
	fprintf(c->out, "<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>\n",
		class, x, y, width, height);
}

void hover(const struct canvas *c, struct string *words)
{
	string_close(words);
	fputs("<title>", c->out);
	for (const char *one = NULL; (one = next_sentence(words, one));) {
		fputs(only_if(one != words->text, "&#10;"), c->out);
		escape(c->out, one, ESCAPE_XML);
	}
	fputs("</title>", c->out);
	free(words->text);
}

static void bands(const struct canvas *c, const char *class, int height)
{
	const struct plot *plot = c->plot;

	fprintf(c->out, "<path class=\"%s\" d=\"", class);
	for (size_t i = 0; i < plot->nr_folds; i++)
		fprintf(c->out, "M%.1f %dh%.2fv%dh-%.2fz", x_after(plot, plot->folds[i].at, i),
			c->y, fold_width(plot), height, fold_width(plot));
	fputs("\"/>\n", c->out);
}

void frame(struct canvas *c, int height)
{
	const struct plot *plot = c->plot;

	for (int i = 0, end; i < c->used; i = end + 1) {
		for (end = i; end < c->used && plot->columns[end].gap;)
			end++;
		if (end > i)
			box(c, "gap", x_of(plot, i), c->y, x_of(plot, end) - x_of(plot, i), height);
	}
	/* A column may lie on both sides of a fold, and so has been drawn across its band. */
	if (plot->nr_folds) {
		bands(c, "fold", height);
		bands(c, "gap", height);
	}
	box(c, "frame", LEFT, c->y, INNER, height);
	c->y += height;
}

static void tick(u64 at, const char *text, void *arg)
{
	const struct canvas *c = arg;
	double x = x_at(c->plot, at);

	fprintf(c->out, "<path class=\"frame\" d=\"M%.1f %dv5\"/>", x, c->y);
	label(c, "mid", x, c->y + LINE, text);
}

static void name_folds(const struct canvas *c)
{
	const struct plot *plot = c->plot;
	double free_from = 0;

	for (size_t i = 0; i < plot->nr_folds; i++) {
		double x = x_after(plot, plot->folds[i].at, i) + fold_width(plot) / 2, half;
		struct word words;

		snprintf(words.s, sizeof(words.s), "%.24s folded",
			 long_duration(plot->folds[i].duration).s);
		half = (double)strlen(words.s) * LETTER / 2;
		x = MIN(x, WIDTH - half);
		if (x - half < free_from)
			continue;
		label(c, "mid faint", x, c->y + LINE, words.s);
		free_from = x + half;
	}
}

void axis(struct canvas *c)
{
	plot_ticks(c->picture, tick, c);
	c->y += LINE;
	if (c->plot->nr_folds) {
		name_folds(c);
		c->y += LINE;
	}
}
