// SPDX-License-Identifier: GPL-2.0
/* Interleaved trials, so that whatever slows the machine slows both sides of a ratio. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "counter.h"
#include "trial.h"

/* Long beside a reading of the clock, and short beside a tick or the host's time slice. */
#define TRIAL_NS	100000

struct result {
	int repeats, undisturbed;
	struct disturbance total;
	double ns[TRIAL_MAX_ROUNDS];
};

static double time_repeats(const struct subject *subject, int repeats)
{
	int64_t start = counter_now();

	for (int i = 0; i < repeats; i++)
		subject->run(subject);
	return (double)(counter_now() - start) / repeats;
}

/* The best of a few tries, since one may be disturbed. */
static int choose_repeats(const struct subject *subject)
{
	double best = time_repeats(subject, 1);

	for (int i = 0; i < 20 && best < 100 * TRIAL_NS; i++) {
		double ns = time_repeats(subject, 1 + TRIAL_NS / best);

		if (ns < best)
			best = ns;
	}
	return 1 + TRIAL_NS / best;
}

static void run_trial(const struct subject *subject, struct result *result, int round)
{
	struct disturbance during;

	if (subject->prepare)
		subject->prepare(true);
	if (!result->repeats)
		result->repeats = choose_repeats(subject);

	counter_begin();
	/* Warm the caches, unless one run is so long that they do not matter. */
	if (round && result->ns[round - 1] < 100 * TRIAL_NS)
		time_repeats(subject, result->repeats);
	result->ns[round] = time_repeats(subject, result->repeats);
	during = counter_end();

	if (subject->prepare)
		subject->prepare(false);
	result->undisturbed += certify_trial(&during);
	result->total.switches += during.switches;
	result->total.interrupts += during.interrupts;
}

static int ascending(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double sort_for_median(double *values, int count)
{
	qsort(values, count, sizeof(*values), ascending);
	return values[count / 2];
}

static void print_row(const char *name, const struct result *result, const struct result *base,
		      int rounds)
{
	double ns[TRIAL_MAX_ROUNDS], ratios[TRIAL_MAX_ROUNDS], ratio;
	char spread[32];

	for (int i = 0; i < rounds; i++) {
		ns[i] = result->ns[i];
		ratios[i] = ns[i] / base->ns[i];
	}
	ratio = sort_for_median(ratios, rounds);
	snprintf(spread, sizeof(spread), "%.3f-%.3f", ratios[rounds / 4], ratios[rounds * 3 / 4]);
	printf("  %-16s %10.1f %6.3f %13s %7d/%-4d %8" PRIu64 " %10" PRIu64 "\n",
	       name, sort_for_median(ns, rounds) / 1000, ratio, result == base ? "" : spread,
	       result->undisturbed, rounds, result->total.switches, result->total.interrupts);
}

double trial_compare(const struct subject *subjects, int count, int rounds)
{
	struct result *results = calloc(count, sizeof(*results));
	double excess[TRIAL_MAX_ROUNDS];

	if (!results)
		err(EXIT_FAILURE, "no room for the results");
	/* Each round begins with another subject, so that none always goes first. */
	for (int round = 0; round < rounds; round++) {
		for (int i = round; i < round + count; i++)
			run_trial(&subjects[i % count], &results[i % count], round);
		excess[round] = results[count - 1].ns[round] - results[0].ns[round];
	}

	printf("  %-16s %10s %6s %13s %12s %8s %10s\n",
	       "", "us", "ratio", "quartiles", "undisturbed", "switches", "interrupts");
	for (int i = 0; i < count; i++)
		print_row(subjects[i].name, &results[i], results, rounds);
	free(results);
	return sort_for_median(excess, rounds);
}
