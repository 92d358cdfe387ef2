/* SPDX-License-Identifier: GPL-2.0 */
/* The part of "check" that --max and --isolate add. Without those it does nothing. */
#ifndef PSISCOPE_CHECK_BUDGETS_H
#define PSISCOPE_CHECK_BUDGETS_H

#include "analysis/tally.h"
#include "host/isolate.h"
#include "meter.h"
#include "sampler.h"

enum budget_verdict { BUDGET_WITHIN, BUDGET_OVER, BUDGET_UNDECIDED };

/* What the cgroups of one path spent of one budget, may have spent besides, and were allowed. */
struct spending {
	const struct budget *budget;
	const struct series *series;
	u64 stall;
	u64 doubt;
	u64 allowed;
	enum budget_verdict verdict;
};

/**
 * struct budgets - of one run; start it zeroed
 * @opts: the options
 * @group: the cgroup that they apply to, with a path of its own, as it was last seen
 * @isolation: that cgroup, with --isolate
 * @meter: for a command
 * @tally: the frames' sum
 * @elapsed: the length of the run, at its end, ns
 * @unseen: why a part of the run was not seen, or NULL
 * @spendings: each budget's, and with --all each that a descendant is not within
 * @nr: their number
 * @exceeded: how many are over
 * @undecided: and how many may be
 */
struct budgets {
	const struct options *opts;
	struct psiscope_group group;
	struct isolation isolation;
	struct meter meter;
	struct tally tally;
	u64 elapsed;
	const char *unseen;
	struct spending *spendings;
	size_t nr;
	size_t exceeded;
	size_t undecided;
};

/* These return 0, or the result of fail(). The first frame comes just before any command. */
int budgets_begin(struct budgets *budgets, const struct options *opts);
int budgets_add(struct budgets *budgets, const struct frame *frame);
/* @damaged is whether the run has lost samples to damage. */
int budgets_judge(struct budgets *budgets, const struct sampler *sampler, bool damaged);

void budgets_free(struct budgets *budgets);

#endif
