// SPDX-License-Identifier: GPL-2.0
/* psiscope episodes: one pass over a recording, which keeps only the words of the worst. */
#include <stdlib.h>

#include "analysis/episodes.h"
#include "cmd.h"
#include "core/names.h"
#include "coverage.h"
#include "gather.h"
#include "provenance.h"
#include "reason_words.h"
#include "sampler.h"
#include "span.h"
#include "util/json.h"

#define LISTED_MAX	10000
#define HELD_TOLD	3
#define WHEN_WIDTH	19
/* In text, an episode has its largest reason, and a second with this part of its stall. */
#define SECOND_PART	2000

/* @words is an element of JSON, or sentences. */
struct entry {
	u64 stall;
	u64 began;
	u64 wall;
	u64 duration;
	char *words;
	size_t len;
};

/**
 * struct search - of one recording
 * @opts: the options
 * @gatherer: its frames
 * @episodes: those that are under way
 * @entries: the worst so far
 * @nr: their number
 * @least: the stall that one needs to join them, ns
 * @found: all episodes, but for those that are the recorder's own doing
 * @held: the stalls that holes hold, by the hole and then worst first
 * @nr_held: their number
 * @coverage: the time that was searched, and its gaps
 */
struct search {
	const struct options *opts;
	struct gatherer gatherer;
	struct episodes episodes;
	struct entry *entries;
	size_t nr;
	u64 least;
	u64 found;
	struct entry *held;
	size_t nr_held;
	struct coverage coverage;
};

static int worst_first(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare(b->stall, a->stall) ?: compare(a->began, b->began) ?:
	       strcmp(a->words, b->words);
}

static int by_hole(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->began != b->began ? compare(a->began, b->began) : worst_first(a, b);
}

static void rank(struct search *s)
{
	if (s->nr)
		qsort(s->entries, s->nr, sizeof(*s->entries), worst_first);
	while (s->nr > LISTED_MAX) {
		s->least = s->entries[--s->nr].stall + 1;
		free(s->entries[s->nr].words);
	}
}

static void word_json(FILE *out, const struct search *s, const struct episode *episode,
		      const struct entry *entry, const struct scene *scene,
		      const struct reasons *reasons)
{
	json_divert(out, episode->in_hole ? 4 : 2);
	json_string("cgroup", episode->path);
	json_string("state", psiscope_state_names[state_of_wait(episode->wait)]);
	if (!episode->in_hole)
		period_json(s->opts->src, (struct instant){ entry->began, entry->wall },
			    entry->duration);
	json_u64("stall_ns", episode->stall);
	if (s->episodes.with_evidence)
		reasons_json(scene, reasons);
	json_undivert();
}

static void word_text(FILE *out, const struct search *s, const struct episode *episode,
		      const struct entry *entry, const struct scene *scene,
		      const struct reasons *reasons)
{
	const char *state = psiscope_state_names[state_of_wait(episode->wait)];

	if (episode->in_hole)
		say(out, "  %s lost %s in %s.", episode->path, long_duration(entry->stall).s, state);
	else
		say(out, " %10s %10s  %-8s  %s", long_duration(entry->duration).s,
		    long_duration(entry->stall).s, state, episode->path);
	for (size_t i = 0; i < reasons->nr && i < 2; i++) {
		if (!i || ratio(reasons->list[i].stall, episode->stall) >= SECOND_PART)
			tell_briefly(out, scene, &reasons->list[i], episode->stall);
	}
}

static void list_episode(struct episode *episode, void *arg)
{
	struct entry entry = {
		.stall = episode->stall, .began = episode->began, .wall = episode->wall,
		.duration = episode->duration,
	};
	struct search *s = arg;
	struct reasons reasons = {};
	struct scene scene = {};
	struct string words;

	s->found += !episode->in_hole;
	if (episode->in_hole ? s->nr_held == LISTED_MAX : episode->stall < s->least)
		return;
	if (s->episodes.with_evidence) {
		digest_to_scene(&episode->digest, &scene);
		reasons_of(&reasons, &scene, scene.cgroup, episode->wait);
	}
	if (reasons.own_doing) {
		s->found -= !episode->in_hole;
	} else {
		string_open(&words);
		(s->opts->format == FORMAT_JSON ? word_json : word_text)(words.file, s, episode,
									 &entry, &scene, &reasons);
		entry.words = string_close(&words);
		entry.len = words.len;
		if (episode->in_hole)
			*APPEND(s->held, s->nr_held) = entry;
		else
			*APPEND(s->entries, s->nr) = entry;
	}
	if (s->nr >= LISTED_MAX + LISTED_MAX / 4)
		rank(s);
	reasons_free(&reasons);
	scene_free(&scene);
}

static int search_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct search *s = arg;
	const struct frame *frame;
	const struct track *top;

	if (gather(&s->gatherer, snap, &frame))
		return -1;
	if (!frame)
		return 0;
	top = frame_chosen(frame, &s->opts->group);
	coverage_add(&s->coverage, frame, top);
	if (frame->now > s->coverage.first.now)
		episodes_add(&s->episodes, frame, top);
	return 0;
}

static bool began_before(const void *entry, const void *gap)
{
	return ((const struct entry *)entry)->began < ((const struct gap *)gap)->from.now;
}

/* Returns how many stalls @gap holds, and sets *@first to the worst. */
static size_t held_in(const struct search *s, const struct gap *gap, size_t *first)
{
	size_t end = lower_bound(gap, s->held, s->nr_held, sizeof(*s->held), began_before);

	*first = end;
	while (gap->states && end < s->nr_held && s->held[end].began == gap->from.now)
		end++;
	return end - *first;
}

static void held_json(FILE *out, const struct gap *gap, const void *search)
{
	const struct search *s = search;
	size_t first, nr = held_in(s, gap, &first);

	if (!gap->states)
		return;
	json_open("stalls", '[');
	for (size_t i = 0; i < nr; i++)
		json_paste(s->held[first + i].words);
	json_close(']');
}

static void tell_held(FILE *out, const struct gap *gap, const void *search)
{
	const struct search *s = search;
	size_t first, nr = held_in(s, gap, &first);

	for (size_t i = 0; i < nr && i < HELD_TOLD; i++)
		fwrite(s->held[first + i].words, 1, s->held[first + i].len, out);
	if (nr > HELD_TOLD)
		say(out, "  --json has %zu smaller stall%s.", nr - HELD_TOLD, plural(nr - HELD_TOLD));
}

static void print_json(const struct search *s)
{
	const struct source *src = s->opts->src;

	provenance_json(s->opts, "episodes");
	coverage_json(&s->coverage, held_json, s);
	json_bool("cut", src->cut);
	json_u64("unlisted", s->found - s->nr);
	json_open("episodes", '[');
	for_each_of(entry, s->entries, s->nr)
		json_paste(entry->words);
	json_close(']');
	json_close('}');
}

/* A time that could mean two moments is longer than the rest. */
static void print_table(const struct search *s)
{
	const struct source *src = s->opts->src;
	int width = WHEN_WIDTH;

	for_each_of(entry, s->entries, s->nr)
		width = MAX(width, (int)strlen(span_word(src, entry->began, entry->wall).s));
	if (s->nr)
		printf("%-*s %10s %10s  %-8s  %s\n", width, "WHEN", "FOR", "LOST", "STATE", "CGROUP");
	for_each_of(entry, s->entries, s->nr) {
		printf("%-*s", width, span_word(src, entry->began, entry->wall).s);
		sentences_print(&(struct string){ .text = entry->words, .len = entry->len });
	}
}

static void print_text(const struct search *s)
{
	const struct source *src = s->opts->src;
	struct string gaps;

	print_table(s);
	printf("%s%llu episode%s from ", s->nr ? "\n" : "", s->found, plural(s->found));
	coverage_tell_times(stdout, &s->coverage);
	printf(" (%s recorded).\n", long_duration(s->coverage.sampled).s);
	if (s->found > s->nr)
		printf("Only the worst %d are listed; narrow it with --since, --until or --cgroup.\n",
		       LISTED_MAX);
	string_open(&gaps);
	coverage_tell_gaps(gaps.file, &s->coverage, tell_held, s);
	sentences_flush(&gaps, "", "");
	if (s->nr && s->episodes.with_evidence)
		printf("For the evidence of the worst: explain --since '%s' --duration %llu\n",
		       span_word(src, s->entries->began, s->entries->wall).s,
		       s->entries->duration / NSEC_PER_SEC + 2);
	else if (s->nr)
		puts("Only 'psiscope record --all' keeps the evidence for reasons.");
	provenance_print(stdout, s->opts, "", "");
}

int episodes_main(struct options *opts)
{
	struct sampler sampler = { .duration = opts->duration, .sample = search_sample };
	struct search *s;
	int err;

	if (opts->src->kind != SOURCE_REPLAY)
		return fail("%s is no recording; make one with: psiscope record --all -o FILE",
			    *opts->from);
	s = xzalloc(sizeof(*s));
	s->opts = opts;
	s->coverage.opts = opts;
	s->episodes = (struct episodes){
		.ended = list_episode, .arg = s, .with_evidence = opts->src->ops->frame
	};
	sampler.arg = s;
	gatherer_open_alone(&s->gatherer, opts->src, &opts->group);
	err = sampler_run(&sampler, opts);
	episodes_end(&s->episodes);
	coverage_end(&s->coverage);
	rank(s);
	if (s->nr_held)
		qsort(s->held, s->nr_held, sizeof(*s->held), by_hole);
	if (!err && opts->format == FORMAT_JSON)
		print_json(s);
	else if (!err)
		print_text(s);

	for_each_of(entry, s->entries, s->nr)
		free(entry->words);
	free(s->entries);
	for_each_of(entry, s->held, s->nr_held)
		free(entry->words);
	free(s->held);
	coverage_free(&s->coverage);
	gatherer_close(&s->gatherer);
	free(s);
	return err;
}
