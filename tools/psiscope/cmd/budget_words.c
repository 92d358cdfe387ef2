// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "budget_words.h"
#include "core/names.h"
#include "reason_words.h"
#include "util/json.h"
#include "util/units.h"

#define REASONS_TOLD	3
#define LEFTOVERS_TOLD	8
#define NEXT		"Act on the largest reason, or raise the budget."

static bool is_over(const struct spending *spending)
{
	return spending->verdict == BUDGET_OVER;
}

/* The life of the cgroup that had the most of the budget's state. */
static const struct life *worst_life(const struct spending *spending)
{
	return &spending->series->worst[spending->budget->state];
}

/*
 * Returns the scene that they point into. A "full" stall is a part of
 * the "some" stall of its resource, and has its reasons.
 */
static const struct scene *find_reasons(struct reasons *reasons, const struct budgets *b,
					const struct spending *spending)
{
	const struct life *life = worst_life(spending);

	*reasons = (struct reasons){};
	if (!is_over(spending) || !life->stall)
		return NULL;
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		if (state_of_wait(wait) / 2 == spending->budget->state / 2)
			reasons_of(reasons, &b->tally.scenes[life->scene], life->id, wait);
	}
	return &b->tally.scenes[life->scene];
}

static const char *name_of(const struct budgets *b, const struct series *series)
{
	if (b->opts->isolate && series == b->tally.series[0])
		return "the command";
	return series->path[1] ? series->path : "the system";
}

static void tell_doubt(FILE *out, const struct budgets *b, const struct spending *spending)
{
	fprintf(out, "and --max %s cannot be judged, as ", spending->budget->text);
	if (b->unseen)
		say(out, "%s.", b->unseen);
	else if (spending->series->switched_off)
		say(out, "PSI was switched off for that cgroup.");
	else
		say(out, "up to %s more may lie in a gap, or just before a removal of the cgroup.",
		    duration(spending->doubt).s);
}

static void tell_spending(FILE *out, const struct budgets *b, const struct spending *spending)
{
	fprintf(out, "%s of %s was %s%s (%s) in %s, ",
		psiscope_state_names[spending->budget->state], name_of(b, spending->series),
		spending->verdict == BUDGET_UNDECIDED ? "at least " : "",
		duration(spending->stall).s, percent(ratio(spending->stall, b->elapsed)).s,
		long_duration(b->elapsed).s);
	if (is_over(spending))
		say(out, "%s over --max %s.", duration(spending->stall - spending->allowed).s,
		    spending->budget->text);
	else if (spending->verdict == BUDGET_UNDECIDED)
		tell_doubt(out, b, spending);
	else
		say(out, "within --max %s.", spending->budget->text);
}

static void tell_why(FILE *out, const struct budgets *b, const struct spending *spending)
{
	struct reasons reasons;
	const struct scene *scene = find_reasons(&reasons, b, spending);

	for (size_t i = 0; i < reasons.nr && i < REASONS_TOLD; i++) {
		if (reasons.list[i].stall * 10 >= reasons.list->stall)
			tell_reason(out, scene, &reasons.list[i], false);
	}
	reasons_free(&reasons);
}

static void tell_leftovers(FILE *out, const struct evidence *left)
{
	fputs("Left running, and now in the caller's cgroup:", out);
	for (size_t i = 0; i < left->nr_threads && i < LEFTOVERS_TOLD; i++)
		fprintf(out, "%s %s (%u)", i ? "," : "", left->threads[i].who.comm,
			left->threads[i].who.tid);
	if (left->nr_threads > LEFTOVERS_TOLD)
		fprintf(out, " and %zu more", left->nr_threads - LEFTOVERS_TOLD);
	say(out, ".");
}

void budgets_print(const struct budgets *b, const char *prefix)
{
	struct string words;

	for_each_of(spending, b->spendings, b->nr) {
		string_open(&words);
		fputs(is_over(spending) ? "error: " OVER_BUDGET ": " : "", words.file);
		tell_spending(words.file, b, spending);
		tell_why(words.file, b, spending);
		sentences_flush(&words, prefix, "  ");
	}
	if (b->isolation.left.nr_threads) {
		string_open(&words);
		tell_leftovers(words.file, &b->isolation.left);
		sentences_flush(&words, prefix, "");
	}
}

static void spending_json(const struct budgets *b, const struct spending *spending)
{
	json_string("max", spending->budget->text);
	json_string("state", psiscope_state_names[spending->budget->state]);
	json_u64("elapsed_ns", b->elapsed);
	json_u64("stall_ns", spending->stall);
	json_u64("allowed_ns", spending->allowed);
	json_u64("over_ns", spending->stall - MIN(spending->stall, spending->allowed));
}

static void why_json(const struct budgets *b, const struct spending *spending)
{
	struct reasons reasons;

	reasons_json(find_reasons(&reasons, b, spending), &reasons);
	reasons_free(&reasons);
}

void budgets_json(const struct budgets *b)
{
	if (b->nr) {
		json_open("budgets", '[');
		for_each_of(spending, b->spendings, b->nr) {
			json_open(NULL, '{');
			json_string("cgroup", spending->series->path);
			spending_json(b, spending);
			json_hundredths("percent", ratio(spending->stall, b->elapsed));
			json_bool("exceeded", is_over(spending));
			json_bool("undecided", spending->verdict == BUDGET_UNDECIDED);
			json_close('}');
		}
		json_close(']');
	}
	if (!b->opts->isolate)
		return;
	json_open("leftovers", '[');
	for_each_of(process, b->isolation.left.threads, b->isolation.left.nr_threads) {
		json_open(NULL, '{');
		json_u32("pid", process->who.tid);
		json_string("comm", process->who.comm);
		json_close('}');
	}
	json_close(']');
}

void budgets_findings_json(const struct budgets *b)
{
	for_each_of(spending, b->spendings, b->nr) {
		struct string words;

		if (!is_over(spending))
			continue;
		string_open(&words);
		tell_spending(words.file, b, spending);
		json_open(NULL, '{');
		json_string("name", OVER_BUDGET);
		json_string("severity", "error");
		json_bool("latched", false);
		json_string("path", spending->series->path);
		json_string("message", string_close(&words));
		json_string("next", NEXT);
		json_open("evidence", '{');
		json_u64("cgroup", worst_life(spending)->stall ? worst_life(spending)->id :
								 b->group.id);
		spending_json(b, spending);
		json_close('}');
		why_json(b, spending);
		json_close('}');
		free(words.text);
	}
}
