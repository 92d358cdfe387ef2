// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "check_budgets.h"
#include "core/names.h"
#include "reason_words.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/units.h"

#define REASONS_TOLD	3
#define LEFTOVERS_TOLD	8
#define NEXT		"Act on the largest reason, or raise the budget."

int budgets_begin(struct budgets *b, const struct options *opts)
{
	b->opts = opts;
	if (opts->budgets && (opts->src->kind == SOURCE_INSTANT ||
			      (opts->src->kind == SOURCE_LIVE && !opts->command && !opts->window)))
		return fail("a budget is for a run: give a command, a --duration or a recording");
	if (opts->isolate && isolation_make(&b->isolation))
		return -1;
	if (opts->budgets && opts->src->kind == SOURCE_LIVE)
		gatherer_open(&b->gatherer, opts->src, "/");
	else if (opts->budgets)
		gatherer_open_alone(&b->gatherer, opts->src, &opts->group);
	return 0;
}

/* Before the command is run, if it is to fail. */
static int choose_group(struct budgets *b, const struct frame *frame)
{
	const struct options *opts = b->opts;
	const struct track *track = opts->isolate ? frame_find(frame, b->isolation.id) :
						    frame_chosen(frame, &opts->group);

	if (!track)
		return fail("the source has no pressure for that cgroup; %s",
			    "is the kernel booted with cgroup_disable=pressure?");
	if (!track->states)
		return fail("PSI is switched off for cgroup %s; write 1 to its cgroup.pressure",
			    track->group.path);
	for_each_of(budget, opts->budgets, opts->nr_budgets) {
		if (!(track->states & BIT(budget->state)) ||
		    (budget->state == PSISCOPE_IRQ_FULL &&
		     opts->src->irq_accounting == PSISCOPE_NO))
			return fail("--max %s cannot be checked: the source has no %s for %s",
				    budget->text, psiscope_state_names[budget->state],
				    track->group.path);
	}
	b->group = track->group;
	b->group.path = xstrdup(track->group.path);
	return 0;
}

int budgets_sample(struct budgets *b)
{
	const struct psiscope_snapshot *snap;
	const struct frame *frame;
	const struct track *top;

	if (!b->opts->budgets)
		return 0;
	if (options_snapshot(b->opts, &snap) || gather(&b->gatherer, snap, &frame) ||
	    (!b->group.path && choose_group(b, frame)))
		return -1;
	top = frame ? frame_chosen(frame, &b->group) : NULL;
	if (top)
		history_add(&b->history, frame, top);
	return 0;
}

static void spend(struct budgets *b, const struct budget *budget, const char *path, u64 cgroup,
		  u64 stall)
{
	u64 allowed = budget_allowance(budget, b->history.elapsed);

	/* A total is read a little after its time is taken. */
	stall = MIN(stall, b->history.elapsed);
	if (stall > allowed || cgroup == b->scene.cgroup)
		*APPEND(b->spendings, b->nr) =
			(struct spending){ budget, path, cgroup, stall, allowed };
	b->exceeded += stall > allowed;
}

int budgets_judge(struct budgets *b)
{
	const struct cgroup_table *table = &b->scene.table;

	if (!b->opts->budgets)
		return 0;
	if (!b->history.elapsed)
		return fail("a budget cannot be checked: there are no two samples in a row");
	history_to_scene(&b->history, &b->scene);
	for_each_of(budget, b->opts->budgets, b->opts->nr_budgets) {
		spend(b, budget, b->group.path, b->scene.cgroup, b->history.growth[budget->state]);
		for_each_of(below, table->entries, b->opts->all ? table->nr : 0) {
			if (below->group.id != b->scene.cgroup &&
			    cgroup_table_within(table, below->group.id, b->scene.cgroup))
				spend(b, budget, below->group.path, below->group.id,
				      below->window.growth[budget->state]);
		}
	}
	return 0;
}

static bool is_over(const struct spending *spending)
{
	return spending->stall > spending->allowed;
}

/* A "full" stall is a part of the "some" stall of its resource, and has its reasons. */
static void find_reasons(struct reasons *reasons, const struct budgets *b,
			 const struct spending *spending)
{
	*reasons = (struct reasons){};
	for (int wait = 0; is_over(spending) && wait < PSISCOPE_NR_WAITS; wait++) {
		if (state_of_wait(wait) / 2 == spending->budget->state / 2)
			reasons_of(reasons, &b->scene, spending->cgroup, wait);
	}
}

static void tell_spending(FILE *out, const struct budgets *b, const struct spending *spending)
{
	fprintf(out, "%s of %s was %s (%s) in %s, ", psiscope_state_names[spending->budget->state],
		b->opts->isolate && spending->cgroup == b->scene.cgroup ? "the command" :
		spending->path[1] ? spending->path : "the system",
		duration(spending->stall).s, percent(ratio(spending->stall, b->history.elapsed)).s,
		long_duration(b->history.elapsed).s);
	if (is_over(spending))
		say(out, "%s over --max %s.", duration(spending->stall - spending->allowed).s,
		    spending->budget->text);
	else
		say(out, "within --max %s.", spending->budget->text);
}

static void tell_why(FILE *out, const struct budgets *b, const struct spending *spending)
{
	struct reasons reasons;

	find_reasons(&reasons, b, spending);
	for (size_t i = 0; i < reasons.nr && i < REASONS_TOLD; i++) {
		if (reasons.list[i].stall * 10 >= reasons.list->stall)
			tell_reason(out, &b->scene, &reasons.list[i], false);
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

static void print_sentences(struct string *sentences, const char *prefix, const char *indent)
{
	string_close(sentences);
	for (const char *one = NULL; (one = next_sentence(sentences, one));) {
		printf("%s%s", prefix, one == sentences->text ? "" : indent);
		escape(stdout, one, ESCAPE_TERMINAL);
		putchar('\n');
	}
	free(sentences->text);
}

void budgets_print(const struct budgets *b, const char *prefix)
{
	struct string words;

	for_each_of(spending, b->spendings, b->nr) {
		string_open(&words);
		fputs(is_over(spending) ? "error: " OVER_BUDGET ": " : "", words.file);
		tell_spending(words.file, b, spending);
		tell_why(words.file, b, spending);
		print_sentences(&words, prefix, "  ");
	}
	if (b->isolation.left.nr_threads) {
		string_open(&words);
		tell_leftovers(words.file, &b->isolation.left);
		print_sentences(&words, prefix, "");
	}
}

static void spending_json(const struct budgets *b, const struct spending *spending)
{
	json_string("max", spending->budget->text);
	json_string("state", psiscope_state_names[spending->budget->state]);
	json_u64("elapsed_ns", b->history.elapsed);
	json_u64("stall_ns", spending->stall);
	json_u64("allowed_ns", spending->allowed);
	json_u64("over_ns", spending->stall - MIN(spending->stall, spending->allowed));
}

static void why_json(const struct budgets *b, const struct spending *spending)
{
	struct reasons reasons;

	find_reasons(&reasons, b, spending);
	reasons_json(&b->scene, &reasons);
	reasons_free(&reasons);
}

void budgets_json(const struct budgets *b)
{
	if (b->nr) {
		json_open("budgets", '[');
		for_each_of(spending, b->spendings, b->nr) {
			json_open(NULL, '{');
			json_string("cgroup", spending->path);
			spending_json(b, spending);
			json_hundredths("percent", ratio(spending->stall, b->history.elapsed));
			json_bool("exceeded", is_over(spending));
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
		json_string("path", spending->path);
		json_string("message", string_close(&words));
		json_string("next", NEXT);
		json_open("evidence", '{');
		json_u64("cgroup", spending->cgroup);
		spending_json(b, spending);
		json_close('}');
		why_json(b, spending);
		json_close('}');
		free(words.text);
	}
}

void budgets_free(struct budgets *b)
{
	gatherer_close(&b->gatherer);
	history_free(&b->history);
	scene_free(&b->scene);
	evidence_free(&b->isolation.left);
	free(b->spendings);
	free((char *)b->group.path);
}
