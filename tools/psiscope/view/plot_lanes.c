// SPDX-License-Identifier: GPL-2.0
/*
 * A lane for each of the worst cgroups. Its stalls stand as high as their pressure, its events are
 * marked along the top, and its gravest entries are named above that, as far as there is room.
 */
#include "plot_canvas.h"

#define LANE		40
/* A stall is at least this high and this wide, and marks of one kind are this far apart. */
#define LEAST		2
#define MARKS_APART	7
#define MARK_SIZE	14
#define STORY_ENTRIES	8
#define STORY_LETTERS	((WIDTH - LEFT) / LETTER + 8)

/* For each cause and each pixel of a lane, the highest stall. @area is the sum of those. */
struct heights {
	enum cause_kind kind;
	u64 stall;
	u64 area;
	u8 of[INNER + 1];
};

static int pixel_when(const struct plot *plot, u64 now)
{
	return MIN((int)(x_when(plot, now) - LEFT + 0.5), INNER);
}

static void raise_by(struct heights *heights, const struct plot *plot, const struct bar *bar)
{
	int from = MIN(pixel_when(plot, bar->start), INNER - LEAST);
	int to = MAX(pixel_when(plot, bar->start + bar->duration - 1), from + LEAST);
	u32 height = MAX((LANE * ratio(bar->stall, bar->duration) + WHOLE / 2) / WHOLE, LEAST);

	heights->stall += bar->stall;
	for (int x = from; x < to; x++) {
		heights->area += less(height, heights->of[x]);
		heights->of[x] = MAX(heights->of[x], height);
	}
}

static int largest_first(const void *left, const void *right)
{
	const struct heights *a = left, *b = right;

	if (a->area != b->area)
		return compare(b->area, a->area);
	return compare(a->kind, b->kind);
}

static void draw_cause(const struct canvas *c, const struct heights *heights)
{
	const char *name = cause_words[heights->kind].name;
	int base = c->y + LANE, before = 0;

	fprintf(c->out, "<path class=\"stall\" fill=\"url(#cause-%s)\" d=\"M%d %d", name, LEFT,
		base);
	for (int x = 0; x <= INNER; x++) {
		if (heights->of[x] != before)
			fprintf(c->out, "H%dV%d", LEFT + x, base - heights->of[x]);
		before = heights->of[x];
	}
	fprintf(c->out, "z\"><title>%s: %s lost in all</title></path>\n", name,
		long_duration(heights->stall).s);
}

/* The smaller stand in front of the larger. */
static void draw_stalls(const struct canvas *c, const struct cgroup *cgroup)
{
	const struct timeline *timeline = c->picture->timeline;
	struct heights *all = xzalloc(NR_CAUSES * sizeof(*all));

	for_each_of(bar, timeline->bars, timeline->nr_bars) {
		if (bar->cgroup != cgroup)
			continue;
		all[bar->kind].kind = bar->kind;
		raise_by(&all[bar->kind], c->plot, bar);
	}
	SORT(all, NR_CAUSES, largest_first);
	for (int i = 0; i < NR_CAUSES && all[i].area; i++)
		draw_cause(c, &all[i]);
	free(all);
}

static void hover_entry(const struct canvas *c, const struct entry *entry)
{
	struct string words;

	string_open(&words);
	fprintf(words.file, "%s: ", moment_word(c->picture->origin, entry->start).s);
	tell_entry(words.file, entry);
	tell_entry_details(words.file, entry, false);
	hover(c, &words);
}

/* The largest reason of @entry that is of @cgroup, or NULL. */
static const struct reason *reason_in(const struct entry *entry, const struct cgroup *cgroup)
{
	for_each_of(reason, entry->reasons.list, entry->reasons.nr) {
		if (entry->kind == ENTRY_INCIDENT && reason->cgroup == cgroup)
			return reason;
	}
	return NULL;
}

/* Of the incidents that begin within one pixel, only the first can be pointed at. */
static void draw_incidents(const struct canvas *c, const struct cgroup *cgroup, bool severe)
{
	const struct timeline *timeline = c->picture->timeline;
	int last = -1;

	for_each_of(each, timeline->entries, timeline->nr) {
		const struct entry *entry = *each;
		int from, to;

		if (entry->is_severe != severe || !reason_in(entry, cgroup))
			continue;
		from = pixel_when(c->plot, entry->start.now);
		to = MAX(pixel_when(c->plot, entry->start.now + entry->duration), from + LEAST);
		if (from == last)
			continue;
		last = from;
		fprintf(c->out,
			"<rect class=\"incident\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\">",
			LEFT + from, c->y, to - from, LANE);
		hover_entry(c, entry);
		fputs("</rect>\n", c->out);
	}
}

/* Only its ends are known, and its height stands for no scale but its own. */
static void draw_growth(const struct canvas *c, const struct entry *kill, double x)
{
	const struct growth *growth = &kill->kill.growth;
	u64 began = less(kill->start.now + kill->duration, growth->duration);

	fprintf(c->out, "<path class=\"growth\" d=\"M%.1f %dL%.1f %d\"/>\n",
		MIN(x_when(c->plot, began), x),
		c->y + LANE - (int)prorate(LANE, growth->from, growth->to), x, c->y);
}

static void draw_events(const struct canvas *c, const struct cgroup *cgroup)
{
	const struct timeline *timeline = c->picture->timeline;
	double free_from[NR_ENTRY_KINDS] = {};

	for_each_of(each, timeline->entries, timeline->nr) {
		const struct entry *entry = *each;
		double x = x_when(c->plot, entry->start.now);

		if (entry->kind == ENTRY_INCIDENT || x < free_from[entry->kind] ||
		    (entry->cgroup != cgroup && entry->kill.growth.cgroup != cgroup))
			continue;
		free_from[entry->kind] = x + MARKS_APART;
		if (entry->kill.growth.cgroup == cgroup)
			draw_growth(c, entry, x);
		if (entry->cgroup != cgroup)
			continue;
		fprintf(c->out, "<path class=\"stem\" d=\"M%.1f %dv%d\"/>", x, c->y, LANE);
		/* A restart comes a moment after a kill, and must not hide it. */
		if (entry->kind == ENTRY_RESTART)
			mark_open(c, entry->kind, x, c->y + LANE - MARK_SIZE / 2);
		else
			mark_open(c, entry->kind, x, c->y + MARK_SIZE / 2);
		hover_entry(c, entry);
		fputs("</path>\n", c->out);
	}
}

/* @taken has the pixels of the line above the lane that have a name already. */
static void name_entry(const struct canvas *c, const struct entry *entry,
		       const struct cgroup *cgroup, bool taken[WIDTH])
{
	const struct reason *reason = reason_in(entry, cgroup);
	struct string words;
	int x, width;

	if (!reason && entry->cgroup != cgroup)
		return;
	if (reason && reason->own_level < SIZEABLE_STALL && reason->own_stall < NSEC_PER_SEC)
		return;
	string_open(&words);
	if (reason) {
		fputs(cause_words[reason->kind].name, words.file);
		word_source_of(words.file, reason);
	} else {
		fputs(mark_name(entry->kind), words.file);
	}
	string_close(&words);

	width = (int)MIN(words.len * LETTER, INNER);
	x = MIN((int)x_when(c->plot, entry->start.now), LEFT + INNER - width);
	if (!memchr(&taken[x], true, width)) {
		memset(&taken[x], true, width);
		label(c, "cause", x, c->y - 4, words.text);
	}
	free(words.text);
}

static void draw_lane(struct canvas *c, const struct lane *lane, const struct entry **gravest,
		      size_t nr)
{
	bool taken[WIDTH] = {};
	struct string name;

	c->y += LINE + 4;
	string_open(&name);
	if (lane->cgroup->system)
		fputs("the system", name.file);
	else
		name_cgroup(name.file, lane->cgroup);
	fprintf(c->out, "<text class=\"head\" x=\"%d\" y=\"%d\">", LEFT, c->y);
	escape(c->out, string_close(&name), ESCAPE_XML);
	free(name.text);
	if (lane->stall)
		fprintf(c->out, "<tspan class=\"faint\" dx=\"8\">lost %s</tspan>",
			long_duration(lane->stall).s);
	fputs("</text>\n", c->out);

	c->y += LINE;
	for_each_of(entry, gravest, nr)
		name_entry(c, *entry, lane->cgroup, taken);
	label(c, "end faint", LEFT - 6, c->y + 9, "100%");
	label(c, "end faint", LEFT - 6, c->y + LANE, "0");
	draw_stalls(c, lane->cgroup);
	frame(c, LANE);
	c->y -= LANE;
	draw_incidents(c, lane->cgroup, false);
	draw_incidents(c, lane->cgroup, true);
	draw_events(c, lane->cgroup);
	c->y += LANE;
}

static bool has_lane(const struct timeline *timeline, const struct cgroup *cgroup)
{
	for_each_of(lane, timeline->lanes, timeline->nr_lanes) {
		if (lane->cgroup == cgroup)
			return true;
	}
	return false;
}

static void legend(struct canvas *c)
{
	const struct timeline *timeline = c->picture->timeline;
	u32 causes = 0, events = 0;
	bool has_growth = false;

	for_each_of(bar, timeline->bars, timeline->nr_bars) {
		if (has_lane(timeline, bar->cgroup))
			causes |= BIT(bar->kind);
	}
	for_each_of(entry, timeline->entries, timeline->nr) {
		if (has_lane(timeline, (*entry)->cgroup))
			events |= BIT((*entry)->kind);
		has_growth |= has_lane(timeline, (*entry)->kill.growth.cgroup);
	}
	marks_legend(c, causes, events, has_growth);
}

void lanes(struct canvas *c)
{
	const struct timeline *timeline = c->picture->timeline;
	const struct entry **gravest;
	size_t nr = gravest_entries(timeline, &gravest);

	c->y += LINE + 6;
	legend(c);
	for_each_of(lane, timeline->lanes, timeline->nr_lanes)
		draw_lane(c, lane, gravest, nr);
	if (timeline->nr_lanes)
		axis(c);
	else
		label(c, "key", LEFT, c->y, "No cgroup stalled for 1% of any sample.");
	free((void *)gravest);
}

static void story_line(struct canvas *c, int x, const char *sentence)
{
	char line[STORY_LETTERS + sizeof("...")];
	size_t len = STORY_LETTERS - (x - LEFT) / LETTER;

	/* Not within a character of UTF-8. */
	len = strnlen(sentence, len);
	while (len && (sentence[len] & 0xc0) == 0x80)
		len--;
	snprintf(line, sizeof(line), "%.*s%s", (int)len, sentence, only_if(sentence[len], "..."));
	c->y += LINE;
	label(c, "story", x, c->y, line);
}

/* A command that was cut short would mislead. */
static void tell_short_command(FILE *out, const struct advice *advice)
{
	struct string command;

	string_open(&command);
	word_command(command.file, advice);
	string_close(&command);
	if (command.len && command.len < STORY_LETTERS - LINE)
		say(out, "  %s", command.text);
	free(command.text);
}

static void tell_in_story(struct canvas *c, const struct entry *entry)
{
	struct string words;

	string_open(&words);
	fprintf(words.file, "%s: ", moment_word(c->picture->origin, entry->start).s);
	tell_entry(words.file, entry);
	if (entry->repeats.nr)
		tell_repeats(words.file, entry,
			     moment_word(c->picture->origin, entry->repeats.last).s);
	if (entry->nr_remedies) {
		fputs("  Change: ", words.file);
		word_advice(words.file, entry->remedies->advice, entry->cgroup);
		say(words.file, ".");
		tell_short_command(words.file, entry->remedies->advice);
	}
	string_close(&words);
	for (const char *one = NULL; (one = next_sentence(&words, one));)
		story_line(c, LEFT + LINE * (*one == ' '), one);
	free(words.text);
}

void lanes_story(struct canvas *c)
{
	const struct timeline *timeline = c->picture->timeline;
	const struct entry **gravest;
	size_t nr = gravest_entries(timeline, &gravest);

	for_each_of(entry, timeline->entries, timeline->nr) {
		for (size_t i = 0; i < MIN(nr, STORY_ENTRIES); i++) {
			if (gravest[i] == *entry)
				tell_in_story(c, *entry);
		}
	}
	if (nr > STORY_ENTRIES)
		story_line(c, LEFT, "'psiscope timeline' has the rest.");
	free((void *)gravest);
}
