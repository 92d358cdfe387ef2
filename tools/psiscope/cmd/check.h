/* SPDX-License-Identifier: GPL-2.0 */
/* What a run of "check" has found. */
#ifndef PSISCOPE_CMD_CHECK_H
#define PSISCOPE_CMD_CHECK_H

#include "check_budgets.h"
#include "checker.h"
#include "coverage.h"
#include "gather.h"

/* A part of the job, other than a kind of fault, that was not done. */
struct omission {
	const char *name;
	char why[160];
};

/**
 * struct check - one run
 * @opts: the options, whose cgroup keeps its path but not its id if it is made anew
 * @paced: the same, but with the group that is sampled
 * @checker: what it has found
 * @sampler: its samples
 * @gatherer: their frames, for budgets or of a recording
 * @coverage: the times of a recording that they cover
 * @budgets: what was spent of those
 * @lost: underflows that are known only from the watcher's counter
 * @omissions: what else it has to say
 * @nr_omissions: their number
 */
struct check {
	struct options *opts;
	struct options paced;
	struct checker checker;
	struct sampler sampler;
	struct gatherer gatherer;
	struct coverage coverage;
	struct budgets budgets;
	u64 lost;
	struct omission omissions[5];
	int nr_omissions;
};

u64 check_errors(const struct check *check);

/* The time in gaps whose stall time is not known, ns. */
u64 check_time_left_out(const struct check *check);

/* In words, as KTAP or as JSON. */
void check_print(const struct check *check);

#endif
