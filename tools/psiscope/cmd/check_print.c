// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "budget_words.h"
#include "check.h"
#include "core/check.h"
#include "finding_words.h"
#include "provenance.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/units.h"
#include "util/util.h"

/* KTAP has "other" and "command" before this kind, where scripts first met them. */
#define KTAP_LATER_KINDS	PSISCOPE_FIND_TRIGGER_STARVED

u64 check_errors(const struct check *check)
{
	return check->checker.findings.errors + check->checker.gaps.unread + check->lost +
	       check->budgets.exceeded;
}

static u32 groups_of(const struct checker *checker)
{
	if (!checker_narrowed(checker))
		return checker->gaps.groups;
	return 1 + (checker->opts->all ? checker->below : 0);
}

u64 check_time_left_out(const struct check *check)
{
	u64 sum = 0;

	for_each_of(gap, check->coverage.gaps, check->coverage.nr_gaps)
		sum += gap->states ? 0 : gap->duration;
	return sum;
}

static const char *status_of(const struct check *check)
{
	const struct source *src = check->checker.opts->src;

	if (check_errors(check))
		return "failed";
	if (src->cut || src->removed || src->unread_line || check->budgets.undecided ||
	    check_time_left_out(check))
		return "incomplete";
	return psiscope_report_status(&check->checker.gaps);
}

/* Only a watcher sees pollers, so a single look is whole without them, but names them. */
static enum psiscope_why why_skipped(const struct checker *checker, enum psiscope_kind kind)
{
	if (checker->gaps.skipped[kind])
		return checker->gaps.skipped[kind];
	if (psiscope_checks[kind]->subject == PSISCOPE_OF_POLLER && !checker->opts->src->watched)
		return PSISCOPE_WHY_NOT_WATCHED;
	return PSISCOPE_EXAMINED;
}

static void print_finding(const struct finding *f, const char *prefix)
{
	char *words = finding_words(f);

	printf("%s%s: ", prefix, f->seen.check->error ? "error" : "warning");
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
		printf("%s%s %s", any ? "" : prefix, any ? "," : "Not looked for everywhere:",
		       psiscope_checks[kind]->name);
		any = true;
	}
	if (any)
		printf(" (%s).\n", psiscope_reasons[why].meaning);
}

static void print_summary(const struct check *check, const char *prefix)
{
	const struct checker *checker = &check->checker;
	u64 errors = check_errors(check), warnings = checker->findings.warnings;
	u32 unread = checker->gaps.unread, groups = groups_of(checker);

	if (checker->findings.unlisted)
		printf("%sFindings past the first %d are not listed.\n", prefix, FINDINGS_MAX);
	if (check->lost)
		printf("%s%llu more underflow%s, of any cgroup, left the ring unread.\n",
		       prefix, check->lost, plural(check->lost));
	if (unread)
		printf("%sThe saved result counts %u more error%s, of any cgroup, than it lists.\n",
		       prefix, unread, plural(unread));

	printf("%s%s: %llu error%s, %llu warning%s, %u undecided, in %u group%s", prefix,
	       status_of(check), errors, plural(errors), warnings, plural(warnings),
	       checker->gaps.undecided, groups, plural(groups));
	if (check->sampler.elapsed)
		printf(" over %s", duration(check->sampler.elapsed).s);
	/* On the same line, so that the verdict stays the last of a whole check. */
	fputs(". ", stdout);
	provenance_print(stdout, checker->opts, "", prefix);

	for (int why = PSISCOPE_EXAMINED + 1; why < PSISCOPE_NR_WHYS; why++)
		print_gaps(&checker->gaps, why, prefix);
}

static void print_text(const struct check *check)
{
	const struct findings *all = &check->checker.findings;

	for (size_t i = 0; i < all->nr; i++)
		print_finding(all->list[i], "");
	budgets_print(&check->budgets, "");
	coverage_print(&check->coverage, "");
	print_summary(check, "");
	for (int i = 0; i < check->nr_omissions; i++)
		printf("Not examined: %s.\n", check->omissions[i].why);
}

static void ktap_result(int *number, bool failed, const char *name, const char *skip)
{
	printf("%sok %d %s", failed ? "not " : "", ++*number, name);
	if (skip && !failed)
		printf(" # SKIP %s", skip);
	putchar('\n');
}

/* PSISCOPE_NR_KINDS stands for the kinds of later versions, and those that are not known. */
static void ktap_kind(int *number, const struct check *check, enum psiscope_kind kind)
{
	const struct checker *checker = &check->checker;
	const struct findings *all = &checker->findings;
	bool failed = all->failed & BIT(kind);
	enum psiscope_why why;

	for (size_t i = 0; i < all->nr; i++) {
		if (all->list[i]->seen.check->kind == kind)
			print_finding(all->list[i], "# ");
	}
	if (kind == PSISCOPE_NR_KINDS) {
		ktap_result(number, failed || checker->gaps.unread, "other", NULL);
		return;
	}
	why = why_skipped(checker, kind);
	ktap_result(number, failed || (kind == PSISCOPE_FIND_UNDERFLOW && check->lost),
		    psiscope_checks[kind]->name, why ? psiscope_reasons[why].meaning : NULL);
}

static void print_ktap(const struct check *check)
{
	bool command = check->checker.opts->command, budgets = check->budgets.nr;
	int number = 0;

	printf("KTAP version 1\n1..%d\n",
	       PSISCOPE_NR_KINDS + 1 + command + budgets + check->nr_omissions);
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (kind == KTAP_LATER_KINDS) {
			ktap_kind(&number, check, PSISCOPE_NR_KINDS);
			if (command)
				ktap_result(&number, check->sampler.child.status, "command", NULL);
		}
		ktap_kind(&number, check, kind);
	}
	budgets_print(&check->budgets, "# ");
	if (check->budgets.undecided && !check->budgets.exceeded)
		ktap_result(&number, true, OVER_BUDGET " # ERROR the whole run was not seen", NULL);
	else if (budgets)
		ktap_result(&number, check->budgets.exceeded, OVER_BUDGET, NULL);
	for (int i = 0; i < check->nr_omissions; i++)
		ktap_result(&number, false, check->omissions[i].name, check->omissions[i].why);
	coverage_print(&check->coverage, "# ");
	print_summary(check, "# ");
}

static void unexamined_json(const char *name, const char *why)
{
	json_open(NULL, '{');
	json_string("name", name);
	json_string("why", why);
	json_close('}');
}

static void print_json(const struct check *check)
{
	const struct checker *checker = &check->checker;
	const struct options *opts = checker->opts;

	provenance_json(opts, "check");
	json_string("status", status_of(check));
	json_u32("errors", check_errors(check) < U32_MAX ? check_errors(check) : U32_MAX);
	json_u32("warnings", checker->findings.warnings);
	json_u32("undecided", checker->gaps.undecided);
	json_u32("groups", groups_of(checker));
	json_open("skipped", '[');
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (checker->gaps.skipped[kind])
			json_string(NULL, psiscope_checks[kind]->name);
	}
	json_close(']');

	json_open("unexamined", '[');
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (why_skipped(checker, kind))
			unexamined_json(psiscope_checks[kind]->name,
					psiscope_reasons[why_skipped(checker, kind)].meaning);
	}
	for (int i = 0; i < check->nr_omissions; i++)
		unexamined_json(check->omissions[i].name, check->omissions[i].why);
	json_close(']');

	json_u64("elapsed_ns", check->sampler.elapsed);
	coverage_json(&check->coverage, NULL, NULL);
	json_u64("samples", check->sampler.samples);
	json_bool("watched", opts->src->watched);
	json_bool("cut", opts->src->cut);
	json_bool("removed", opts->src->removed);
	if (opts->command)
		json_bool("command_succeeded", !check->sampler.child.status);
	budgets_json(&check->budgets);
	json_open("findings", '[');
	for (size_t i = 0; i < checker->findings.nr; i++)
		finding_json(checker->findings.list[i]);
	budgets_findings_json(&check->budgets);
	json_close(']');
	json_close('}');
}

void check_print(const struct check *check)
{
	if (check->opts->format == FORMAT_JSON)
		print_json(check);
	else if (check->opts->format == FORMAT_KTAP)
		print_ktap(check);
	else
		print_text(check);
}
