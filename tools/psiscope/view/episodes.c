// SPDX-License-Identifier: GPL-2.0
/* psiscope episodes */
#include "words.h"

#define HELD_TOLD	3
#define WHEN_WIDTH	19

void episodes_json(const struct origin *origin, const struct episodes *all)
{
	struct json json = {};

	origin_json(&json, origin, "episodes");
	json_string(&json, "stalls_via", origin->stalls_via);
	coverage_json(&json, origin, all);
	json_bool(&json, "cut", origin->cut);
	json_u64(&json, "unlisted", all->found - all->nr);
	json_u64(&json, "smaller", all->smaller);
	json_open(&json, "episodes", '[');
	for_each_of(episode, all->list, all->nr)
		episode_json(&json, origin, episode, true, all->has_reasons);
	json_close(&json, ']');
	json_close(&json, '}');
}

/* A time that could mean two moments is longer than the rest. */
static void tell_table(FILE *out, const struct origin *origin, const struct episodes *all)
{
	int width = WHEN_WIDTH;

	for_each_of(episode, all->list, all->nr)
		width = MAX(width, (int)strlen(moment_word(origin, episode->start).s));
	say(out, "%-*s %10s %10s  %-8s  %s", width, "WHEN", "FOR", "LOST", "STATE", "CGROUP");
	for_each_of(episode, all->list, all->nr) {
		fprintf(out, "%-*s %10s %10s  %-8s  ", width, moment_word(origin, episode->start).s,
			long_duration(episode->duration).s, long_duration(episode->stall).s,
			psiscope_state_names[episode->state]);
		name_cgroup(out, episode->cgroup);
		fputc('\0', out);
		tell_episode_reasons(out, episode);
	}
	fputc('\0', out);
}

static void tell_held(FILE *out, const struct episodes *all, const struct gap *gap)
{
	const struct episode *first;
	size_t nr = held_in(all, gap, &first);

	for_each_of(episode, first, MIN(nr, HELD_TOLD)) {
		fputs("  ", out);
		name_cgroup(out, episode->cgroup);
		say(out, " lost %s in %s.", long_duration(episode->stall).s,
		    psiscope_state_names[episode->state]);
		tell_episode_reasons(out, episode);
	}
	if (nr > HELD_TOLD)
		say(out, "  --json has %zu smaller stall%s.", nr - HELD_TOLD,
		    plural(nr - HELD_TOLD));
}

void episodes_text(const struct origin *origin, const struct episodes *all)
{
	const struct coverage *c = &origin->coverage;
	struct string words;

	string_open(&words);
	if (all->nr)
		tell_table(words.file, origin, all);
	say(words.file, "%llu episode%s from %s to %s (%s recorded).", all->found,
	    plural(all->found), moment_word(origin, c->first).s, moment_word(origin, c->last).s,
	    long_duration(c->sampled).s);
	if (all->smaller)
		say(words.file, "--threshold leaves out %llu more.", all->smaller);
	if (all->found > all->nr)
		say(words.file,
		    "Only the worst %zu are listed; narrow it with --threshold, --since or --cgroup.",
		    all->nr);
	for_each_of(gap, c->gaps, c->nr_gaps) {
		if (!gap_is_told(c, gap))
			continue;
		tell_gap(words.file, origin, gap);
		tell_held(words.file, all, gap);
	}
	tell_untold_gaps(words.file, c);

	if (all->nr && all->has_reasons)
		say(words.file,
		    "For the evidence of the worst: explain --since '%s' --duration %llu",
		    moment_word(origin, all->list->start).s,
		    all->list->duration / NSEC_PER_SEC + 2);
	else if (all->nr)
		say(words.file, "Only 'psiscope record --all' keeps the evidence for reasons.");
	tell_origin(words.file, origin);
	sentences_flush(&words, "", "");
}
