// SPDX-License-Identifier: GPL-2.0
/* The times of a recording that an answer covers, and the gaps in them. */
#include "util/bound.h"
#include "words.h"

#define GAPS_TOLD	5

struct word moment_word(const struct origin *origin, struct instant moment)
{
	return bound_word(origin->clock, less(moment.now, origin->began), moment.wall);
}

void tell_gap(FILE *out, const struct origin *origin, const struct gap *gap)
{
	struct word length = { "unknown length" };
	bool any = false;

	if (gap->duration)
		length = long_duration(gap->duration);
	say(out, "Gap of %s at %s: %s.", length.s, moment_word(origin, gap->from).s, gap->why);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (!gap->stall[s])
			continue;
		fprintf(out, "%s, %s of %s", only_if(!any, "  It holds, at unknown times"),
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

bool gap_is_told(const struct coverage *c, const struct gap *gap)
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

void tell_untold_gaps(FILE *out, const struct coverage *c)
{
	if (c->nr_gaps > GAPS_TOLD)
		say(out, "There are %llu more gaps: see 'psiscope episodes --json'.",
		    c->nr_gaps + c->unlisted - GAPS_TOLD);
}

void tell_coverage(FILE *out, const struct origin *origin)
{
	const struct coverage *c = &origin->coverage;

	if (!c->first.now)
		return;
	if (c->last.now == c->first.now)
		say(out, "The sample is of %s.", moment_word(origin, c->first).s);
	else
		say(out, "The samples are from %s to %s.", moment_word(origin, c->first).s,
		    moment_word(origin, c->last).s);
	for_each_of(gap, c->gaps, c->nr_gaps) {
		if (gap_is_told(c, gap))
			tell_gap(out, origin, gap);
	}
	tell_untold_gaps(out, c);
}

void coverage_print(const struct origin *origin, const char *prefix)
{
	struct string words;

	string_open(&words);
	tell_coverage(words.file, origin);
	sentences_flush(&words, prefix, "");
}

void moment_json(struct json *json, const struct origin *origin, struct instant moment)
{
	json_u64(json, "offset_ns", less(moment.now, origin->began));
	if (moment.wall)
		json_string(json, "start", rfc3339(moment.wall).s);
}

void period_json(struct json *json, const struct origin *origin, struct instant from, u64 duration)
{
	moment_json(json, origin, from);
	json_u64(json, "duration_ns", duration);
}

static bool began_before(const void *episode, const void *gap)
{
	return ((const struct episode *)episode)->start.now < ((const struct gap *)gap)->from.now;
}

size_t held_in(const struct episodes *all, const struct gap *gap, const struct episode **first)
{
	size_t start = lower_bound(gap, all->held, all->nr_held, sizeof(*all->held), began_before);
	size_t end = start;

	while (gap->states && end < all->nr_held && all->held[end].start.now == gap->from.now)
		end++;
	*first = NULL;
	if (end > start)
		*first = &all->held[start];
	return end - start;
}

void episode_json(struct json *json, const struct origin *origin, const struct episode *episode,
		  bool time, bool reasons)
{
	json_open(json, NULL, '{');
	cgroup_json(json, "cgroup", episode->cgroup);
	json_string(json, "state", psiscope_state_names[episode->state]);
	if (time)
		period_json(json, origin, episode->start, episode->duration);
	json_u64(json, "stall_ns", episode->stall);
	if (reasons)
		reasons_json(json, &episode->reasons);
	json_close(json, '}');
}

static void hole_json(struct json *json, const struct origin *origin, const struct gap *gap,
		      const struct episodes *episodes)
{
	const struct episode *first;
	size_t nr;

	json_open(json, "stall_ns", '{');
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (gap->states & BIT(s))
			json_u64(json, psiscope_state_names[s], gap->stall[s]);
	}
	json_close(json, '}');
	if (!episodes)
		return;
	nr = held_in(episodes, gap, &first);
	json_open(json, "stalls", '[');
	for_each_of(episode, first, nr)
		episode_json(json, origin, episode, false, episodes->has_reasons);
	json_close(json, ']');
}

void coverage_json(struct json *json, const struct origin *origin, const struct episodes *episodes)
{
	const struct coverage *c = &origin->coverage;

	if (!c->first.now)
		return;
	period_json(json, origin, c->first, c->last.now - c->first.now);
	if (c->last.wall)
		json_string(json, "end", rfc3339(c->last.wall).s);
	json_open(json, "gaps", '[');
	for_each_of(gap, c->gaps, c->nr_gaps) {
		json_open(json, NULL, '{');
		period_json(json, origin, gap->from, gap->duration);
		json_string(json, "why", gap->why);
		if (gap->states)
			hole_json(json, origin, gap, episodes);
		json_close(json, '}');
	}
	json_close(json, ']');
}
