// SPDX-License-Identifier: GPL-2.0
/*
 * No sixteen colours can be told apart by everyone. So each cause has one of Okabe and Ito's, with
 * blues for the CPU, reds and yellows for memory and the rest for I/O; and causes whose colours
 * could be confused differ in texture. Events differ in shape, and are all black and white.
 */
#include "plot_canvas.h"

/* Each is drawn in a tile of 8 by 8. */
#define PLAIN		""
#define RISING		"M-2 2l4 -4M0 8l8 -8M6 10l4 -4"
#define FALLING		"M-2 6l4 4M0 0l8 8M6 -2l4 4"
#define UPRIGHT		"M4 0v8"
#define LEVEL		"M0 4h8"
#define DOTS		"M1 2h2M5 6h2"

static const struct fill {
	const char *colour;
	const char *texture;
	const char *ink;
} fills[NR_CAUSES] = {
	[CAUSE_UNKNOWN]			= { "#ddd",	DOTS,		"#777" },
	[CAUSE_CPU_LIMIT]		= { "#0072b2",	PLAIN,		"none" },
	[CAUSE_CPU_CONTENTION]		= { "#56b4e9",	RISING,		"#fff" },
	[CAUSE_CPU_AFFINITY]		= { "#0072b2",	DOTS,		"#fff" },
	[CAUSE_CPU_REALTIME_LIMIT]	= { "#0072b2",	LEVEL,		"#fff" },
	[CAUSE_MEMORY_HIGH]		= { "#e69f00",	PLAIN,		"none" },
	[CAUSE_MEMORY_MAX]		= { "#d55e00",	UPRIGHT,	"#000" },
	[CAUSE_MEMORY_GLOBAL]		= { "#d55e00",	RISING,		"#000" },
	[CAUSE_SWAP_IN]			= { "#f0e442",	FALLING,	"#000" },
	[CAUSE_REFAULT]			= { "#f0e442",	DOTS,		"#000" },
	[CAUSE_COMPACTION]		= { "#e69f00",	LEVEL,		"#fff" },
	[CAUSE_SWAP_HIGH]		= { "#e69f00",	LEVEL,		"#000" },
	[CAUSE_IO_LIMIT]		= { "#009e73",	UPRIGHT,	"#fff" },
	[CAUSE_IO_WAIT]			= { "#a8dcc9",	PLAIN,		"none" },
	[CAUSE_IO_CONTENTION]		= { "#a8457c",	FALLING,	"#fff" },
	[CAUSE_DIRTY_THROTTLE]		= { "#009e73",	DOTS,		"#fff" },
};

/* @path starts from the middle. */
static const struct shape {
	const char *name;
	const char *class;
	const char *path;
} shapes[NR_ENTRY_KINDS] = {
	[ENTRY_OOM_KILL]	= { "OOM kill", "kill", "m-5 -5l10 10m0 -10l-10 10" },
	[ENTRY_RESTART]		= { "restart", "event", "m-3 -5l9 5l-9 5z" },
	[ENTRY_LIMIT_CHANGED]	= { "limit changed", "event", "m0 -6l6 6l-6 6l-6 -6z" },
	[ENTRY_PIDS_LIMIT]	= { "pids.max hit", "solid", "m-4 -4h8v8h-8z" },
};

#define SWATCH		26
#define BETWEEN		14

const char *mark_name(enum entry_kind kind)
{
	return shapes[kind].name;
}

void mark_open(const struct canvas *c, enum entry_kind kind, double x, int y)
{
	fprintf(c->out, "<path class=\"%s\" d=\"M%.1f %d%s\">", shapes[kind].class, x, y,
		shapes[kind].path);
}

static void define_fill(const struct canvas *c, enum cause_kind kind)
{
	const struct fill *fill = &fills[kind];

	fprintf(c->out, "<pattern id=\"cause-%s\" ", cause_words[kind].name);
	fputs("width=\"8\" height=\"8\" patternUnits=\"userSpaceOnUse\">", c->out);
	fprintf(c->out, "<rect width=\"8\" height=\"8\" fill=\"%s\"/>", fill->colour);
	if (*fill->texture)
		fprintf(c->out, "<path d=\"%s\" stroke=\"%s\" stroke-width=\"1.5\"/>",
			fill->texture, fill->ink);
	fputs("</pattern>\n", c->out);
}

/* Put the next key's @name on this line or a new one. Returns where its swatch goes. */
static int place_key(struct canvas *c, int *next, const char *name)
{
	int width = SWATCH + 4 + LETTER * (int)strlen(name), x = *next;

	if (x + width > LEFT + INNER) {
		x = LEFT;
		c->y += LINE;
	}
	label(c, "key", x + SWATCH + 4, c->y, name);
	*next = x + width + BETWEEN;
	return x;
}

void marks_legend(struct canvas *c, u32 causes, u32 events, bool has_growth)
{
	int next = LEFT, x;

	for (int kind = 0; kind < NR_CAUSES; kind++) {
		if (!(causes & BIT(kind)))
			continue;
		define_fill(c, kind);
		x = place_key(c, &next, cause_words[kind].name);
		fprintf(c->out, "<path fill=\"url(#cause-%s)\" d=\"M%d %dh%dv-14h-%dz\"/>\n",
			cause_words[kind].name, x, c->y + 3, SWATCH, SWATCH);
	}
	for (int kind = 0; kind < NR_ENTRY_KINDS; kind++) {
		if (!(events & BIT(kind)) || !shapes[kind].name)
			continue;
		x = place_key(c, &next, shapes[kind].name);
		mark_open(c, kind, x + SWATCH - 8, c->y - 4);
		fputs("</path>\n", c->out);
	}
	if (has_growth) {
		x = place_key(c, &next, "growth of memory");
		fprintf(c->out, "<path class=\"growth\" d=\"M%d %dl%d -12\"/>\n", x, c->y + 2,
			SWATCH);
	}
}
