/* SPDX-License-Identifier: GPL-2.0 */
/* Frames in, report out. Each @top is the chosen cgroup's track in the frame. Times are in ns. */
#ifndef PSISCOPE_ANALYSIS_H
#define PSISCOPE_ANALYSIS_H

#include "model/coverage.h"
#include "model/findings.h"
#include "model/plot.h"
#include "model/report.h"
#include "model/summary.h"

/* Each closes @summary, which has had a frame, and fills a zeroed report. */
void explain_summary(struct explanation *explanation, struct summary *summary);
/* With a @hole, no level is given, since its stall may have fallen in any part of it. */
void tabulate_summary(struct table *table, struct summary *summary, const char *hole);

/**
 * struct episode_search - start it zeroed, with the first three set
 * @most: how many episodes to keep
 * @threshold: the stall that an episode needs to be counted at all
 * @left_out: a bit for each wait that is not searched
 * @episodes: the result
 * @least: the stall that it needs to be kept
 * @stalling: the cgroups and waits that were at 1% in the latest frame
 * @nr_stalling: their number
 * @now: the end of that frame
 */
struct episode_search {
	size_t most;
	u64 threshold;
	u32 left_out;
	struct episodes episodes;
	u64 least;
	struct stalling *stalling;
	size_t nr_stalling;
	u64 now;
};

void episodes_add(struct episode_search *search, const struct frame *frame,
		  const struct track *top);
/* After the last frame. Only @search->episodes is left to free. */
void episodes_end(struct episode_search *search);

/* Add a frame to a zeroed plot. Returns 0, or the result of fail(). */
int plot_add(struct plot *plot, const struct frame *frame, const struct track *top);

/**
 * struct tally - the stall of a run that has budgets; start it zeroed, with the first three set
 * @descendants: whether the cgroups below the chosen one have budgets too
 * @from: the run's beginning by the frames' clock, or 0 for that of the frames
 * @to: and its end, or 0. These two matter only where they cut a hole.
 * @elapsed: the time in which the chosen cgroup was seen
 * @gone: whether the latest frame lacks it
 * @totals: for each cgroup that has stalled, the chosen one first
 * @nr: their number
 * @by_cgroup: a tsearch() tree of them
 * @summary: the frames, for the reasons
 */
struct tally {
	bool descendants;
	u64 from;
	u64 to;
	u64 elapsed;
	bool gone;
	struct cgroup_total **totals;
	size_t nr;
	void *by_cgroup;
	struct summary summary;
};

/* @top may be NULL, except in the first frame. */
void tally_add(struct tally *tally, const struct frame *frame, const struct track *top);
/* Replace the chosen cgroup's stall with one that was measured more closely. */
void tally_set_stall(struct tally *tally, const u64 stall[PSISCOPE_NR_STALLS]);
/* Hold it against the budgets. @spendings comes with its @elapsed and @unseen set. */
void tally_judge(struct spendings *spendings, struct tally *tally, const struct budget *budgets,
		 size_t nr_budgets);
void tally_free(struct tally *tally);

/**
 * struct audit_scope - what a check has left out, besides the gaps of its source
 * @unexamined_descendants: how many cgroups below the chosen one it was not asked to look at
 * @lacks_descendants: whether the source has none of those, and may have left them out
 * @unread_line: a line of saved text that speaks of an error and could not be read; or 0
 */
struct audit_scope {
	u32 unexamined_descendants;
	bool lacks_descendants;
	u64 unread_line;
};

/* Fill in the omissions, the errors and the status of an audit that has all the rest. */
void audit_conclude(struct audit *audit, const struct origin *origin,
		    const struct audit_scope *scope);

#endif
