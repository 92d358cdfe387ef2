// SPDX-License-Identifier: GPL-2.0
/* psiscope explain: a first paragraph that fits on a screen, and what it rests on. */
#include "words.h"

#define NAMED_FINDINGS	3
/* What a screen of 80 by 24 leaves for the answer, above its source and the next prompt. */
#define SCREEN_ROWS	20

/* How many of each are told. The first of these that fits on a screen is used, or the last. */
static const struct room {
	size_t reasons;
	size_t notes;
} rooms[] = { { 3, 2 }, { 3, 1 }, { 2, 2 }, { 2, 1 }, { 1, 1 } };

/* A resource's "full" never exceeds its "some". */
static const enum psiscope_state resources[] = {
	PSISCOPE_CPU_SOME, PSISCOPE_MEM_SOME, PSISCOPE_IO_SOME, PSISCOPE_IRQ_FULL
};

static void tell_findings(FILE *out, const struct findings *all)
{
	size_t told = 0;

	for (int errors = 1; errors >= 0; errors--) {
		for (size_t i = 0; i < all->nr && told < NAMED_FINDINGS; i++) {
			char *words;

			if (all->list[i]->seen.check->error != errors)
				continue;
			words = finding_words(all->list[i]);
			say(out, "%s", words);
			say(out, "  %s", all->list[i]->seen.check->next);
			free(words);
			told++;
		}
	}
	if (all->nr > told)
		say(out, "There are %zu more findings: see 'psiscope check'.", all->nr - told);
}

static void tell_stories(FILE *out, const struct explanation *ex, size_t room, bool verbose)
{
	size_t in_full = 0, untold = 0;

	for_each_of(story, ex->stories, ex->nr_stories) {
		if (!verbose && (in_full == room || story->is_minor)) {
			untold += story->nr;
			continue;
		}
		tell_reason(out, story->reasons[0], verbose);
		if (!verbose)
			tell_consequences(out, story);
		tell_advice(out, &story->reasons[0]->advice, story->reasons[0]->cgroup);
		for (size_t i = 1; verbose && i < story->nr; i++) {
			fputs("From the same cause: ", out);
			tell_reason(out, story->reasons[i], true);
		}
		in_full++;
	}
	if (untold)
		say(out, "--verbose has %zu smaller reason%s.", untold, plural(untold));
}

static void tell_levels(FILE *out, const struct origin *origin, const struct explanation *ex)
{
	const struct cgroup chosen = { .path = (char *)origin->group.path };
	bool any = false;

	for_each_of(state, resources, ARRAY_SIZE(resources)) {
		if (ex->accounts[*state].level < NOTABLE)
			continue;
		if (!any && origin->system)
			fputs("In all", out);
		else if (!any && has_short_name(&chosen))
			fputs("In that cgroup as a whole", out);
		else if (!any)
			fprintf(out, "In %s", origin->group.path);
		fprintf(out, ", %s is %s%s", psiscope_state_names[*state],
			percent(ex->accounts[*state].level).s,
			only_if(ex->own_doing & BIT(*state), " (psiscope's own doing)"));
		any = true;
	}
	if (any)
		say(out, ".");
	else if (ex->reasons.nr)
		say(out, "In all, no pressure reaches 1%%: busy CPUs elsewhere dilute this.");
	else if (!ex->past.nr && ex->gap)
		say(out, "No avg10 reaches 1%%.");
	else if (!ex->past.nr)
		say(out, "No pressure reaches 1%%.");
	if (ex->accounts[PSISCOPE_IRQ_FULL].level >= NOTABLE)
		say(out, "  Interrupts take the CPU from running tasks; see /proc/interrupts.");
	tell_facts(out, "", &ex->past);
}

static bool has_story_with(const struct explanation *ex, const struct advices *advice)
{
	const struct advices *first;

	if (!ex->nr_stories || !advice->nr)
		return false;
	first = &ex->stories->reasons[0]->advice;
	return first->nr && advice_is_same(first->list, advice->list);
}

/* A live run reads the limits, and their refusals, too seldom to give those a time. */
static void tell_event(FILE *out, const struct explained *all, const struct entry *event)
{
	if (!all->origin->live || event->kind == ENTRY_OOM_KILL || event->kind == ENTRY_RESTART)
		fprintf(out, "%s: ", moment_word(all->origin, event->start).s);
	tell_entry(out, event);
	if (event->repeats.nr && !all->verbose)
		tell_repeats(out, event, moment_word(all->origin, event->repeats.last).s);
	if (!event->original && !has_story_with(all->ex, &event->advice))
		tell_entry_details(out, event, all->verbose);
}

/* Tell up to @room of the kills, or else of the other events. Returns how many are left. */
static size_t tell_events(FILE *out, const struct explained *all, bool kills, size_t room)
{
	size_t nr = 0;

	for_each_of(event, all->events->entries, all->events->nr) {
		if (((*event)->kind == ENTRY_OOM_KILL) != kills)
			continue;
		if (all->verbose || (!(*event)->original && nr++ < room))
			tell_event(out, all, *event);
	}
	return less(nr, room);
}

static void tell_within(FILE *out, const struct explained *all, const struct room *room)
{
	const struct explanation *ex = all->ex;
	size_t untold;

	tell_findings(out, all->findings);
	if (ex->gap && !ex->elapsed)
		say(out, "Only the averages are known: %s.", ex->gap);
	else if (ex->gap)
		say(out, "The last %s are a gap: %s.", duration(ex->elapsed).s, ex->gap);
	untold = tell_events(out, all, true, room->reasons);
	tell_stories(out, ex, room->reasons, all->verbose);
	untold += tell_events(out, all, false, room->reasons + 1);
	if (untold)
		say(out, "--verbose has %zu more event%s.", untold, plural(untold));
	tell_levels(out, all->origin, ex);
	for (size_t i = 0; i < ex->nr_notes; i++) {
		if (i < room->notes || !ex->reasons.nr || all->verbose)
			tell_note(out, &ex->notes[i]);
	}
}

void tell_answer(FILE *out, const struct explained *all)
{
	const struct room *room = rooms;

	for (; !all->verbose && room < &rooms[ARRAY_SIZE(rooms) - 1]; room++) {
		struct string trial;

		string_open(&trial);
		tell_within(trial.file, all, room);
		if (sentences_rows(&trial) <= SCREEN_ROWS)
			break;
	}
	tell_within(out, all, room);
}

static struct word level_word(const char *gap, u32 level)
{
	if (gap)
		return (struct word){ "gap" };
	return percent(level);
}

static void tell_parts(FILE *out, const struct explanation *ex, int state)
{
	const struct account *a = &ex->accounts[state];

	for_each_of(cpu, a->cpus, MIN(a->nr_cpus, NAMED_MAX)) {
		fprintf(out, "  CPU %u stalled %s", cpu->id, duration(cpu->stall).s);
		if (!ex->instant)
			fprintf(out, " (%s)", percent(cpu->level).s);
		say(out, ", weight %s, share %s", percent(cpu->weight).s, percent(cpu->share).s);
	}
	if (a->nr_cpus > NAMED_MAX)
		say(out, "  and %zu more busy CPUs, none with a larger share", a->nr_cpus - NAMED_MAX);
	for_each_of(below, a->cgroups, a->nr_cgroups)
		say(out, "  cgroup %s: %s, avg10 %s", below->cgroup->path,
		    level_word(below->gap, below->level[state]).s, percent(below->avg10[state]).s);
	for_each_of(task, a->tasks, a->nr_tasks)
		say(out, "  task %s (%u) on CPU %u, in %llu of %llu look%s", task->who.comm,
		    task->who.tid, task->cpu, task->seen[state], ex->looks, plural(ex->looks));
}

/* For --verbose: how the CPUs and the averages make a pressure what it is. */
static void tell_account(FILE *out, const struct origin *origin, const struct explanation *ex,
			 int s)
{
	const struct account *a = &ex->accounts[s];

	if (!(a->level | a->avg[PSISCOPE_AVG10] | a->avg[PSISCOPE_AVG60] | a->avg[PSISCOPE_AVG300]))
		return;
	fputc('\0', out);
	say(out, "%s: %s; avg10 %s, avg60 %s, avg300 %s", psiscope_state_names[s],
	    level_word(ex->gap, a->level).s, percent(a->avg[PSISCOPE_AVG10]).s,
	    percent(a->avg[PSISCOPE_AVG60]).s, percent(a->avg[PSISCOPE_AVG300]).s);
	if (ex->averaging.sampled)
		say(out, "  last sample %s, backlog %s", percent(ex->averaging.sample[s]).s,
		    duration(ex->averaging.backlog[s]).s);
	else if (!origin->rounded)
		say(out, "  backlog %s", duration(ex->averaging.backlog[s]).s);
	if (a->level || ex->gap)
		tell_parts(out, ex, s);
	tell_facts(out, "  ", &a->remarks);
}

void explain_text(const struct explained *all, const struct psiscope_snapshot *snap)
{
	const struct origin *origin = all->origin;
	const struct explanation *ex = all->ex;
	struct string words;

	string_open(&words);
	tell_answer(words.file, all);
	for (int s = 0; all->verbose && s < PSISCOPE_NR_STALLS; s++)
		tell_account(words.file, origin, ex, s);

	fputc('\0', words.file);
	if (!ex->instant)
		say(words.file, "This covers %s.", long_duration(ex->elapsed).s);
	else if (origin->rounded)
		say(words.file, "This is one instant.");
	else
		say(words.file, "This is one instant, and covers the %s since the averages were updated.",
		    duration(ex->elapsed).s);
	tell_facts(words.file, "", &ex->lacks);
	tell_coverage(words.file, origin);
	if (!ex->knows_tasks)
		say(words.file, "The source does not tell of tasks.");
	sentences_flush(&words, "", "");

	if (all->verbose)
		origin_print_limits(origin, snap);
	else
		origin_print(stdout, origin, "", "");
}
