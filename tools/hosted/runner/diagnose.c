// SPDX-License-Identifier: GPL-2.0
/* Once a test has failed, find out by their probes which known bugs the tree has. */
#include <err.h>
#include <fnmatch.h>
#include <string.h>

#include "../kernel/kernel.h"
#include "runner.h"

static struct probe {
	struct fix fix;
	struct test test;
} probes[MAX_FIXES];
static int nr_probes;

static void do_nothing(void)
{
}

void register_probe(const struct fix *fix, void (*run)(void))
{
	if (nr_probes == MAX_FIXES)
		errx(2, "there are more than %d probes", MAX_FIXES);
	probes[nr_probes++] = (struct probe){ *fix, { .run = run, .finish = do_nothing } };
}

/* A probe that hangs or faults in any way but the one that it expects shows nothing. */
static bool shows_its_bug(const struct probe *probe)
{
	memset(trial, 0, sizeof(*trial));
	do {
		if (trial_run(&probe->test) == HUNG)
			return false;
		if (trial->finding.outcome != FAILED || !*trial->expected)
			continue;
		if (!*trial->finding.text)
			narrate(&probe->test, NULL, 0);
		if (!fnmatch(trial->expected, trial->finding.text, FNM_EXTMATCH))
			return true;
	} while (next_choices());
	return false;
}

static bool explains_a_failure(const struct fix *fix, const struct results *results)
{
	for (int i = 0; i < results->nr_tests; i++)
		if (explains(fix, &results->of[i]))
			return true;
	return false;
}

void diagnose(struct results *results)
{
	/* So that memory which the tree fails to set up does not look like some other bug. */
	garbage = 0;
	trial_init();
	for (const struct probe *probe = probes; probe < probes + nr_probes; probe++)
		if (explains_a_failure(&probe->fix, results) && shows_its_bug(probe))
			results->lacking[results->nr_lacking++] = probe->fix;
}
