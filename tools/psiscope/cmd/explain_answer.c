// SPDX-License-Identifier: GPL-2.0
/* The first paragraph of "explain". */
#include <stdlib.h>

#include "core/names.h"
#include "explain.h"
#include "finding_words.h"
#include "reason_words.h"
#include "util/units.h"

#define NAMED_FINDINGS	3
/* What a screen of 80 by 24 leaves for the answer, above its source and the next prompt. */
#define SCREEN_COLUMNS	80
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

static u32 level_of(const struct reason *reason)
{
	return ratio(reason->stall, reason->cgroup->window.elapsed);
}

/* One limit on memory shows as reclaim, as refaults and as I/O, and all have one remedy. */
static bool same_remedy(const struct reason *a, const struct reason *b)
{
	return a->cause.limit && a->cause.limit == b->cause.limit && a->cause.file == b->cause.file &&
	       a->cgroup == b->cgroup;
}

/* Tell of the later reasons that have its remedy, and mark them in @told. */
static void tell_kin(FILE *out, const struct reasons *reasons, size_t first, bool *told)
{
	bool any = false;

	for (size_t i = first + 1; i < reasons->nr; i++) {
		const struct reason *reason = &reasons->list[i];

		if (!same_remedy(&reasons->list[first], reason) || level_of(reason) < NOTABLE)
			continue;
		fprintf(out, "%s %s in %s to %s", any ? "," : "  The same limit costs",
			percent(level_of(reason)).s, psiscope_state_names[reason->state],
			cause_names[reason->cause.kind]);
		told[i] = true;
		any = true;
	}
	if (any)
		say(out, ".");
}

static void tell_reasons(FILE *out, const struct explanation *ex, size_t room)
{
	const struct reasons *reasons = &ex->reasons;
	bool verbose = ex->seen->opts->verbose, *told = xzalloc(reasons->nr);
	size_t in_full = 0, untold = 0;
	u32 most = 0;

	for (size_t i = 0; i < reasons->nr; i++) {
		const struct reason *reason = &reasons->list[i];

		if (told[i] || reason->echo || (in_full && level_of(reason) < NOTABLE))
			continue;
		most = MAX(most, level_of(reason));
		if (!verbose && (in_full == room || level_of(reason) * 20 < most)) {
			untold++;
			continue;
		}
		tell_reason(out, &ex->seen->scene, reason, verbose);
		if (!verbose)
			tell_kin(out, reasons, i, told);
		in_full++;
	}
	if (untold)
		say(out, "--verbose has %zu smaller reason%s.", untold, plural(untold));
	free(told);
}

static void tell_levels(FILE *out, const struct explanation *ex)
{
	const struct options *opts = ex->seen->opts;
	bool any = false;

	for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
		const struct account *a = &ex->accounts[resources[i]];

		if (a->level < NOTABLE)
			continue;
		if (!any)
			fprintf(out, "In %s, ", options_is_system(opts) ? "all" : opts->group.path);
		fprintf(out, "%s%s is %s%s", any ? ", " : "", psiscope_state_names[a->state],
			percent(a->level).s,
			ex->reasons.own_doing & BIT(a->state) ? " (psiscope's own doing)" : "");
		any = true;
	}
	if (any)
		say(out, ".");
	else if (ex->reasons.nr)
		say(out, "In all, no pressure reaches 1%%: busy CPUs elsewhere dilute this.");
	if (ex->accounts[PSISCOPE_IRQ_FULL].level >= NOTABLE)
		say(out, "  Interrupts take the CPU from running tasks; see /proc/interrupts.");
}

/* What only avg10 remembers, if it outweighs the present. Returns whether there is any pressure. */
static bool tell_past(FILE *out, const struct explanation *ex)
{
	const struct reason *first = ex->reasons.nr ? ex->reasons.list : NULL;
	u32 least = MAX(NOTABLE, first ? ratio(first->stall, first->cgroup->window.elapsed) : 0);
	bool any = first;

	for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
		const struct account *a = &ex->accounts[resources[i]];
		const char *name = psiscope_state_names[a->state];

		any |= a->level >= NOTABLE || a->avg[PSISCOPE_AVG10] >= NOTABLE;
		if (a->level >= NOTABLE || a->avg[PSISCOPE_AVG10] < least)
			continue;
		if (!ex->seen->scene.window.gap) {
			say(out, "%s is down to %s, from an avg10 of %s: that stall has passed.", name,
			    percent(a->level).s, percent(a->avg[PSISCOPE_AVG10]).s);
			continue;
		}
		fprintf(out, "%s has an avg10 of %s", name, percent(a->avg[PSISCOPE_AVG10]).s);
		if (a->nr_tasks)
			fprintf(out, ": see %s (%u)", a->tasks[0]->task.comm, a->tasks[0]->task.tid);
		say(out, ".");
	}
	return any;
}

static void tell_within(FILE *out, const struct explanation *ex, const struct room *room)
{
	const struct window *window = &ex->seen->scene.window;

	tell_findings(out, &ex->seen->checker.findings);
	if (window->gap && !window->elapsed)
		say(out, "Only the averages are known: %s.", window->gap);
	else if (window->gap)
		say(out, "The last %s are a gap: %s.", duration(window->elapsed).s, window->gap);

	tell_reasons(out, ex, room->reasons);
	tell_levels(out, ex);
	if (!tell_past(out, ex))
		say(out, "No %s reaches 1%%.", window->gap ? "avg10" : "pressure");

	for (size_t i = 0; i < ex->notes.nr; i++) {
		if (i < room->notes || !ex->reasons.nr || ex->seen->opts->verbose)
			tell_note(out, &ex->seen->scene, &ex->notes.list[i]);
	}
}

static bool fits(const struct string *answer)
{
	size_t rows = 0;

	for (const char *one = NULL; (one = next_sentence(answer, one));)
		rows += (strlen(one) + SCREEN_COLUMNS - 1) / SCREEN_COLUMNS;
	return rows <= SCREEN_ROWS;
}

void compose_answer(struct string *answer, const struct explanation *ex)
{
	for (size_t i = 0;; i++) {
		string_open(answer);
		tell_within(answer->file, ex, &rooms[i]);
		string_close(answer);
		if (i + 1 == ARRAY_SIZE(rooms) || fits(answer))
			return;
		free(answer->text);
	}
}
