/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of the runner. */
#ifndef HOSTED_RUNNER_H
#define HOSTED_RUNNER_H

#include <stdio.h>

#include "test.h"

#define MAX_BUILDS	4
#define MAX_CHOICES	1024
#define MAX_LINES	48
#define MAX_FRAMES	24

struct test {
	char name[128];
	void (*run)(void);
	void (*finish)(void);
};

/* Either a text, with a count of the like lines that followed it, or a stack. */
struct line {
	u64 time;
	char text[200];
	int repeats, nr_frames;
	void *frames[MAX_FRAMES];
};

/**
 * struct trial - memory shared with the process that runs a trial
 * @choices: the answers of choose(), of which the first @nr_given are given
 * @dropped: the steps to leave out
 * @narrate: keep the journal, and let the sanitizers write their report
 * @nr_steps: how many steps it came to
 * @expected: a pattern for the finding that a probe is about to bring about
 * @lines: the last of the journal's @nr_lines
 */
struct trial {
	struct choice {
		int answer, count;
	} choices[MAX_CHOICES];
	int nr_given;
	bool dropped[MAX_STEPS];
	bool narrate;

	int nr_choices, nr_steps;
	struct finding finding;
	char note[200], expected[200];
	int nr_lines;
	struct line lines[MAX_LINES];
};

extern struct options {
	const struct tree *builds[MAX_BUILDS];
	int nr_builds;
	const char *divisions;
	u64 seed;
	bool first, narrow, verbose;
} options;

/* select.c */
const struct test *find_test(const char *name);

/** select_tests() - give each test that matches a pattern, or all if there is none, a result */
void select_tests(struct results *results, char **patterns, int nr_patterns);
void select_not_passed(struct results *results, const struct results *other);
void waive_tests(struct results *results, const char *waiver);

/* trial.c */
extern struct trial *trial;

void trial_init(void);

/** trial_run() - run the test once, as *trial says */
enum outcome trial_run(const struct test *test);

/** trial_errors() - what the last trial wrote to its standard error */
FILE *trial_errors(void);

/* judge.c */
/** next_choices() - set up the trial after the last one; false if there is none */
bool next_choices(void);

/** judge() - run all trials of a test up to the first that fails, and keep the worst in @result */
void judge(const struct test *test, struct result *result);

/* story.c */
/**
 * narrate() - run the last trial again, and write up what happens
 * @test: its test
 * @story: gets lines of KTAP diagnostics, unless @size is 0
 * @size: of @story
 *
 * This also completes the trial's finding: with its place, and with what a sanitizer says.
 */
void narrate(const struct test *test, char *story, size_t size);

/* diagnose.c */
void diagnose(struct results *results);

#endif
