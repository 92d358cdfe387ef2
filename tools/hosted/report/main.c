// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: hosted-report RESULTS [BASE-RESULTS]
 *
 * Print the runners' results as KTAP, and give the verdict as the status. See ../run.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "../../../selftests/lib/tap.h"
#include "report.h"

struct results *results;
enum standing standings[MAX_TESTS];

static struct results *base;

static bool passes_in_base(const struct result *result)
{
	const struct result *there = base ? find_result(base, result->name) : NULL;

	return there && there->finding.outcome == PASSED;
}

static enum standing standing_of(const struct result *result)
{
	enum outcome outcome = result->finding.outcome;

	if (outcome == PASSED)
		return IS_PASSED;
	if (outcome == NOT_RUN)
		return IS_SKIPPED;
	if (outcome >= FAILED || passes_in_base(result)) {
		if (*result->waiver)
			return IS_WAIVED;
		if (base && !passes_in_base(result))
			return IS_INHERITED;
		return IS_FAILED;
	}
	return outcome == SKIPPED ? IS_SKIPPED : IS_KNOWN;
}

static int suite_length(int i)
{
	return strcspn(results->of[i].name, ".");
}

static void print_result(int i)
{
	struct result *result = &results->of[i];
	const struct finding *finding = &result->finding;
	const char *name = result->name + suite_length(i) + 1;

	for (char *line = strtok(result->story, "\n"); line; line = strtok(NULL, "\n"))
		tap_note("%s", line);
	switch (standings[i]) {
	case IS_SKIPPED:
		if (finding->outcome == NOT_RUN)
			tap_skip(name, "the run was cut short by a failure");
		else
			tap_skip(name, finding->text);
		break;
	case IS_KNOWN:
		tap(true, "%s # XFAIL %s%s%s", name, finding->text,
		    *finding->regression ? "; this came with " : "", finding->regression);
		break;
	case IS_WAIVED:
		tap(true, "%s # XFAIL waived: %s", name, result->waiver);
		break;
	case IS_INHERITED:
		tap(true, "%s # XFAIL it does not pass in the base either", name);
		break;
	case IS_FAILED:
		if (finding->outcome < FAILED)
			tap_note("It passes in the base, but here: %s", finding->text);
		tap(false, "%s", name);
		break;
	default:
		tap(true, "%s", name);
	}
}

static int suite_end(int first)
{
	int i = first;

	while (i < results->nr_tests &&
	       !strncmp(results->of[i].name, results->of[first].name, suite_length(first) + 1))
		i++;
	return i;
}

static void print_suites(void)
{
	int number = 0;

	for (int i = 0; i < results->nr_tests; i = suite_end(i))
		number++;
	tap_plan(number);
	for (int first = 0; first < results->nr_tests; first = suite_end(first)) {
		char suite[32];

		SET_TEXT(suite, "%.*s", suite_length(first), results->of[first].name);
		tap_begin_suite(suite, suite_end(first) - first);
		for (int i = first; i < suite_end(first); i++)
			print_result(i);
		tap_end_suite(suite);
	}
}

static bool calls_too_much(const struct results *tree, const char *whose)
{
	for (const struct result *result = tree->of; result < tree->of + tree->nr_tests; result++) {
		if (result->finding.outcome != UNJUDGED || *result->waiver)
			continue;
		tap_bail("cannot judge: %sPSI calls %s, which is not supplied", whose,
			 result->finding.text);
		return true;
	}
	return false;
}

static void print_verdict(const int *count)
{
	char waived[32] = "", inherited[48] = "";
	const char *verdict;

	if (base && count[IS_FAILED])
		verdict = "is worse than in the base";
	else if (base)
		verdict = "is no worse than in the base";
	else if (count[IS_FAILED])
		verdict = "is broken";
	else
		verdict = "behaves";
	if (count[IS_WAIVED])
		SET_TEXT(waived, ", %d waived", count[IS_WAIVED]);
	if (count[IS_INHERITED])
		SET_TEXT(inherited, ", %d failing in the base too", count[IS_INHERITED]);
	tap_note("PSI %s: %d passed, %d failed, %d known defects, %d skipped%s%s; seed %llu",
		 verdict, count[IS_PASSED], count[IS_FAILED], count[IS_KNOWN], count[IS_SKIPPED],
		 waived, inherited, results->seed);
}

int main(int argc, char **argv)
{
	int count[NR_STANDINGS] = { };

	if (argc != 2 && argc != 3)
		errx(2, "usage: hosted-report RESULTS [BASE-RESULTS]");
	results = map_results(argv[1]);
	if (argc == 3)
		base = map_results(argv[2]);
	for (int i = 0; i < results->nr_tests; i++) {
		standings[i] = standing_of(&results->of[i]);
		count[standings[i]]++;
	}

	ktap_begin();
	if (calls_too_much(results, "") || (base && calls_too_much(base, "the base's ")))
		return 2;
	if (results->stop && !count[IS_FAILED]) {
		tap_bail("cannot judge: a test hangs, as in the base, so the rest were not run");
		return 2;
	}
	print_suites();
	print_summary();
	print_verdict(count);
	return count[IS_FAILED] > 0;
}
