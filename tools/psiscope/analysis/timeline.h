/* SPDX-License-Identifier: GPL-2.0 */
/* From frames to a timeline, to the events in it alone, and to metrics. Times are in ns. */
#ifndef PSISCOPE_ANALYSIS_TIMELINE_H
#define PSISCOPE_ANALYSIS_TIMELINE_H

#include "model/metrics.h"
#include "model/summary.h"
#include "model/timeline.h"

/* Unless another threshold is given, an incident is told from this much lost time on. */
#define USUAL_THRESHOLD		NSEC_PER_SEC

/**
 * struct event_search - start it zeroed, with @chosen set
 * @chosen: the cgroup whose events count, with those below it
 * @histories: what is remembered of each cgroup, by rising key
 * @nr: their number
 * @now: the end of the latest frame
 * @swept_at: when the histories of cgroups that have gone were last dropped
 * @early_kills: the kills that cgroups counted in the latest frame, and the machine did not yet
 * @had_logged_kills: whether the log told of any in that frame
 * @machine_killed_at: the end of the latest frame with a kill for the machine's sake, or 0
 */
struct event_search {
	const struct psiscope_group *chosen;
	struct history **histories;
	size_t nr;
	u64 now;
	u64 swept_at;
	u64 early_kills;
	bool had_logged_kills;
	u64 machine_killed_at;
};

/* Append the events of @frame to @timeline. Some follow only later, or at the end. */
void events_add(struct event_search *search, struct timeline *timeline, const struct frame *frame);
/* After the last frame. Nothing of @search is left to free. */
void events_end(struct event_search *search, struct timeline *timeline);
/* Put the advice of the @events among that of @ex, which must not outlast them. */
void events_advise(struct explanation *ex, const struct timeline *events);

/**
 * struct slice - some frames in a row, in which no stall begins or ends abruptly
 * @summary: their sum
 * @start: when they begin
 * @is_hole: whether they are one hole
 * @levels: the recent pressures of the cgroups that stall, by rising id
 * @nr_levels: their number
 * @debt: rises with each abrupt change of those, and falls with each frame
 */
struct slice {
	struct summary summary;
	struct instant start;
	bool is_hole;
	struct recent_levels *levels;
	size_t nr_levels;
	u64 debt;
};

/**
 * struct timeline_search - start it zeroed, with @events.chosen and the first five set
 * @threshold: the time that an incident must lose to be told
 * @tells_mild: whether that is enough even for a mild stall that is a cgroup's own doing
 * @wants_bars: whether the timeline gets its bars
 * @ripe_after: end an incident that can be told once it has lasted this long; or 0
 * @metrics: gets all stall time too, unless it is NULL
 * @timeline: the result
 * @events: the search for those
 * @slice: the latest frames
 * @incidents: those that may go on
 * @nr_incidents: their number
 */
struct timeline_search {
	u64 threshold;
	bool tells_mild;
	bool wants_bars;
	u64 ripe_after;
	struct metrics *metrics;
	struct timeline timeline;
	struct event_search events;
	struct slice slice;
	struct incident *incidents;
	size_t nr_incidents;
};

/* @top is the chosen cgroup's track, or NULL. */
void timeline_add(struct timeline_search *search, const struct frame *frame,
		  const struct track *top);
/* Bring the incidents and the metrics up to @frame, the latest. */
void timeline_catch_up(struct timeline_search *search, const struct frame *frame);
/* After the last frame. Only @search->timeline is left to free. */
void timeline_end(struct timeline_search *search);

/* Add the gaps of @coverage, which may be NULL; sort the entries; and find those that repeat. */
void timeline_arrange(struct timeline *timeline, const struct coverage *coverage);

/* After that, for a timeline that has its bars. */
void timeline_choose_lanes(struct timeline *timeline);

/**
 * struct news - the choice of what is worth an entry in the journal; start it zeroed
 * @told: the entries that were chosen lately
 * @busy_until: the entries so far have used up the allowance until then, by the frames' clock
 * @suppressed: how many have gone untold since the latest that was told
 */
struct news {
	struct timeline told;
	u64 busy_until;
	u64 suppressed;
};

/* Returns whether it could tell @entry. */
typedef bool news_fn(const struct entry *entry, u64 suppressed, void *arg);

/* Take all entries out of @timeline, and give @fn those that are serious and no repeats. */
void news_choose(struct news *news, struct timeline *timeline, u64 now, news_fn *fn, void *arg);

void metrics_free(struct metrics *metrics);

#endif
