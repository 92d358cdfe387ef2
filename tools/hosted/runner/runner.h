/* SPDX-License-Identifier: GPL-2.0 */
/* Between the parts of the runner. */
#ifndef HOSTED_RUNNER_H
#define HOSTED_RUNNER_H

#include <stdio.h>

#include "test.h"

#define MAX_BUILDS	4
#define MAX_CHOICES	512
#define MAX_LINES	48
#define MAX_FRAMES	24

/* From the best to the worst. A test ends as the worst of its trials. */
enum outcome { NOT_RUN, SKIPPED, PASSED, DEFECT, FAILED, HUNG, UNJUDGED, NR_OUTCOMES };

struct test {
	char suite[32];
	const char *name;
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
 * @verdict: why it ended as it did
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
	enum outcome outcome;
	char note[200];
	char verdict[512];
	int nr_lines;
	struct line lines[MAX_LINES];
};

extern struct options {
	const struct tree *builds[MAX_BUILDS];
	int nr_builds;
	u64 seed;
	bool first, verbose;
} options;

void *shared_memory(size_t size);

/* trial.c */
extern struct trial *trial;

void trial_init(void);

/** trial_run() - run the test once, as *trial says */
enum outcome trial_run(const struct test *test);

/** trial_errors() - what the last trial wrote to its standard error */
FILE *trial_errors(void);

/* judge.c */
/**
 * judge() - run all trials of a test, up to the first that fails
 * @test: the test
 * @report: gets lines of KTAP diagnostics
 * @reason: gets the text for a directive
 * @size: of @reason
 */
enum outcome judge(const struct test *test, FILE *report, char *reason, size_t size);

/* story.c */
/** tell_story() - write up the last trial, which was narrated */
void tell_story(FILE *report);

#endif
