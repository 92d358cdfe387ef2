// SPDX-License-Identifier: GPL-2.0
/* The verdicts on budgets, in words and in JSON. Without --max and --isolate there are none. */
#include "words.h"

#define REASONS_TOLD	3
#define LEFTOVERS_TOLD	8
#define NEXT		"Act on the largest reason, or raise the budget."

/* In a container, both the system and the top of the mount have the path "/". */
static const char *path_of(const struct spending *spending)
{
	if (!spending->chosen && !strcmp(spending->cgroup->path, "/"))
		return "/.";
	return spending->cgroup->path;
}

static const char *name_of(const struct audit *audit, const struct spending *spending)
{
	if (audit->isolated && spending->chosen)
		return "the command";
	if (!strcmp(path_of(spending), "/"))
		return "the system";
	return path_of(spending);
}

static void tell_doubt(FILE *out, const struct spendings *all, const struct spending *spending)
{
	fprintf(out, "and --max %s cannot be judged, as ", spending->budget.text);
	if (all->unseen)
		say(out, "%s.", all->unseen);
	else if (spending->switched_off)
		say(out, "PSI was switched off for that cgroup.");
	else
		say(out, "up to %s more may lie in a gap, or just before a removal of the cgroup.",
		    duration(spending->doubt).s);
}

static void tell_spending(FILE *out, const struct audit *audit, const struct spending *spending)
{
	u64 elapsed = audit->spendings.elapsed;

	fprintf(out, "%s of %s was %s%s (%s) in %s, ", psiscope_state_names[spending->budget.state],
		name_of(audit, spending),
		only_if(spending->verdict == BUDGET_UNDECIDED, "at least "),
		duration(spending->stall).s, percent(ratio(spending->stall, elapsed)).s,
		long_duration(elapsed).s);
	if (spending->verdict == BUDGET_OVER)
		say(out, "%s over --max %s.", duration(spending->stall - spending->allowed).s,
		    spending->budget.text);
	else if (spending->verdict == BUDGET_UNDECIDED)
		tell_doubt(out, &audit->spendings, spending);
	else
		say(out, "within --max %s.", spending->budget.text);
}

static void tell_leftovers(FILE *out, const struct threads *left)
{
	fputs("Left running, and now in the caller's cgroup:", out);
	for_each_of(process, left->list, MIN(left->nr, LEFTOVERS_TOLD))
		fprintf(out, "%s %s (%u)", only_if(process != left->list, ","), process->who.comm,
			process->who.tid);
	if (left->nr > LEFTOVERS_TOLD)
		fprintf(out, " and %zu more", left->nr - LEFTOVERS_TOLD);
	say(out, ".");
}

void budgets_print(const struct audit *audit, const char *prefix)
{
	struct string words;

	for_each_of(spending, audit->spendings.list, audit->spendings.nr) {
		const struct reasons *reasons = &spending->reasons;

		string_open(&words);
		fputs(only_if(spending->verdict == BUDGET_OVER, "error: " OVER_BUDGET ": "),
		      words.file);
		tell_spending(words.file, audit, spending);
		for_each_of(reason, reasons->list, MIN(reasons->nr, REASONS_TOLD)) {
			if (reason->stall < reasons->list->stall / 10)
				continue;
			tell_reason(words.file, reason, false);
			tell_advice(words.file, &reason->advice, reason->cgroup);
		}
		sentences_flush(&words, prefix, "  ");
	}
	if (audit->leftovers.nr) {
		string_open(&words);
		tell_leftovers(words.file, &audit->leftovers);
		sentences_flush(&words, prefix, "");
	}
}

static void spending_json(struct json *json, const struct audit *audit,
			  const struct spending *spending)
{
	json_string(json, "max", spending->budget.text);
	json_string(json, "state", psiscope_state_names[spending->budget.state]);
	json_u64(json, "elapsed_ns", audit->spendings.elapsed);
	json_u64(json, "stall_ns", spending->stall);
	json_u64(json, "allowed_ns", spending->allowed);
	json_u64(json, "over_ns", less(spending->stall, spending->allowed));
}

void budgets_json(struct json *json, const struct audit *audit)
{
	const struct spendings *all = &audit->spendings;

	if (all->nr) {
		json_open(json, "budgets", '[');
		for_each_of(spending, all->list, all->nr) {
			json_open(json, NULL, '{');
			json_string(json, "cgroup", path_of(spending));
			spending_json(json, audit, spending);
			json_hundredths(json, "percent", ratio(spending->stall, all->elapsed));
			json_bool(json, "exceeded", spending->verdict == BUDGET_OVER);
			json_bool(json, "undecided", spending->verdict == BUDGET_UNDECIDED);
			json_close(json, '}');
		}
		json_close(json, ']');
	}
	if (!audit->isolated)
		return;
	json_open(json, "leftovers", '[');
	for_each_of(process, audit->leftovers.list, audit->leftovers.nr) {
		json_open(json, NULL, '{');
		json_number(json, "pid", process->who.tid);
		json_string(json, "comm", process->who.comm);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void budgets_findings_json(struct json *json, const struct audit *audit)
{
	for_each_of(spending, audit->spendings.list, audit->spendings.nr) {
		struct string words;

		if (spending->verdict != BUDGET_OVER)
			continue;
		string_open(&words);
		tell_spending(words.file, audit, spending);
		json_open(json, NULL, '{');
		json_string(json, "name", OVER_BUDGET);
		json_string(json, "severity", "error");
		json_bool(json, "latched", false);
		json_string(json, "path", path_of(spending));
		json_string(json, "message", string_close(&words));
		json_string(json, "next", NEXT);
		json_open(json, "evidence", '{');
		json_u64(json, "cgroup", spending->id);
		spending_json(json, audit, spending);
		json_close(json, '}');
		reasons_json(json, &spending->reasons);
		json_close(json, '}');
		free(words.text);
	}
}
