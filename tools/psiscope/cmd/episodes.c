// SPDX-License-Identifier: GPL-2.0
/* psiscope episodes: one pass over a recording, which keeps only the words of the worst. */
#include <stdlib.h>

#include "analysis/episodes.h"
#include "cmd.h"
#include "core/names.h"
#include "gather.h"
#include "provenance.h"
#include "reason_words.h"
#include "sampler.h"
#include "span.h"
#include "util/calendar.h"
#include "util/escape.h"
#include "util/json.h"

#define LISTED_MAX	10000
#define GAPS_MAX	1000
#define GAPS_TOLD	5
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
 * @gaps: the first of them, with their cause as their words
 * @nr_gaps: the number of all
 * @first: the first frame's time
 * @last: and the latest's, with the time that is covered as its duration
 */
struct search {
	const struct options *opts;
	struct gatherer gatherer;
	struct episodes episodes;
	struct entry *entries;
	size_t nr;
	u64 least;
	u64 found;
	struct entry gaps[GAPS_MAX];
	size_t nr_gaps;
	struct entry first, last;
};

static int worst_first(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare(b->stall, a->stall) ?: compare(a->began, b->began) ?:
	       strcmp(a->words, b->words);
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

static void when_json(const struct source *src, const struct entry *entry)
{
	json_u64("offset_ns", entry->began - MIN(entry->began, src->began));
	if (entry->wall)
		json_string("start", rfc3339(entry->wall).s);
	json_u64("duration_ns", entry->duration);
}

static void word_json(FILE *out, const struct search *s, const struct episode *episode,
		      const struct entry *entry, const struct scene *scene,
		      const struct reasons *reasons)
{
	json_divert(out, 2);
	json_string("cgroup", episode->path);
	json_string("state", psiscope_state_names[state_of_wait(episode->wait)]);
	when_json(s->opts->src, entry);
	json_u64("stall_ns", episode->stall);
	if (s->episodes.with_evidence)
		reasons_json(scene, reasons);
	json_undivert();
}

static void word_text(FILE *out, const struct search *s, const struct episode *episode,
		      const struct entry *entry, const struct scene *scene,
		      const struct reasons *reasons)
{
	say(out, "%-19s %10s %10s  %-8s  %s", span_word(s->opts->src, entry->began, entry->wall).s,
	    long_duration(entry->duration).s, long_duration(entry->stall).s,
	    psiscope_state_names[state_of_wait(episode->wait)], episode->path);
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

	s->found++;
	if (episode->stall < s->least)
		return;
	if (s->episodes.with_evidence) {
		digest_to_scene(&episode->digest, &scene);
		reasons_of(&reasons, &scene, scene.cgroup, episode->wait);
	}
	if (reasons.own_doing) {
		s->found--;
	} else {
		string_open(&words);
		(s->opts->format == FORMAT_JSON ? word_json : word_text)(words.file, s, episode,
									 &entry, &scene, &reasons);
		entry.words = string_close(&words);
		entry.len = words.len;
		*APPEND(s->entries, s->nr) = entry;
	}
	if (s->nr >= LISTED_MAX + LISTED_MAX / 4)
		rank(s);
	reasons_free(&reasons);
	scene_free(&scene);
}

static void note_time(struct search *s, const struct frame *frame)
{
	struct entry *last = &s->last;

	if (!s->first.began) {
		s->first = (struct entry){ .began = frame->now, .wall = frame->wall };
	} else if (frame->now - frame->elapsed != last->began && s->nr_gaps++ < GAPS_MAX) {
		s->gaps[s->nr_gaps - 1] = (struct entry){
			.began = last->began, .wall = last->wall,
			.duration = frame->now - frame->elapsed - last->began,
			.words = (char *)(frame->gap ?: "there was no such cgroup"),
		};
	}
	last->duration += s->first.began == frame->now ? 0 : frame->elapsed;
	last->began = frame->now;
	last->wall = frame->wall;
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
	if (!s->first.began && track_is_new(frame, top)) {
		s->first.began = top->since;
		s->first.wall = frame->wall - MIN(frame->wall, frame->elapsed);
		s->last = s->first;
	}
	/* Any other first frame ends where the span begins. */
	if (s->first.began)
		episodes_add(&s->episodes, frame, top);
	note_time(s, frame);
	return 0;
}

static void print_json(const struct search *s)
{
	const struct source *src = s->opts->src;
	struct entry span = s->first;

	provenance_json(s->opts, "episodes");
	span.duration = s->last.began - s->first.began;
	when_json(src, &span);
	json_bool("cut", src->cut);
	json_u64("unlisted", s->found - s->nr);
	json_open("episodes", '[');
	for_each_of(entry, s->entries, s->nr)
		json_paste(entry->words);
	json_close(']');

	json_open("gaps", '[');
	for (size_t i = 0; i < s->nr_gaps && i < GAPS_MAX; i++) {
		json_open(NULL, '{');
		when_json(src, &s->gaps[i]);
		json_string("why", s->gaps[i].words);
		json_close('}');
	}
	json_close(']');
	json_close('}');
}

static void print_text(const struct search *s)
{
	const struct source *src = s->opts->src;

	if (s->nr)
		printf("%-19s %10s %10s  %-8s  %s\n", "WHEN", "FOR", "LOST", "STATE", "CGROUP");
	for_each_of(entry, s->entries, s->nr)
		sentences_print(&(struct string){ .text = entry->words, .len = entry->len });

	printf("%s%llu episode%s from %s to %s (%s recorded).\n", s->nr ? "\n" : "", s->found,
	       plural(s->found), span_word(src, s->first.began, s->first.wall).s,
	       span_word(src, s->last.began, s->last.wall).s, long_duration(s->last.duration).s);
	if (s->found > s->nr)
		printf("Only the worst %d are listed; narrow it with --since, --until or --cgroup.\n",
		       LISTED_MAX);
	for (size_t i = 0; i < s->nr_gaps && i < GAPS_TOLD; i++)
		printf("Gap of %s at %s: %s.\n", long_duration(s->gaps[i].duration).s,
		       span_word(src, s->gaps[i].began, s->gaps[i].wall).s, s->gaps[i].words);
	if (s->nr_gaps > GAPS_TOLD)
		printf("There are %zu more gaps: see --json.\n", s->nr_gaps - GAPS_TOLD);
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
	s->episodes = (struct episodes){
		.ended = list_episode, .arg = s, .with_evidence = opts->src->ops->frame
	};
	sampler.arg = s;
	gatherer_open_alone(&s->gatherer, opts->src, &opts->group);
	err = sampler_run(&sampler, opts);
	episodes_end(&s->episodes);
	rank(s);
	if (!err && opts->format == FORMAT_JSON)
		print_json(s);
	else if (!err)
		print_text(s);

	for_each_of(entry, s->entries, s->nr)
		free(entry->words);
	free(s->entries);
	gatherer_close(&s->gatherer);
	free(s);
	return err;
}
