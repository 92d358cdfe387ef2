/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The results of one tree, in a file that each runner maps and adds to, and that
 * hosted-report prints. Programs of 32 and of 64 bits lay it out alike.
 */
#ifndef HOSTED_RESULTS_H
#define HOSTED_RESULTS_H

#include <stdatomic.h>

#include "../standin/types.h"

#define MAX_TESTS	256
#define MAX_FIXES	64
#define COMMIT_BYTES	32

/* From the best to the worst. A test ends as the worst of its trials. */
enum outcome { NOT_RUN, SKIPPED, PASSED, LIMIT, DEFECT, FAILED, HUNG, UNJUDGED };

/**
 * struct finding - how a trial ended
 * @text: why, in words
 * @kind: the same for all findings that differ only in their figures and names
 * @place: the tree's function in which it happened, if any
 * @regression: the commit that brought just this behaviour, if any
 */
struct finding {
	enum outcome outcome;
	char text[512], kind[128], place[64], regression[COMMIT_BYTES];
};

/**
 * struct result - one test
 * @name: SUITE.TEST
 * @waiver: the user's reason why it may fail, if any
 * @story: lines of KTAP diagnostics
 */
struct result {
	char name[128], waiver[256];
	struct finding finding;
	char story[16384];
};

/**
 * struct fix - an upstream fix
 * @commit: its id, or several if they cannot be told apart by behaviour
 * @bug: what goes wrong without it
 * @explains: an extended pattern for "SUITE.TEST: FINDING in PLACE" of the failures it cures
 */
struct fix {
	char commit[COMMIT_BYTES], bug[128], explains[512];
};

/**
 * struct results - the whole file
 * @next: the test that a runner's next free process takes
 * @stop: no further test is to be run
 * @chosen: the first runner has chosen the tests, which may be none
 * @lacking: the fixes whose bugs the tree has been shown to have
 */
struct results {
	u64 seed;
	atomic_int next, stop;
	int chosen, nr_tests, nr_lacking;
	struct fix lacking[MAX_FIXES];
	struct result of[MAX_TESTS];
};

/** map_results() - the results in that file, which is made if there is none */
struct results *map_results(const char *path);

/** find_result() - that of the test with this name, or NULL */
struct result *find_result(struct results *results, const char *name);

/** explains() - whether the test has failed in a way that the lack of that fix leads to */
bool explains(const struct fix *fix, const struct result *result);

#define SET_TEXT(array, ...)	snprintf(array, sizeof(array), __VA_ARGS__)

#endif
