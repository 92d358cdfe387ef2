// SPDX-License-Identifier: GPL-2.0
/* The picture: any lanes, a panel per resource, and any heat map, on one axis of time. */
#include "plot_canvas.h"

/* In pixels. */
#define TOP		84
#define TALL_PANEL	80
#define LOW_PANEL	40
#define HEADING		34
#define MARK		5
/* Whatever is drawn of a stall is at least this wide. */
#define HAIR		0.8

#define HEAT_LEVELS	10
/* The least part of a column that still shows in the heat map. */
#define FAINTEST	0.001
#define LISTED		5

static const char style[] =
"<style>text{font:12px sans-serif;fill:#333}.title{font-size:16px;font-weight:bold}\n"
".head{font-weight:bold}.end{text-anchor:end}.mid{text-anchor:middle}\n"
".grid{stroke:#ddd}.frame{fill:none;stroke:#999}.some{fill:#9ecae1}.full{fill:#2171b5}\n"
".avg{fill:none;stroke:#222;stroke-width:1.5}.heat{fill:#b34700}.gap{fill:url(#gap)}\n"
".peak{fill:#f28e2b}.episode{fill:#7b3294}\n"
".some,.full,.heat,.grid,.frame{shape-rendering:crispEdges}\n"
".faint{fill:#666;font-weight:normal}.fold{fill:#fff;stroke:#999}.incident{opacity:0}\n"
".stem{stroke:#000}.kill{stroke:#000;stroke-width:3}\n"
".event{fill:#fff;stroke:#000;stroke-width:1.5}.solid{fill:#000}\n"
".growth{fill:none;stroke:#000;stroke-width:1.5;stroke-dasharray:4 3}\n"
".grey .some{fill:#bbb}.grey .full{fill:#777}.grey .peak{fill:#e2e2e2}\n"
".underflow{stroke:#d00;fill:#d00}.late{stroke:#85c;fill:#85c}</style>\n"
"<pattern id=\"gap\" width=\"6\" height=\"6\" patternUnits=\"userSpaceOnUse\">\n"
"<path d=\"M0 6L6 0\" stroke=\"#999\"/></pattern>\n"
"<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";

static const struct resource {
	const char *name;
	int some;
	int full;
} resources[] = {
	{ "cpu", PSISCOPE_CPU_SOME, PSISCOPE_CPU_FULL },
	{ "memory", PSISCOPE_MEM_SOME, PSISCOPE_MEM_FULL },
	{ "io", PSISCOPE_IO_SOME, PSISCOPE_IO_FULL },
	{ "irq", PSISCOPE_IRQ_FULL, PSISCOPE_IRQ_FULL },
};

static bool known(const struct column *column)
{
	return column->covered > 0 && !column->gap;
}

static double fraction(const struct column *column, double ns)
{
	if (ns >= column->covered)
		return 1;
	return ns / column->covered;
}

static void heading(const struct canvas *c)
{
	const struct picture *picture = c->picture;
	const struct origin *origin = picture->origin;
	const struct episodes *episodes = picture->episodes;

	fprintf(c->out, "<text class=\"title\" x=\"%d\" y=\"28\">Pressure of %s", LEFT,
		only_if(!origin->system, "cgroup "));
	escape(c->out, origin_name(origin), ESCAPE_XML);
	fprintf(c->out, "</text>\n<text x=\"%d\" y=\"48\">%llu sample%s over %s", LEFT,
		picture->samples, plural(picture->samples),
		long_duration(c->plot->span + c->plot->folded).s);
	if (c->plot->wall)
		fprintf(c->out, " from %s", plot_start(picture).s);
	if (!origin->flight)
		fprintf(c->out, ", %llu episode%s", episodes->found, plural(episodes->found));
	if (episodes->found > episodes->nr)
		fprintf(c->out, " (the worst %zu marked)", episodes->nr);
	fputs(only_if(*origin->release, ", Linux "), c->out);
	escape(c->out, origin->release, ESCAPE_XML);
	fprintf(c->out, ", via %s%s%s</text>\n", origin->via,
		only_if(origin->cut, "; the recording is cut short"),
		only_if(!origin->watched && !origin->flight, "; anomalies were not watched for"));
}

static void legend(const struct canvas *c)
{
	static const char *const keys[] = { "some", "full", "peak", "gap", "episode" };
	int x = LEFT + INNER - 450, y = c->y + HEADING - 14;

	/* A flight recording has its incidents in the lanes, and no episodes. */
	for (int i = 0; i < ARRAY_SIZE(keys) - c->picture->origin->flight; i++) {
		box(c, keys[i], x, y - 10, 16, 11);
		label(c, "key", x + 20, y, keys[i]);
		x += 36 + 7 * (int)strlen(keys[i]);
	}
	fprintf(c->out, "<path class=\"avg\" d=\"M%d %dh16\"/>\n", x, y - 4);
	label(c, "key", x + 20, y, "avg10 of some");
}

/* The height of a column's stall, or else of its avg10, in pixels; -1 where that is unknown. */
static int height_of(const struct canvas *c, int i, int state, bool stall)
{
	const struct column *column = &c->plot->columns[MIN(i, c->used - 1)];

	if (i == c->used || !known(column))
		return -1;
	if (stall)
		return (int)(0.5 + c->panel * fraction(column, column->stall[state]));
	return (int)(0.5 + c->panel * (double)column->avg10[state] / WHOLE);
}

/* A line in steps, which a gap breaks; for an area, closed along the base. */
static void series(const struct canvas *c, const char *class, int state, bool area)
{
	int base = c->y + c->panel;

	fprintf(c->out, "<path class=\"%s\" d=\"", class);
	for (int i = 0, before = -1; i <= c->used; i++) {
		int height = height_of(c, i, state, area);

		if (height == before)
			continue;
		if (before >= 0)
			fprintf(c->out, "H%.1f", x_of(c->plot, i));
		else if (area)
			fprintf(c->out, "M%.1f %d", x_of(c->plot, i), base);
		else
			fprintf(c->out, "M%.1f %d", x_of(c->plot, i), base - height);
		if (height >= 0 || area)
			fprintf(c->out, "V%d", base - MAX(height, 0));
		before = height;
	}
	fputs("\"/>\n", c->out);
}

/* In pixels; 0 where the mean of its column shows as much. A stall of 1% is never lost. */
static int peak_height(const struct canvas *c, int part, int state)
{
	const struct plot *plot = c->plot;
	const struct column *column = &plot->columns[part / PEAKS_PER_COLUMN];
	u32 peak = plot->peaks[part][state];
	int height = MAX(2, (int)(c->panel * peak + WHOLE / 2) / WHOLE);

	if (peak < NOTABLE ||
	    (known(column) && height <= 1 + c->panel * fraction(column, column->stall[state])))
		return 0;
	return height;
}

static void peaks(const struct canvas *c, int state)
{
	const struct plot *plot = c->plot;
	int parts = c->used * PEAKS_PER_COLUMN;
	u64 step = plot->width / PEAKS_PER_COLUMN;

	fputs("<path class=\"peak\" d=\"", c->out);
	for (int i = 0, end; i < parts; i = end) {
		int height = peak_height(c, i, state);
		double x = x_at(plot, i * step);

		for (end = i; end < parts && peak_height(c, end, state) == height;)
			end++;
		if (height)
			fprintf(c->out, "M%.1f %dv-%dh%.1fv%dz", x, c->y + c->panel, height,
				MAX(HAIR, x_at(plot, end * step) - x), height);
	}
	fputs("\"/>\n", c->out);
}

/* Along the top of the panel. Each tells of itself and its reasons when it is pointed at. */
static void mark(const struct canvas *c, const struct episode *episode)
{
	double x = x_when(c->plot, episode->start.now);
	double end = x_when(c->plot, episode->start.now + episode->duration);
	struct string words;

	string_open(&words);
	say(words.file, "%s: %s lost in %s", moment_word(c->picture->origin, episode->start).s,
	    long_duration(episode->stall).s, episode->cgroup->path);
	tell_episode_reasons(words.file, episode);

	fprintf(c->out,
		"<rect class=\"episode\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\">",
		x, c->y - MARK - 1, MAX(HAIR, end - x), MARK);
	hover(c, &words);
	fputs("</rect>\n", c->out);
}

static void panel(struct canvas *c, const struct resource *resource)
{
	static const char *const ticks[] = { "100%", "50%", "0" };
	bool full = c->plot->states & BIT(resource->full);

	fprintf(c->out, "<text class=\"head\" x=\"%d\" y=\"%d\">%s%s%s</text>\n", LEFT, c->y - 11,
		resource->name, only_if(c->picture->origin->flight, ", in all"),
		only_if(!full, " (full is absent)"));
	for (int i = 0; i < 3; i++)
		label(c, "end", LEFT - 6, c->y + i * c->panel / 2 + 4, ticks[i]);
	fprintf(c->out, "<path class=\"grid\" d=\"M%d %dh%d\"/>\n", LEFT, c->y + c->panel / 2,
		INNER);
	for_each_of(episode, c->picture->episodes->list, c->picture->episodes->nr) {
		if (episode->state == resource->some)
			mark(c, episode);
	}
	peaks(c, resource->some);
	series(c, "some", resource->some, true);
	if (full)
		series(c, "full", resource->full, true);
	series(c, "avg", resource->some, false);
	frame(c, c->panel);
}

static int heat_state(const struct picture *picture)
{
	const struct plot *plot = picture->plot;
	int worst = PSISCOPE_CPU_SOME;
	double sums[PSISCOPE_NR_STALLS] = {};

	if (picture->state >= 0)
		return picture->state;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		for (int i = 0; i < PLOT_COLUMNS; i++)
			sums[s] += plot->columns[i].stall[s];
	}
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (sums[s] > sums[worst])
			worst = s;
	}
	return worst;
}

static int heat_level(const struct column *column, int row, int state)
{
	double part = fraction(column, column->heat[row][state]);

	if (!known(column))
		return 0;
	return MAX(part >= FAINTEST, (int)(0.5 + HEAT_LEVELS * part));
}

static void heat_cell(const struct canvas *c, double x, int y, double width, int height, int level)
{
	fprintf(c->out, "<rect class=\"heat\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" ",
		x, y, width, height);
	fprintf(c->out, "opacity=\"%.1f\"/>\n", (double)level / HEAT_LEVELS);
}

static int row_height(const struct plot *plot)
{
	if (plot->rows <= 12)
		return 20;
	return 256 / (int)plot->rows;
}

static void heat_row(const struct canvas *c, int row, int state)
{
	const struct plot *plot = c->plot;
	int height = row_height(plot), y = c->y + row * height;
	char name[16];

	snprintf(name, sizeof(name), "CPU %u", plot->first_cpus[row]);
	if (row % ((15 + height) / height) == 0)
		label(c, "end", LEFT - 6, y + height / 2 + 4, name);
	for (int i = 0, end; i < c->used; i = end) {
		int level = heat_level(&plot->columns[i], row, state);

		for (end = i;
		     end < c->used && heat_level(&plot->columns[end], row, state) == level;)
			end++;
		if (level)
			heat_cell(c, x_of(plot, i), y, x_of(plot, end) - x_of(plot, i), height,
				  level);
	}
}

static void heat_map(struct canvas *c)
{
	const struct plot *plot = c->plot;
	int state = heat_state(c->picture), x = LEFT + INNER - 140;

	fprintf(c->out, "<text class=\"head\" x=\"%d\" y=\"%d\">%s by CPU", LEFT, c->y - 8,
		psiscope_state_names[state]);
	if (plot->per_row > 1)
		fprintf(c->out, ", the worst of each %u", plot->per_row);
	fputs("</text>\n", c->out);
	label(c, "end", x - 4, c->y - 8, "0");
	for (int level = 1; level <= HEAT_LEVELS; level++, x += 10)
		heat_cell(c, x, c->y - 18, 10, 11, level);
	label(c, "key", x + 4, c->y - 8, "100%");

	for (int row = 0; row < plot->rows; row++)
		heat_row(c, row, state);
	frame(c, (int)plot->rows * row_height(plot));
}

/* Each is marked from the height of the axis, @base, to the top. */
static void anomalies(struct canvas *c, int base)
{
	const struct plot *plot = c->plot;
	const struct findings *all = c->picture->anomalies;

	for (size_t i = 0; i < all->nr; i++) {
		const struct finding *f = all->list[i];
		u64 at = less(f->seen.time, plot->origin);
		const char *class = "late";
		char *words = finding_words(f);

		if (f->seen.check->error)
			class = "underflow";
		fprintf(c->out, "<path class=\"%s\" d=\"M%.1f %dV%dl-4 -7h8l-4 7\"><title>",
			class, x_when(plot, f->seen.time), base, TOP);
		escape(c->out, words, ESCAPE_XML);
		fputs("</title></path>\n", c->out);
		if (i < LISTED) {
			c->y += LINE;
			label(c, "end", LEFT - 6, c->y, duration(at).s);
			label(c, "note", LEFT, c->y, words);
		}
		free(words);
	}
	if (all->nr <= LISTED)
		return;
	c->y += LINE;
	fprintf(c->out, "<text x=\"%d\" y=\"%d\">and %llu more</text>\n", LEFT, c->y,
		all->nr + all->unlisted - LISTED);
}

/* In the place of the anomalies, of which such a source has none. */
static void wants(struct canvas *c)
{
	for_each_of(better, c->picture->origin->better, c->picture->origin->nr_better) {
		c->y += LINE;
		fprintf(c->out, "<text x=\"%d\" y=\"%d\">--source %s would add %s.</text>\n",
			LEFT, c->y, better->via, better->adds);
	}
}

/* At the foot: the times that are covered, and the gaps. */
static void coverage(struct canvas *c)
{
	struct string words;

	string_open(&words);
	tell_coverage(words.file, c->picture->origin);
	string_close(&words);
	for (const char *one = NULL; (one = next_sentence(&words, one));) {
		c->y += LINE;
		label(c, "times", LEFT + LINE * (*one == ' '), c->y, one);
	}
	free(words.text);
}

static void draw(struct canvas *c)
{
	bool flight = c->picture->origin->flight;
	int panels = 3 + !!(c->plot->states & BIT(PSISCOPE_IRQ_FULL)), base;

	heading(c);
	if (flight) {
		lanes(c);
		c->y += LINE / 2;
		c->panel = LOW_PANEL;
	}
	/* Beside lanes, a colour stands for a cause and for nothing else. */
	fprintf(c->out, "<g%s>\n", only_if(flight, " class=\"grey\""));
	legend(c);
	for (int i = 0; i < panels; i++) {
		c->y += HEADING;
		panel(c, &resources[i]);
	}
	fputs("</g>\n", c->out);
	if (c->plot->rows) {
		c->y += HEADING;
		heat_map(c);
	}
	base = c->y;
	axis(c);
	c->y += LINE / 2;
	anomalies(c, base);
	wants(c);
	if (flight)
		lanes_story(c);
	coverage(c);
}

/* The height is known only once all is drawn. */
void plot_svg(FILE *out, const struct picture *picture)
{
	const struct plot *plot = picture->plot;
	struct canvas c = { .picture = picture,
			    .plot = plot,
			    .used = (int)(plot->span / plot->width) + 1,
			    .y = TOP - HEADING,
			    .panel = TALL_PANEL };
	struct string body;

	string_open(&body);
	c.out = body.file;
	draw(&c);
	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" ",
		WIDTH, c.y + LINE);
	fprintf(out, "viewBox=\"0 0 %d %d\">\n%s%s</svg>\n", WIDTH, c.y + LINE, style,
		string_close(&body));
	free(body.text);
}
