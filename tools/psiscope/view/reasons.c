// SPDX-License-Identifier: GPL-2.0
/* Reasons and notes, in words. */
#include "words.h"

/* An episode has its largest reason, and a second with this part of its stall. */
#define SECOND_PART	2000
/* So many of the stalls that follow from a cause are named. */
#define CONSEQUENCES	3

static bool has_cause(const struct reason *reason)
{
	return reason->kind != CAUSE_UNKNOWN || reason->tasks.nr;
}

static void tell_cause(FILE *out, const struct reason *reason)
{
	name_parties(out, &reason->tasks);
	fprintf(out, ": %s", cause_words[reason->kind].doing);
	if (reason->held.nr)
		word_fact(out, reason->held.list, &reason->tasks, reason->cgroup);
	say(out, ".");
}

void word_advice(FILE *out, const struct advice *advice, const struct cgroup *subject)
{
	for_each_of(fact, advice->what.list, advice->what.nr)
		word_fact(out, fact, &(struct parties){}, subject);
}

/* Only the best advice gets its command, on a line of its own that can be pasted. */
void tell_advice(FILE *out, const struct advices *all, const struct cgroup *subject)
{
	if (!all->nr)
		return;
	fputs("  Change: ", out);
	for_each_of(advice, all->list, all->nr) {
		fputs(only_if(advice != all->list, ", or "), out);
		word_advice(out, advice, subject);
	}
	say(out, ".");
	if (!all->list->nr_changes)
		return;
	fputs("    ", out);
	word_command(out, all->list);
	fputc('\0', out);
}

void tell_grounds(FILE *out, const struct reason *reason, size_t nr)
{
	if (has_cause(reason)) {
		fputs("  ", out);
		tell_cause(out, reason);
	}
	for_each_of(fact, reason->evidence.list, nr) {
		fputs("  ", out);
		word_fact(out, fact, &reason->tasks, reason->cgroup);
		fputc('\0', out);
	}
}

void tell_reason(FILE *out, const struct reason *reason, bool verbose)
{
	const char *cause = cause_words[reason->kind].name;
	size_t nr = reason->evidence.nr;

	name_place(out, reason->cgroup, true);
	if (reason->kind == CAUSE_UNKNOWN)
		cause = "an unknown cause";
	say(out, " loses %s (%s) in %s to %s.", percent(reason->own_level).s,
	    duration(reason->own_stall).s, psiscope_state_names[reason->state], cause);
	if (!verbose)
		nr = MIN(nr, reason->decisive);
	tell_grounds(out, reason, nr);
}

static void name_victim(FILE *out, const struct cgroup *cgroup, const struct story *story)
{
	if (cgroup == story->reasons[0]->cgroup)
		fputs("it", out);
	else if (cgroup->system)
		fputs("the system", out);
	else
		name_cgroup(out, cgroup);
	fputc(' ', out);
}

void tell_consequences(FILE *out, const struct story *story)
{
	const struct cgroup *named = NULL;
	const char *before = "  This also costs ";
	size_t told = 0;

	for_each_of(reason, story->reasons + 1, story->nr - 1) {
		if (told == CONSEQUENCES || (*reason)->own_level < SIZEABLE_STALL)
			continue;
		fputs(before, out);
		if ((*reason)->cgroup != named)
			name_victim(out, (*reason)->cgroup, story);
		fprintf(out, "%s in %s (%s)", percent((*reason)->own_level).s,
			psiscope_state_names[(*reason)->state], cause_words[(*reason)->kind].name);
		named = (*reason)->cgroup;
		before = ", ";
		told++;
	}
	if (told && told < story->nr - 1)
		fprintf(out, ", and %zu more", story->nr - 1 - told);
	if (told)
		say(out, ".");
}

void tell_briefly(FILE *out, const struct reason *reason)
{
	fputs(cause_words[reason->kind].name, out);
	if (has_cause(reason)) {
		fputs(": ", out);
		tell_cause(out, reason);
	} else {
		say(out, ".");
	}
}

void tell_episode_reasons(FILE *out, const struct episode *episode)
{
	for (size_t i = 0; i < episode->reasons.nr && i < 2; i++) {
		u32 part = ratio(episode->reasons.list[i].stall, episode->stall);

		if (i && part < SECOND_PART)
			break;
		fprintf(out, "  %u%% ", (part + 50) / 100);
		tell_briefly(out, &episode->reasons.list[i]);
	}
}

void tell_note(FILE *out, const struct note *note)
{
	fprintf(out, "%s: ", note_names[note->kind]);
	word_fact(out, note->seen.list, &note->tasks, NULL);
	fputc('\0', out);
	for_each_of(cause, note->causes.list, note->causes.nr) {
		fprintf(out, "  The journal is %s", cause_words[cause->kind].doing);
		if (cause->held.nr)
			word_fact(out, cause->held.list, &note->tasks, NULL);
		say(out, ".");
		tell_advice(out, &cause->advice, cause->cgroup);
	}
}
