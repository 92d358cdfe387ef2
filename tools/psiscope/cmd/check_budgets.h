/* SPDX-License-Identifier: GPL-2.0 */
/* The part of "check" that --max and --isolate add. Without those it does and prints nothing. */
#ifndef PSISCOPE_CHECK_BUDGETS_H
#define PSISCOPE_CHECK_BUDGETS_H

#include "analysis/history.h"
#include "gather.h"
#include "host/isolate.h"
#include "options.h"

/* The name of the error, and of its test in KTAP. */
#define OVER_BUDGET	"over-budget"

/* What a cgroup spent of one budget, and was allowed, ns. @cgroup is an id in the scene. */
struct spending {
	const struct budget *budget;
	const char *path;
	u64 cgroup;
	u64 stall;
	u64 allowed;
};

/**
 * struct budgets - of one run; start it zeroed
 * @opts: the options
 * @group: the cgroup that they apply to, with a path of its own
 * @isolation: that cgroup, with --isolate
 * @gatherer: its frames
 * @history: their sum
 * @scene: the evidence, at the end
 * @spendings: each budget's, and with --all each that a descendant exceeds
 * @nr: their number
 * @exceeded: how many are over
 */
struct budgets {
	const struct options *opts;
	struct psiscope_group group;
	struct isolation isolation;
	struct gatherer gatherer;
	struct history history;
	struct scene scene;
	struct spending *spendings;
	size_t nr;
	size_t exceeded;
};

/* These return 0, or the result of fail(). The second takes a sample of its own. */
int budgets_begin(struct budgets *budgets, const struct options *opts);
int budgets_sample(struct budgets *budgets);
int budgets_judge(struct budgets *budgets);

/* A line or more for each budget, and for what --isolate found left; each after @prefix. */
void budgets_print(const struct budgets *budgets, const char *prefix);
/* The members "budgets" and "leftovers"; and the elements for "findings". */
void budgets_json(const struct budgets *budgets);
void budgets_findings_json(const struct budgets *budgets);

void budgets_free(struct budgets *budgets);

#endif
