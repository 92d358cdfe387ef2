/* SPDX-License-Identifier: GPL-2.0 */
/* What the files behind timeline.h share. Times are by the frames' clock, and in ns. */
#ifndef PSISCOPE_TIMELINE_PARTS_H
#define PSISCOPE_TIMELINE_PARTS_H

#include "rules.h"
#include "timeline.h"

/* slices.c */

/* What a frame is to the slice before it. */
enum turn {
	TURN_NONE,
	TURN_ABRUPT,	/* a stall begins or ends */
	TURN_QUIET,	/* no cgroup stalls for 1% */
};

/* Call it once for each frame. @top is the chosen cgroup's track. */
enum turn slice_judge(struct slice *slice, const struct frame *frame, const struct track *top);
/* When most of the stall of @reason was. It is one of those of @slice. */
const struct burst *slice_burst(const struct slice *slice, const struct reason *reason);

/* incidents.c */

/* Take the reasons of @ex, which are those of @search->slice and have their stories. */
void incidents_add(struct timeline_search *search, struct explanation *ex);
/* Finish the incidents that no stall from @now on could continue. */
void incidents_finish(struct timeline_search *search, u64 now);
/* Whether the two reasons would be of one incident, if their times met. */
bool is_same_trouble(const struct reason *a, const struct reason *b);

/* metrics.c. @reasons are all those of the analysis @a of a slice. */
void metrics_add(struct metrics *metrics, const struct analysis *a, const struct reasons *reasons);
/* Drop the cgroups that have been missing from the frames for a while. */
void metrics_expire(struct metrics *metrics, const struct frame *frame);

/* events.c, and what it calls for each kind of event */

/* The limits that are numbers, and those that are texts. */
#define NR_NUMBER_LIMITS	8
#define NR_TEXT_LIMITS		3

/**
 * struct history - what is remembered of one cgroup
 * @cgroup: the cgroup
 * @id: the kernel's id for its latest life
 * @settled_at: until then, a limit that changes is only being set up
 * @known: the parts of its track from which @numbers and @texts have been taken
 * @numbers: its limits
 * @texts: likewise; NULL for none
 * @marks: the latest times at which it was as small as each of some rising sizes
 * @nr_marks: their number
 * @gone_at: the end of the frame in which it went, or 0
 * @killed_at: the end of the latest frame with an OOM kill within it, or 0
 * @refusals: the entry for the forks that it is being refused, or NULL
 */
struct history {
	struct cgroup *cgroup;
	u64 id;
	u64 settled_at;
	u32 known;
	u64 numbers[NR_NUMBER_LIMITS];
	char *texts[NR_TEXT_LIMITS];
	struct mark {
		u64 size;
		u64 at;
	} *marks;
	size_t nr_marks;
	u64 gone_at;
	u64 killed_at;
	struct entry *refusals;
};

/* An entry for what happened within @frame. */
struct entry *event_make(enum entry_kind kind, struct cgroup *cgroup, const struct frame *frame);
/* The history of @cgroup, or NULL. */
struct history *history_find(const struct event_search *search, const struct cgroup *cgroup);
/* Whether @cgroup is the chosen one or lies below it. */
bool is_chosen(const struct event_search *search, const struct cgroup *cgroup);

/* event_limits.c: append an entry for each limit of @track that differs from its @history. */
void limits_compare(struct history *history, struct timeline *timeline, const struct frame *frame,
		    const struct track *track);
/* Set the limit of @entry to the @value in @file of @cgroup. */
void entry_set_limit(struct entry *entry, const char *file, struct cgroup *cgroup, u64 value);

/* event_kills.c. Call it before the histories get the sizes of @frame. */
void kills_add(struct event_search *search, struct timeline *timeline, const struct frame *frame);

/* growth.c */
void growth_note(struct history *history, const struct frame *frame, const struct track *track);
/* What led up to @kill, among the cgroups within @scope. The result does not hold its cgroup. */
struct growth growth_find(const struct event_search *search, const struct frame *frame,
			  const struct entry *kill, const struct cgroup *scope);

/* advise_events.c. @near is the track of the cgroup of @entry->limit, or one above that. */
void advise_kill(struct entry *entry, const struct frame *frame, const struct track *near);
void advise_refusals(struct entry *entry, const struct frame *frame, const struct track *near);

#endif
