/* SPDX-License-Identifier: GPL-2.0 */
/* What "explain" observes, and its sentences. */
#ifndef PSISCOPE_EXPLAIN_H
#define PSISCOPE_EXPLAIN_H

#include <stdio.h>

#include "analysis/notes.h"
#include "checker.h"
#include "coverage.h"
#include "sentences.h"

/**
 * struct observation - a moment of one group
 * @opts: the options
 * @scene: what went on in it
 * @sampled: whether the averages were seen to take a sample
 * @sample: that sample, in hundredths of a percent
 * @backlog: the stall time that was left over after it, ns. Without a sample,
 *	all that the averages have yet to take.
 * @looks: how often the tasks were looked at; 0 if they are unknown
 * @crowd: the number of cgroups, if they were too many to follow and check them all
 * @recorded: the length of a recording of which only the end was asked for, ns
 * @left_out: the time in the window that is of another boot, or of a namesake of the cgroup
 * @no_stalls: why the module gave no stalls, or NULL
 * @coverage: the times of a recording that the window covers
 * @checker: what a check found
 */
struct observation {
	const struct options *opts;
	struct scene scene;
	bool sampled;
	u32 sample[PSISCOPE_NR_STALLS];
	u64 backlog[PSISCOPE_NR_STALLS];
	u32 looks;
	u64 crowd;
	u64 recorded;
	u64 left_out;
	char *no_stalls;
	struct coverage coverage;
	struct checker checker;
};

/* Fill a zeroed observation. Returns 0, or the result of fail(). */
int observe(struct observation *seen, const struct options *opts);
void observation_free(struct observation *seen);

/* An observation, and all that follows from it. */
struct explanation {
	const struct observation *seen;
	struct account accounts[PSISCOPE_NR_STALLS];
	struct reasons reasons;
	struct notes notes;
};

/* The first paragraph, as closed sentences: what matters, most important first. */
void compose_answer(struct string *answer, const struct explanation *ex);

/* For --verbose: print how the CPUs and the averages make each pressure what it is. */
void print_accounts(const struct explanation *ex);

#endif
