// SPDX-License-Identifier: GPL-2.0
/* All trials of a test, and the search for the shortest schedule that fails. */
#include <string.h>

#include "runner.h"

#define MAX_SHRINK_TRIALS	600

/* Count through the answers as an odometer does. */
bool next_choices(void)
{
	int n = trial->nr_choices;

	while (n && trial->choices[n - 1].answer + 1 >= trial->choices[n - 1].count)
		n--;
	if (n)
		trial->choices[n - 1].answer++;
	trial->nr_given = n;
	return n;
}

struct schedule {
	int steps[MAX_STEPS];
	int count;
};

static void select_steps(const struct schedule *schedule, int gap, int gap_length)
{
	memset(trial->dropped, true, sizeof(trial->dropped));
	for (int i = 0; i < schedule->count; i++)
		trial->dropped[schedule->steps[i]] = i >= gap && i < gap + gap_length;
}

/* Keep the selected steps, as far as the last trial came. */
static void adopt(struct schedule *schedule)
{
	schedule->count = 0;
	for (int step = 0; step < trial->nr_steps; step++)
		if (!trial->dropped[step])
			schedule->steps[schedule->count++] = step;
}

/* Leave out ever shorter stretches, for as long as the test still fails without them. */
static void shrink(const struct test *test)
{
	int budget = MAX_SHRINK_TRIALS, length, before;
	struct schedule schedule;

	adopt(&schedule);
	length = schedule.count;
	do {
		length = (min(length, schedule.count) + 1) / 2;
		before = schedule.count;
		for (int gap = 0; gap < schedule.count && budget; budget--) {
			select_steps(&schedule, gap, length);
			if (trial_run(test) == FAILED)
				adopt(&schedule);
			else
				gap += length;
		}
	} while (budget && (length > 1 || schedule.count < before));
	select_steps(&schedule, 0, 0);
}

static void explain(const struct test *test, struct result *result)
{
	int steps = trial->nr_steps;
	FILE *story;

	trial->nr_given = trial->nr_choices;
	if (steps && trial->finding.outcome == FAILED)
		shrink(test);
	narrate(test, result->story, sizeof(result->story));
	story = fmemopen(result->story, sizeof(result->story) - 1, "a");
	if (steps)
		fprintf(story, "This schedule was cut down from %d random steps.\n", steps);
	fprintf(story, "To see it again, give: --seed %llu %s\n", options.seed, test->name);
	fclose(story);
}

void judge(const struct test *test, struct result *result)
{
	struct finding *worst = &result->finding;
	char figure[sizeof(trial->note)] = "";

	memset(trial, 0, sizeof(*trial));
	do {
		enum outcome outcome = trial_run(test);

		if (strcmp(trial->note, figure) > 0)
			memcpy(figure, trial->note, sizeof(figure));
		if (outcome <= worst->outcome)
			continue;
		if (outcome == FAILED || outcome == HUNG ||
		    (options.verbose && (outcome == DEFECT || outcome == LIMIT)))
			explain(test, result);
		*worst = trial->finding;
		/* A second run must never take back what the first has found. */
		worst->outcome = outcome;
	} while (worst->outcome < FAILED && next_choices());
	if (*figure && worst->outcome < FAILED)
		SET_TEXT(result->story, "%s\n", figure);
}
