/* SPDX-License-Identifier: GPL-2.0 */
/* What the flight recorder tells others while it runs: metrics, and entries in the journal. */
#ifndef PSISCOPE_RECORD_REPORTS_H
#define PSISCOPE_RECORD_REPORTS_H

#include "cmd.h"
#include "util/textfile.h"

/**
 * struct reports - start it zeroed
 * @search: the incidents and events, as they come
 * @metrics: with --metrics, the counters
 * @file: and their file
 * @journal: a socket for the journal, or -1
 * @news: what has gone there
 * @began: the time of the first frame, or 0
 * @due: and that from which the next report is due
 */
struct reports {
	struct timeline_search search;
	struct metrics metrics;
	struct textfile file;
	int journal;
	struct news news;
	u64 began;
	u64 due;
};

/* Both return 0, or the result of fail(). Nothing is changed before the second. */
int reports_open(struct reports *reports, const struct options *opts);
int reports_start(struct reports *reports);

/* This never waits. @top is the chosen cgroup's track, or NULL. */
void reports_add(struct reports *reports, const struct frame *frame, const struct track *top);
/* @frame is the last that was added, if any was. */
void reports_close(struct reports *reports, const struct frame *frame);

#endif
