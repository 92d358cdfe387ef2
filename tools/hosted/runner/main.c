// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: hosted-runner [OPTION]... RESULTS [TEST]...
 *
 * Run the tests on some builds of a tree, several at once, and add what they find to
 * the file RESULTS. The runner that finds the file empty chooses the tests; a later
 * one runs those of them that it has. See ../run.
 *
 *   -3        a runner of 32 bits will follow
 *   -b FILE   a build
 *   -d FILE   the tree's divisions that would not link on 32 bits
 *   -n FILE   choose the tests that did not pass in these other results
 *   -w TEXT   a waiver
 *   -j N      so many processes
 *   -f -s -v  as for ../run
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../kernel/kernel.h"
#include "runner.h"

static struct results *results;
static const char *other_results;

static bool ends_the_run(const struct result *result)
{
	enum outcome outcome = result->finding.outcome;

	if (*result->waiver || other_results)
		return false;
	/* Each test that hangs would take seconds. */
	return outcome >= HUNG || (outcome == FAILED && options.first);
}

static void __noreturn judge_some(void)
{
	int i;

	trial_init();
	while (!results->stop && (i = results->next++) < results->nr_tests) {
		struct result *result = &results->of[i];
		const struct test *test = find_test(result->name);

		if (!test || result->finding.outcome >= FAILED)
			continue;
		judge(test, result);
		if (ends_the_run(result))
			results->stop = true;
	}
	_exit(0);
}

static void judge_all(int jobs)
{
	int status;

	results->next = 0;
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

int main(int argc, char **argv)
{
	char *waivers[argc];
	int option, jobs = 1, nr_waivers = 0;

	while ((option = getopt(argc, argv, "3b:d:fj:n:s:vw:")) != -1) {
		switch (option) {
		case '3':
			options.narrow = true;
			break;
		case 'b':
			if (options.nr_builds == MAX_BUILDS)
				errx(2, "there are more than %d builds", MAX_BUILDS);
			options.builds[options.nr_builds++] = load_build(optarg);
			break;
		case 'd':
			options.divisions = optarg;
			break;
		case 'f':
			options.first = true;
			break;
		case 'j':
			jobs = max(atoi(optarg), 1);
			break;
		case 'n':
			other_results = optarg;
			break;
		case 's':
			options.seed = strtoull(optarg, NULL, 10);
			break;
		case 'v':
			options.verbose = true;
			break;
		case 'w':
			waivers[nr_waivers++] = optarg;
			break;
		default:
			return 2;
		}
	}
	if (!options.nr_builds || optind == argc)
		errx(2, "a build and a file for the results are needed; tools/hosted/run gives both");

	results = map_results(argv[optind++]);
	if (!results->chosen) {
		results->chosen = true;
		results->seed = options.seed;
		if (other_results)
			select_not_passed(results, map_results(other_results));
		else
			select_tests(results, argv + optind, argc - optind);
		for (int i = 0; i < nr_waivers; i++)
			waive_tests(results, waivers[i]);
	}
	judge_all(jobs);
	if (!other_results)
		diagnose(results);
	return 0;
}
