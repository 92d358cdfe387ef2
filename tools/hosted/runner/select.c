// SPDX-License-Identifier: GPL-2.0
/* Which tests there are, and which of them the user wants run or has waived. */
#include <err.h>
#include <fnmatch.h>
#include <string.h>

#include "../steps/steps.h"
#include "runner.h"

static struct test tests[MAX_TESTS];
static int nr_tests;

void register_test(const char *file, const char *name, void (*run)(void))
{
	struct test *test = &tests[nr_tests];

	if (nr_tests++ == MAX_TESTS)
		errx(2, "there are more than %d tests", MAX_TESTS);
	*test = (struct test){ .run = run, .finish = end_of_test };
	file = basename(file);
	SET_TEXT(test->name, "%.*s.%s", (int)strcspn(file, "."), file, name);
}

const struct test *find_test(const char *name)
{
	for (int i = 0; i < nr_tests; i++)
		if (!strcmp(tests[i].name, name))
			return &tests[i];
	return NULL;
}

static bool matches(const char *name, const char *pattern)
{
	size_t suite = strcspn(name, ".");

	return !fnmatch(pattern, name, 0) || !strcmp(pattern, name + suite + 1) ||
	       (strlen(pattern) == suite && !strncmp(pattern, name, suite));
}

static void expect_a_match(const char *pattern)
{
	for (int i = 0; i < nr_tests; i++)
		if (matches(tests[i].name, pattern))
			return;
	errx(2, "no test is named '%s'", pattern);
}

static void add_result(struct results *results, const char *name)
{
	struct result *result = &results->of[results->nr_tests++];

	SET_TEXT(result->name, "%.127s", name);
}

void select_tests(struct results *results, char **patterns, int nr_patterns)
{
	for (int p = 0; p < nr_patterns; p++)
		expect_a_match(patterns[p]);
	for (int i = 0; i < nr_tests; i++) {
		bool wanted = !nr_patterns;

		for (int p = 0; p < nr_patterns; p++)
			wanted |= matches(tests[i].name, patterns[p]);
		if (wanted)
			add_result(results, tests[i].name);
	}
}

void select_not_passed(struct results *results, const struct results *other)
{
	for (int i = 0; i < other->nr_tests; i++)
		if (other->of[i].finding.outcome != PASSED)
			add_result(results, other->of[i].name);
}

void waive_tests(struct results *results, const char *waiver)
{
	char pattern[128], reason[sizeof(results->of->waiver)];

	if (sscanf(waiver, " %127[^: \t] : %255[^\n]", pattern, reason) != 2)
		errx(2, "the waiver '%s' is not 'TEST: REASON'", waiver);
	expect_a_match(pattern);
	for (int i = 0; i < results->nr_tests; i++)
		if (matches(results->of[i].name, pattern))
			memcpy(results->of[i].waiver, reason, sizeof(reason));
}
