// SPDX-License-Identifier: GPL-2.0
/*
 * psiscope timeline. Each entry has a line. Where that is more than a screen, repeats go with the
 * entry that they repeat. As many of the gravest get their details as there is room for.
 */
#include "words.h"

#define SCREEN_ROWS	23
/* So many get their details even so; and so many where the lines alone take over two screens. */
#define DETAILED_LEAST	2
#define DETAILED_LONG	10
#define DATE_LEN	strlen("2026-03-01 ")
#define INDENT		"        "

/* How a timeline is told. The entries in @detailed have their details. */
struct telling {
	const struct origin *origin;
	const struct timeline *timeline;
	bool verbose;
	bool folds;
	const struct entry **detailed;
	size_t nr_detailed;
};

static bool is_detailed(const struct telling *t, const struct entry *entry)
{
	for_each_of(each, t->detailed, t->nr_detailed) {
		if (*each == entry)
			return true;
	}
	return t->verbose;
}

/* The time of @moment, without its date if that is @date. */
static struct word time_on(const struct telling *t, struct instant moment, const struct word *date)
{
	struct word whole = moment_word(t->origin, moment), time;

	if (!moment.wall || strncmp(whole.s, date->s, DATE_LEN) != 0)
		return whole;
	snprintf(time.s, sizeof(time.s), "%s", whole.s + DATE_LEN);
	return time;
}

/* @date is that of the entry before, and gets a line when it changes. */
static void tell_one(FILE *out, const struct telling *t, const struct entry *entry,
		     struct word *date)
{
	struct word when = moment_word(t->origin, entry->start);
	struct string words;

	if (entry->start.wall && strncmp(when.s, date->s, DATE_LEN) != 0) {
		*date = when;
		say(out, "%.*s", (int)DATE_LEN - 1, date->s);
	}
	string_open(&words);
	tell_entry(words.file, entry);
	if (t->folds && entry->repeats.nr)
		tell_repeats(words.file, entry, time_on(t, entry->repeats.last, date).s);
	if (is_detailed(t, entry))
		tell_entry_details(words.file, entry, t->verbose);
	string_close(&words);

	say(out, "%-8s  %s", time_on(t, entry->start, date).s, words.text);
	for (const char *one = words.text; (one = next_sentence(&words, one));)
		say(out, INDENT "%s", one);
	free(words.text);
}

static bool leaves_out_advice(const struct telling *t)
{
	for_each_of(entry, t->timeline->entries, t->timeline->nr) {
		if ((*entry)->nr_remedies && !is_detailed(t, *entry))
			return true;
	}
	return false;
}

static void tell_foot(FILE *out, const struct telling *t)
{
	const struct timeline *timeline = t->timeline;
	const struct coverage *c = &t->origin->coverage;

	if (timeline->smaller)
		say(out, "%llu smaller incident%s cost %s in all; --threshold 0 lists them too.",
		    timeline->smaller, plural(timeline->smaller),
		    long_duration(timeline->smaller_stall).s);
	if (leaves_out_advice(t))
		say(out, "--verbose has the tasks, the evidence and the advice for each entry.");
	say(out, "This covers %s to %s (%s recorded).", moment_word(t->origin, c->first).s,
	    moment_word(t->origin, c->last).s, long_duration(c->sampled).s);
	if (!t->origin->flight)
		say(out, "Only 'psiscope record --all' keeps causes and events.");
	else if (timeline->lacks_kills)
		say(out, "Some or all of it was recorded without OOM kills and refused tasks.");
	tell_origin(out, t->origin);
}

static void tell_all(FILE *out, const struct telling *t)
{
	struct word date = {};

	for_each_of(entry, t->timeline->entries, t->timeline->nr) {
		if (!t->folds || !(*entry)->original)
			tell_one(out, t, *entry, &date);
	}
	if (!t->timeline->nr)
		say(out, "Nothing happened that is large enough to tell.");
	fputc('\0', out);
	tell_foot(out, t);
}

static size_t rows_taken(const struct telling *t)
{
	struct string trial;

	string_open(&trial);
	tell_all(trial.file, t);
	return sentences_rows(&trial);
}

static void fit_screen(struct telling *t, size_t nr_grave)
{
	t->nr_detailed = MIN(nr_grave, DETAILED_LEAST);
	t->folds = t->timeline->nr > SCREEN_ROWS || rows_taken(t) > SCREEN_ROWS;
	if (rows_taken(t) > (size_t)2 * SCREEN_ROWS) {
		t->nr_detailed = MIN(nr_grave, DETAILED_LONG);
		return;
	}
	while (t->nr_detailed < nr_grave) {
		t->nr_detailed++;
		if (rows_taken(t) > SCREEN_ROWS) {
			t->nr_detailed--;
			return;
		}
	}
}

void timeline_text(const struct origin *origin, const struct timeline *timeline, bool verbose)
{
	struct telling t = { .origin = origin, .timeline = timeline, .verbose = verbose };
	size_t nr_grave = gravest_entries(timeline, &t.detailed);
	struct string words;

	if (!verbose)
		fit_screen(&t, nr_grave);
	string_open(&words);
	tell_all(words.file, &t);
	sentences_flush(&words, "", "");
	free((void *)t.detailed);
}
