/* SPDX-License-Identifier: GPL-2.0 */
/* Proving that a group's tasks[] disagrees with the tasks' flags. */
#ifndef PSISCOPE_RECOUNT_H
#define PSISCOPE_RECOUNT_H

#include "../core/check.h"
#include "groups.h"
#include "task_counts.h"

/**
 * struct psiscope_recount - a recount under way
 * @report: where its findings go
 * @counts: the latest count of the tasks
 * @suspects: the counters that disagreed with it
 * @nr_suspects: how many were ever added
 * @failed: whether the tally is unusable, for lack of memory
 */
struct psiscope_recount {
	struct psiscope_report *report;
	struct psiscope_task_counts counts;
	struct list_head suspects;
	unsigned int nr_suspects;
	bool failed;
};

/**
 * psiscope_recount_begin() - count the tasks for a first time
 * @recount: zeroed
 * @report: where its findings go
 */
void psiscope_recount_begin(struct psiscope_recount *recount,
			    struct psiscope_report *report);

/**
 * psiscope_recount_compare() - note a group's counters that disagree
 * @recount: the recount
 * @ref: the group
 * @snap: a capture of it
 */
void psiscope_recount_compare(struct psiscope_recount *recount,
			      const struct psiscope_ref *ref,
			      const struct psiscope_snapshot *snap);

/**
 * psiscope_recount_settle() - prove or dismiss them, as far as time allows
 * @recount: the recount
 */
void psiscope_recount_settle(struct psiscope_recount *recount);

/**
 * psiscope_recount_report() - report one of those that remain, and drop it
 * @recount: the recount
 *
 * Return: false if none remained.
 */
bool psiscope_recount_report(struct psiscope_recount *recount);

/**
 * psiscope_recount_end() - free all that a recount holds
 * @recount: the recount
 */
void psiscope_recount_end(struct psiscope_recount *recount);

#endif
