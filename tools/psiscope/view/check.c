// SPDX-License-Identifier: GPL-2.0
/* psiscope check: in words, as KTAP and as JSON. */
#include "core/check.h"
#include "words.h"

/* KTAP has "other" and "command" before this kind, where scripts first met them. */
#define KTAP_LATER_KINDS	PSISCOPE_FIND_TRIGGER_STARVED

/* Only a watcher sees pollers, so a single look is whole without them, but names them. */
static const char *why_skipped(const struct origin *origin, const struct audit *audit,
			       enum psiscope_kind kind)
{
	if (audit->gaps.skipped[kind])
		return psiscope_reasons[audit->gaps.skipped[kind]].meaning;
	if (psiscope_checks[kind]->subject == PSISCOPE_OF_POLLER && !origin->watched)
		return psiscope_reasons[PSISCOPE_WHY_NOT_WATCHED].meaning;
	return NULL;
}

static void print_finding(const struct finding *f, const char *prefix)
{
	char *words = finding_words(f);

	printf("%s%s: ", prefix, finding_severity(f));
	escape(stdout, words, ESCAPE_TERMINAL);
	printf("\n%s  Next: %s\n", prefix, f->seen.check->next);
	free(words);
}

static void print_gaps(const struct psiscope_report *gaps, enum psiscope_why why,
		       const char *prefix)
{
	bool any = false;

	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (gaps->skipped[kind] != why)
			continue;
		if (!any)
			printf("%sNot looked for everywhere:", prefix);
		printf("%s %s", only_if(any, ","), psiscope_checks[kind]->name);
		any = true;
	}
	if (any)
		printf(" (%s).\n", psiscope_reasons[why].meaning);
}

static void print_summary(const struct origin *origin, const struct audit *audit,
			  const char *prefix)
{
	u64 warnings = audit->findings->warnings;
	u32 unread = audit->gaps.unread;

	coverage_print(origin, prefix);
	if (audit->findings->unlisted)
		printf("%sFindings past the first %d are not listed.\n", prefix, FINDINGS_MAX);
	if (audit->lost)
		printf("%s%llu more underflow%s, of any cgroup, left the ring unread.\n", prefix,
		       audit->lost, plural(audit->lost));
	if (unread)
		printf("%sThe saved result counts %u more error%s, of any cgroup, than it lists.\n",
		       prefix, unread, plural(unread));

	printf("%s%s: %llu error%s, %llu warning%s, %u undecided, in %u group%s", prefix,
	       audit->status, audit->errors, plural(audit->errors), warnings, plural(warnings),
	       audit->gaps.undecided, audit->groups, plural(audit->groups));
	if (audit->elapsed)
		printf(" over %s", duration(audit->elapsed).s);
	/* On the same line, so that the verdict stays the last of a whole check. */
	fputs(". ", stdout);
	origin_print(stdout, origin, "", prefix);

	for (int why = PSISCOPE_EXAMINED + 1; why < PSISCOPE_NR_WHYS; why++)
		print_gaps(&audit->gaps, why, prefix);
}

static void print_text(const struct origin *origin, const struct audit *audit)
{
	for (size_t i = 0; i < audit->findings->nr; i++)
		print_finding(audit->findings->list[i], "");
	budgets_print(audit, "");
	print_summary(origin, audit, "");
	for_each_of(omission, audit->omissions, audit->nr_omissions)
		printf("Not examined: %s.\n", omission->why);
}

static void ktap_result(int *number, bool failed, const char *name, const char *skip)
{
	printf("%sok %d %s", only_if(failed, "not "), ++*number, name);
	if (skip && !failed)
		printf(" # SKIP %s", skip);
	putchar('\n');
}

/* PSISCOPE_NR_KINDS stands for the kinds of later versions, and those that are not known. */
static void ktap_kind(int *number, const struct origin *origin, const struct audit *audit,
		      enum psiscope_kind kind)
{
	const struct findings *all = audit->findings;
	bool failed = all->failed & BIT(kind);

	for (size_t i = 0; i < all->nr; i++) {
		if (all->list[i]->seen.check->kind == kind)
			print_finding(all->list[i], "# ");
	}
	if (kind == PSISCOPE_NR_KINDS)
		ktap_result(number, failed || audit->gaps.unread, "other", NULL);
	else
		ktap_result(number, failed || (kind == PSISCOPE_FIND_UNDERFLOW && audit->lost),
			    psiscope_checks[kind]->name, why_skipped(origin, audit, kind));
}

static void print_ktap(const struct origin *origin, const struct audit *audit)
{
	const struct spendings *spendings = &audit->spendings;
	int number = 0;

	printf("KTAP version 1\n1..%zu\n",
	       PSISCOPE_NR_KINDS + 1 + audit->has_command + !!spendings->nr + audit->nr_omissions);
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (kind == KTAP_LATER_KINDS) {
			ktap_kind(&number, origin, audit, PSISCOPE_NR_KINDS);
			if (audit->has_command)
				ktap_result(&number, audit->command_failed, "command", NULL);
		}
		ktap_kind(&number, origin, audit, kind);
	}
	budgets_print(audit, "# ");
	if (spendings->undecided && !spendings->exceeded)
		ktap_result(&number, true, OVER_BUDGET " # ERROR the whole run was not seen", NULL);
	else if (spendings->nr)
		ktap_result(&number, spendings->exceeded, OVER_BUDGET, NULL);
	for_each_of(omission, audit->omissions, audit->nr_omissions)
		ktap_result(&number, false, omission->name, omission->why);
	print_summary(origin, audit, "# ");
}

static void unexamined_json(struct json *json, const char *name, const char *why)
{
	if (!why)
		return;
	json_open(json, NULL, '{');
	json_string(json, "name", name);
	json_string(json, "why", why);
	json_close(json, '}');
}

static void print_json(struct json *json, const struct origin *origin, const struct audit *audit)
{
	origin_json(json, origin, "check");
	json_string(json, "stalls_via", origin->stalls_via);
	json_string(json, "status", audit->status);
	json_number(json, "errors", MIN(audit->errors, U32_MAX));
	json_number(json, "warnings", audit->findings->warnings);
	json_number(json, "undecided", audit->gaps.undecided);
	json_number(json, "groups", audit->groups);
	json_open(json, "skipped", '[');
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (audit->gaps.skipped[kind])
			json_string(json, NULL, psiscope_checks[kind]->name);
	}
	json_close(json, ']');

	json_open(json, "unexamined", '[');
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++)
		unexamined_json(json, psiscope_checks[kind]->name,
				why_skipped(origin, audit, kind));
	for_each_of(omission, audit->omissions, audit->nr_omissions)
		unexamined_json(json, omission->name, omission->why);
	json_close(json, ']');

	json_u64(json, "elapsed_ns", audit->elapsed);
	coverage_json(json, origin, NULL);
	json_u64(json, "samples", audit->samples);
	json_bool(json, "watched", origin->watched);
	json_bool(json, "cut", origin->cut);
	json_bool(json, "removed", origin->removed);
	if (audit->has_command)
		json_bool(json, "command_succeeded", !audit->command_failed);
	budgets_json(json, audit);
	json_open(json, "findings", '[');
	for (size_t i = 0; i < audit->findings->nr; i++)
		finding_json(json, audit->findings->list[i]);
	budgets_findings_json(json, audit);
	json_close(json, ']');
	json_close(json, '}');
}

void check_print(const struct origin *origin, const struct audit *audit, enum format format)
{
	if (format == FORMAT_JSON)
		print_json(&(struct json){}, origin, audit);
	else if (format == FORMAT_KTAP)
		print_ktap(origin, audit);
	else
		print_text(origin, audit);
}
