/* SPDX-License-Identifier: GPL-2.0 */
/* Checking a source again and again, for the cgroups that the options choose. */
#ifndef PSISCOPE_CHECKER_H
#define PSISCOPE_CHECKER_H

#include "analysis/findings.h"
#include "options.h"

/**
 * struct checker - start it zeroed, with @opts set
 * @opts: the options
 * @findings: those of the chosen cgroups
 * @gaps: what any one check could not tell, by psiscope_report_merge()
 * @below: the most descendants of the chosen cgroup that one survey has seen
 * @whole_tree: whether the source has the root, and so is taken to have them all
 * @cgroups: a tsearch() tree of every cgroup that has been met
 */
struct checker {
	const struct options *opts;
	struct findings findings;
	struct psiscope_report gaps;
	u32 below;
	bool whole_tree;
	void *cgroups;
};

/* All that return an int give 0, or the result of fail(). */

/* Check the source as it is now, unless it is rounded; a sample of @now was just taken. */
int checker_check(struct checker *checker, u64 now);
int checker_event(struct checker *checker, const struct psiscope_event *event);

/* Learn the source's cgroups, which otherwise waits for a finding in a new one. */
int checker_survey(struct checker *checker);

void checker_free(struct checker *checker);

/* Whether only the findings of some cgroups count. */
static inline bool checker_narrowed(const struct checker *checker)
{
	return checker->opts->cgroup && !options_is_system(checker->opts);
}

#endif
