// SPDX-License-Identifier: GPL-2.0
/* Run the tests on some builds of a tree, several at once, and print KTAP. See ../run. */
#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../selftests/lib/tap.h"
#include "../steps/steps.h"
#include "runner.h"

#define MAX_TESTS	256

static struct test tests[MAX_TESTS];
static int nr_tests;

/* Shared with the processes that judge. */
static struct {
	_Atomic int next;
	_Atomic bool stop;
	struct result {
		enum outcome outcome;
		char reason[512], report[16384];
	} of[MAX_TESTS];
} *results;

void register_test(const char *file, const char *name, void (*run)(void))
{
	struct test *test = &tests[nr_tests];

	if (nr_tests++ == MAX_TESTS)
		errx(2, "there are more than %d tests", MAX_TESTS);
	*test = (struct test){ .name = name, .run = run, .finish = end_of_test };
	file = basename(file);
	snprintf(test->suite, sizeof(test->suite), "%.*s", (int)strcspn(file, "."), file);
}

static bool matches(const struct test *test, const char *pattern)
{
	char name[256];

	snprintf(name, sizeof(name), "%s.%s", test->suite, test->name);
	return !fnmatch(pattern, name, 0) || !strcmp(pattern, test->suite) ||
	       !strcmp(pattern, test->name);
}

static void select_tests(char **patterns, int nr_patterns)
{
	bool wanted[MAX_TESTS] = { };
	int kept = 0;

	for (int p = 0; p < nr_patterns; p++) {
		int found = 0;

		for (int i = 0; i < nr_tests; i++)
			if (matches(&tests[i], patterns[p]))
				found += wanted[i] = true;
		if (!found)
			errx(2, "no test is named '%s'", patterns[p]);
	}
	for (int i = 0; i < nr_tests; i++)
		if (wanted[i] || !nr_patterns)
			tests[kept++] = tests[i];
	nr_tests = kept;
}

static void __noreturn judge_some(void)
{
	int i;

	trial_init();
	while (!results->stop && (i = results->next++) < nr_tests) {
		struct result *result = &results->of[i];
		FILE *report = fmemopen(result->report, sizeof(result->report) - 1, "w");

		setbuf(report, NULL);
		result->outcome = judge(&tests[i], report, result->reason, sizeof(result->reason));
		fclose(report);
		/* Each test that hangs would take seconds. */
		if (result->outcome >= (options.first ? FAILED : HUNG))
			results->stop = true;
	}
	_exit(0);
}

static void judge_all(int jobs)
{
	int status;

	results = shared_memory(sizeof(*results));
	while (jobs--) {
		pid_t pid = fork();

		if (pid < 0)
			err(2, "fork");
		if (!pid)
			judge_some();
	}
	while (wait(&status) > 0)
		if (status)
			errx(2, "the tests could not be run");
}

static bool has_failed(int i)
{
	return results->of[i].outcome >= FAILED;
}

static void print_result(int i)
{
	struct result *result = &results->of[i];

	for (char *line = strtok(result->report, "\n"); line; line = strtok(NULL, "\n"))
		tap_note("%s", line);
	if (result->outcome == NOT_RUN)
		tap_skip(tests[i].name, "the run was cut short by a failure");
	else if (result->outcome == SKIPPED)
		tap_skip(tests[i].name, result->reason);
	else if (result->outcome == DEFECT)
		tap(true, "%s # XFAIL %s", tests[i].name, result->reason);
	else
		tap(!has_failed(i), "%s", tests[i].name);
}

static int suite_end(int i)
{
	do
		i++;
	while (i < nr_tests && !strcmp(tests[i].suite, tests[i - 1].suite));
	return i;
}

static void print_suites(void)
{
	int number = 0;

	for (int i = 0; i < nr_tests; i = suite_end(i))
		number++;
	tap_plan(number);
	for (int first = 0; first < nr_tests; first = suite_end(first)) {
		tap_begin_suite(tests[first].suite, suite_end(first) - first);
		for (int i = first; i < suite_end(first); i++)
			print_result(i);
		tap_end_suite(tests[first].suite);
	}
}

static int print_verdict(void)
{
	int count[NR_OUTCOMES] = { }, failed;

	ktap_begin();
	for (int i = 0; i < nr_tests; i++) {
		count[results->of[i].outcome]++;
		if (count[UNJUDGED]) {
			tap_bail("cannot judge: PSI calls %s, which is not supplied",
				 results->of[i].reason);
			return 2;
		}
	}
	print_suites();
	for (int i = 0; i < nr_tests; i++)
		if (has_failed(i))
			tap_note("FAILED %s.%s", tests[i].suite, tests[i].name);
	failed = count[FAILED] + count[HUNG];
	tap_note("PSI %s: %d passed, %d failed, %d known defects, %d skipped; seed %llu",
		 failed ? "is broken" : "behaves", count[PASSED], failed, count[DEFECT],
		 count[SKIPPED] + count[NOT_RUN], options.seed);
	return failed > 0;
}

int main(int argc, char **argv)
{
	int option, jobs = 1;

	while ((option = getopt(argc, argv, "b:fj:s:v")) != -1) {
		switch (option) {
		case 'b':
			if (options.nr_builds == MAX_BUILDS)
				errx(2, "there are more than %d builds", MAX_BUILDS);
			options.builds[options.nr_builds++] = load_build(optarg);
			break;
		case 'f':
			options.first = true;
			break;
		case 'j':
			jobs = max(atoi(optarg), 1);
			break;
		case 's':
			options.seed = strtoull(optarg, NULL, 10);
			break;
		case 'v':
			options.verbose = true;
			break;
		default:
			return 2;
		}
	}
	if (!options.nr_builds)
		errx(2, "there is no build to test; tools/hosted/run makes them");
	select_tests(argv + optind, argc - optind);
	judge_all(jobs);
	return print_verdict();
}
