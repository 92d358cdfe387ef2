/* SPDX-License-Identifier: GPL-2.0 */
/* Proving that a group's tasks[] disagrees with the tasks' flags. */
#ifndef PSISCOPE_RECOUNT_H
#define PSISCOPE_RECOUNT_H

#include "../core/check.h"
#include "groups.h"
#include "task_counts.h"

/**
 * struct psiscope_recount - a recount under way; start it zeroed
 * @report: where its findings go
 * @counts: the latest count of the tasks
 * @suspects: the counters that disagreed with it
 * @nr_suspects: how many were ever added
 * @ticket: for the run queue locks
 * @failed: whether @counts is unusable, for lack of memory
 */
struct psiscope_recount {
	struct psiscope_report *report;
	struct psiscope_task_counts counts;
	struct list_head suspects;
	unsigned int nr_suspects;
	unsigned long ticket;
	bool failed;
};

/* Count the tasks for a first time. All of these may sleep. */
void psiscope_recount_begin(struct psiscope_recount *recount,
			    struct psiscope_report *report);

/* Note the counters that disagree in @snap, a capture of @ref. */
void psiscope_recount_compare(struct psiscope_recount *recount,
			      const struct psiscope_ref *ref,
			      const struct psiscope_snapshot *snap);

/* Prove or dismiss them, as far as a second allows. */
void psiscope_recount_settle(struct psiscope_recount *recount);

/* Report one of those that remain, and drop it. Returns false if none remained. */
bool psiscope_recount_report(struct psiscope_recount *recount);

void psiscope_recount_end(struct psiscope_recount *recount);

#endif
