// SPDX-License-Identifier: GPL-2.0
/*
 * The tests that did not pass, by cause. A cause is an upstream fix only if its probe has
 * shown that very bug. The failures that remain are grouped by what went wrong, and where.
 */
#include <stdio.h>
#include <string.h>

#include "../../../selftests/lib/tap.h"
#include "report.h"

static const char *const labels[NR_STANDINGS] = {
	[IS_WAIVED] = "WAIVED", [IS_INHERITED] = "ALSO IN THE BASE", [IS_FAILED] = "FAILED",
};

static bool listed[MAX_TESTS];

static bool went_wrong_alike(const struct finding *a, const struct finding *b)
{
	return a->outcome == b->outcome && !strcmp(a->place, b->place) &&
	       !strcmp(a->kind, b->kind) && (*a->kind || !strcmp(a->text, b->text));
}

static void list_test(int i)
{
	const struct result *result = &results->of[i];

	listed[i] = true;
	if (standings[i] == IS_WAIVED)
		tap_note("%s %s: %s", labels[standings[i]], result->name, result->waiver);
	else
		tap_note("%s %s", labels[standings[i]], result->name);
}

/* A test that two fixes could explain stands under both, so that neither goes unnamed. */
static void print_missing_fix(const struct fix *fix)
{
	tap_note("%s", "");
	tap_note("The tree behaves as if it lacked %s: %s.", fix->commit, fix->bug);
	for (int i = 0; i < results->nr_tests; i++)
		if (explains(fix, &results->of[i]))
			list_test(i);
}

static void print_other_cause(int first)
{
	const struct finding *finding = &results->of[first].finding;
	int length = strcspn(finding->text, "\n");

	tap_note("%s", "");
	if (*finding->regression)
		tap_note("The tree has the regression that came with %s: %s", finding->regression,
			 finding->text);
	else if (finding->outcome < FAILED)
		tap_note("The base gets this right: %s", finding->text);
	else if (*finding->place)
		tap_note("No known fix explains this, in %s(): %.*s", finding->place, length,
			 finding->text);
	else
		tap_note("No known fix explains this: %.*s", length, finding->text);

	for (int i = first; i < results->nr_tests; i++)
		if (labels[standings[i]] && !listed[i] &&
		    went_wrong_alike(finding, &results->of[i].finding))
			list_test(i);
}

static void print_known_defects(void)
{
	int defects = 0, limits = 0;

	for (int i = 0; i < results->nr_tests; i++) {
		const struct finding *finding = &results->of[i].finding;

		if (standings[i] != IS_KNOWN)
			continue;
		limits += finding->outcome == LIMIT;
		defects += finding->outcome == DEFECT;
		if (*finding->regression)
			tap_note("Expected: the regression that came with %s: %s.",
				 finding->regression, finding->text);
	}
	if (defects || limits)
		tap_note("Expected: %d of the defects and %d of the limits in Documentation/defects.rst.",
			 defects, limits);
}

/* Each reason once. */
static void print_skips(void)
{
	for (int i = 0; i < results->nr_tests; i++) {
		const struct finding *finding = &results->of[i].finding;
		bool is_new = standings[i] == IS_SKIPPED && finding->outcome == SKIPPED;

		for (int earlier = 0; earlier < i; earlier++)
			if (!strcmp(results->of[earlier].finding.text, finding->text))
				is_new = false;
		if (is_new)
			tap_note("Skipped: %s.", finding->text);
	}
}

static void print_idle_waivers(void)
{
	for (int i = 0; i < results->nr_tests; i++)
		if (standings[i] == IS_PASSED && *results->of[i].waiver)
			tap_note("%s passes, and needs no waiver.", results->of[i].name);
}

void print_summary(void)
{
	print_skips();
	print_idle_waivers();
	print_known_defects();
	for (int i = 0; i < results->nr_lacking; i++)
		print_missing_fix(&results->lacking[i]);
	for (int i = 0; i < results->nr_tests; i++)
		if (labels[standings[i]] && !listed[i])
			print_other_cause(i);
	tap_note("%s", "");
}
