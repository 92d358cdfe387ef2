/* SPDX-License-Identifier: GPL-2.0 */
/* What "explain" observes, and its sentences. */
#ifndef PSISCOPE_EXPLAIN_H
#define PSISCOPE_EXPLAIN_H

#include <stdio.h>

#include "analysis/account.h"
#include "checker.h"

/**
 * struct observation - a moment of one group
 * @opts: the options
 * @scene: what went on in it
 * @sampled: whether the averages were seen to take a sample
 * @sample: that sample, in hundredths of a percent
 * @backlog: the stall time that was left over after it, ns. Without a sample,
 *	all that the averages have yet to take.
 * @looks: how often the tasks were looked at; 0 if they are unknown
 * @checker: what a check found
 */
struct observation {
	const struct options *opts;
	struct scene scene;
	bool sampled;
	u32 sample[PSISCOPE_NR_STALLS];
	u64 backlog[PSISCOPE_NR_STALLS];
	u32 looks;
	struct checker checker;
};

/* Fill a zeroed observation. Returns 0, or the result of fail(). */
int observe(struct observation *seen, const struct options *opts);
void observation_free(struct observation *seen);

/**
 * tell_causes() - say what matters, most important first
 * @out: gets each sentence, unescaped, with a NUL after it
 * @seen: the observation
 * @accounts: one for each stall
 */
void tell_causes(FILE *out, const struct observation *seen, const struct account *accounts);

#endif
