// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "core/names.h"
#include "coverage.h"
#include "sentences.h"
#include "span.h"
#include "util/calendar.h"
#include "util/json.h"

static void add_gap(struct coverage *c, size_t place, const struct gap *gap)
{
	if (c->nr_gaps < GAPS_KEPT)
		*INSERT(c->gaps, c->nr_gaps, place) = *gap;
	else
		c->unlisted++;
}

static void add_hole(struct coverage *c, const struct frame *frame, const struct track *top)
{
	struct gap gap = {
		.from = frame_start(frame),
		.duration = frame->elapsed,
		.why = "the recorder took no sample",
		.states = top->states,
	};

	memcpy(gap.stall, top->growth, sizeof(gap.stall));
	add_gap(c, c->nr_gaps, &gap);
}

void coverage_add(struct coverage *c, const struct frame *frame, const struct track *top)
{
	if (!top || c->opts->src->kind != SOURCE_REPLAY)
		return;
	/* The first frame only marks the beginning, unless the cgroup was made in it. */
	if (!c->first.now) {
		c->first = track_is_new(frame, top) ? frame_start(frame) : frame_end(frame);
		c->last = c->first;
	}
	if (frame->now <= c->last.now)
		return;

	if (frame_start(frame).now > c->last.now)
		add_gap(c, c->nr_gaps, &(struct gap){
			.from = c->last,
			.duration = frame_start(frame).now - c->last.now,
			.why = frame->gap ? frame->gap : "there was no such cgroup",
		});
	if (frame->hole)
		add_hole(c, frame, top);
	else
		c->sampled += frame->elapsed;
	c->last = frame_end(frame);
}

void coverage_forget(struct coverage *c, u64 now)
{
	size_t kept = 0;

	if (!c->first.now || now <= c->first.now)
		return;
	c->first.now = now;
	c->sampled = c->last.now - MIN(c->last.now, now);
	for_each_of(gap, c->gaps, c->nr_gaps) {
		if (gap->from.now < now)
			continue;
		c->sampled -= MIN(c->sampled, gap->duration);
		c->gaps[kept++] = *gap;
	}
	c->nr_gaps = kept;
}

void coverage_end(struct coverage *c)
{
	const struct options *opts = c->opts;
	u64 to = opts->asked.to;
	size_t before = 0;

	if (opts->window)
		to = c->first.now + opts->window;
	for_each_of(damage, opts->src->damage, opts->src->nr_damage) {
		const struct gap gap = {
			.from = damage->from,
			.duration = damage->to.now - MIN(damage->to.now, damage->from.now),
			.why = "the recording is damaged there",
		};

		if ((opts->asked.from && damage->to.now <= opts->asked.from) ||
		    (to && damage->from.now >= to))
			continue;
		c->damaged = true;
		if (damage->to.now <= c->first.now)
			add_gap(c, before++, &gap);
		else if (damage->from.now >= c->last.now)
			add_gap(c, c->nr_gaps, &gap);
	}
}

static struct word word_for(const struct coverage *c, struct instant time)
{
	return span_word(c->opts->src, time.now, time.wall);
}

void coverage_tell_times(FILE *out, const struct coverage *c)
{
	fprintf(out, "%s to %s", word_for(c, c->first).s, word_for(c, c->last).s);
}

void gap_tell(FILE *out, const struct coverage *c, const struct gap *gap)
{
	bool any = false;

	say(out, "Gap of %s at %s: %s.",
	    gap->duration ? long_duration(gap->duration).s : "unknown length",
	    word_for(c, gap->from).s, gap->why);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (!gap->stall[s])
			continue;
		fprintf(out, "%s %s of %s", any ? "," : "  It holds, at unknown times,",
			long_duration(gap->stall[s]).s, psiscope_state_names[s]);
		any = true;
	}
	if (any)
		say(out, ".");
	else if (gap->states)
		say(out, "  It holds no stall.");
}

static u64 stall_held(const struct gap *gap)
{
	u64 most = 0;

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		most = MAX(most, gap->stall[s]);
	return most;
}

/* Whether fewer than GAPS_TOLD gaps come before this one. */
static bool is_told(const struct coverage *c, const struct gap *gap)
{
	size_t ahead = 0;

	for (size_t i = 0; i < c->nr_gaps && ahead < GAPS_TOLD; i++) {
		const struct gap *other = &c->gaps[i];
		int order = compare(stall_held(other), stall_held(gap));

		if (!order)
			order = compare(other->duration, gap->duration);
		ahead += order > 0 || (!order && other < gap);
	}
	return ahead < GAPS_TOLD;
}

void coverage_tell_gaps(FILE *out, const struct coverage *c, coverage_gap_fn *more, const void *arg)
{
	for_each_of(gap, c->gaps, c->nr_gaps) {
		if (!is_told(c, gap))
			continue;
		gap_tell(out, c, gap);
		if (more)
			more(out, gap, arg);
	}
	if (c->nr_gaps > GAPS_TOLD)
		say(out, "There are %llu more gaps: see 'psiscope episodes --json'.",
		    c->nr_gaps + c->unlisted - GAPS_TOLD);
}

void coverage_tell(FILE *out, const struct coverage *c)
{
	if (!c->first.now)
		return;
	if (c->last.now == c->first.now) {
		say(out, "The sample is of %s.", word_for(c, c->first).s);
	} else {
		fputs("The samples are from ", out);
		coverage_tell_times(out, c);
		say(out, ".");
	}
	coverage_tell_gaps(out, c, NULL, NULL);
}

void coverage_print(const struct coverage *c, const char *prefix)
{
	struct string words;

	string_open(&words);
	coverage_tell(words.file, c);
	sentences_flush(&words, prefix, "");
}

void period_json(const struct source *src, struct instant from, u64 duration)
{
	json_u64("offset_ns", from.now - MIN(from.now, src->began));
	if (from.wall)
		json_string("start", rfc3339(from.wall).s);
	json_u64("duration_ns", duration);
}

static void gap_json(const struct coverage *c, const struct gap *gap)
{
	period_json(c->opts->src, gap->from, gap->duration);
	json_string("why", gap->why);
	if (!gap->states)
		return;
	json_open("stall_ns", '{');
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (gap->states & BIT(s))
			json_u64(psiscope_state_names[s], gap->stall[s]);
	}
	json_close('}');
}

void coverage_json(const struct coverage *c, coverage_gap_fn *more, const void *arg)
{
	if (!c->first.now)
		return;
	period_json(c->opts->src, c->first, c->last.now - c->first.now);
	if (c->last.wall)
		json_string("end", rfc3339(c->last.wall).s);
	json_open("gaps", '[');
	for_each_of(gap, c->gaps, c->nr_gaps) {
		json_open(NULL, '{');
		gap_json(c, gap);
		if (more)
			more(stdout, gap, arg);
		json_close('}');
	}
	json_close(']');
}

void coverage_free(struct coverage *c)
{
	free(c->gaps);
}
