// SPDX-License-Identifier: GPL-2.0
/*
 * The rise of a cgroup's memory before an OOM kill, without the cache, which gives way. Its history
 * has a mark for each step of that rise, and a fall takes away the marks above it. So there are
 * few, however long it has run.
 */
#include "timeline_parts.h"

/* A standstill is so many times as long as what came before it, or after. */
#define STANDSTILL	4
/* A rise is told from one part in so many of the final size. */
#define TOLD_PART	8

/* When a size that has moved by the end of @frame last stood at @mark, for all that is known. */
static u64 last_at(const struct mark *mark, const struct frame *frame)
{
	/* Had it moved any sooner, the collector's round before would have told it. */
	if (frame->setting.has & HAS_KILLS)
		return MAX(mark->at, less(frame->now, SIZE_ROUND * frame->elapsed));
	return mark->at;
}

void growth_note(struct history *history, const struct frame *frame, const struct track *track)
{
	u64 size = less(track->usage.gauge[MEMORY_USED], track->usage.gauge[MEMORY_FILE]);
	bool has_fallen = false;
	struct mark *last;

	if (!track->usage.has_memory || (history->nr_marks && !(track->parts & PART_GAUGES)))
		return;
	if (!history->nr_marks && track_is_new(frame, track))
		*APPEND(history->marks, history->nr_marks) = (struct mark){ 0, track->since };
	while (history->nr_marks && history->marks[history->nr_marks - 1].size > size) {
		history->nr_marks--;
		has_fallen = true;
	}
	if (!history->nr_marks) {
		*APPEND(history->marks, history->nr_marks) = (struct mark){ size, frame->now };
		return;
	}

	last = &history->marks[history->nr_marks - 1];
	if (!size_has_moved(last->size, size)) {
		last->at = frame->now;
		return;
	}
	if (!has_fallen)
		last->at = last_at(last, frame);
	*APPEND(history->marks, history->nr_marks) = (struct mark){ size, frame->now };
}

/* The kill itself tells a later size than any frame does. */
static u64 final_size(const struct history *history, const struct entry *kill)
{
	u64 size = history->marks[history->nr_marks - 1].size;

	if (history->cgroup == kill->limit.cgroup)
		return strtoull(kill->limit.value, NULL, 10);
	if (cgroup_within(kill->cgroup, history->cgroup) && !kill->limit.cgroup)
		return MAX(size, kill->kill.memory);
	if (cgroup_within(kill->cgroup, history->cgroup))
		return MAX(size, MIN(kill->kill.memory, strtoull(kill->limit.value, NULL, 10)));
	return size;
}

/* Whether the cgroup stood still at @mark, which is not its first, before it rose to @to. */
static bool stood_still(const struct history *history, const struct mark *mark, u64 to, u64 now)
{
	u64 stay = mark->at - mark[-1].at, before = mark[-1].at - history->marks->at;

	if (stay > NSEC_PER_MINUTE && stay > STANDSTILL * before)
		return true;
	return less(to, mark->size) >= to / 4 && stay > STANDSTILL * (now - mark->at);
}

static struct growth growth_of(const struct history *history, const struct entry *kill,
			       const struct frame *frame)
{
	const struct mark *last = &history->marks[history->nr_marks - 1], *first = last;
	u64 to = final_size(history, kill), began;

	while (first > history->marks && !stood_still(history, first, to, frame->now))
		first--;
	if (!size_has_moved(first->size, to) || less(to, first->size) < to / TOLD_PART)
		return (struct growth){};
	began = first->at;
	if (first == last)
		began = last_at(last, frame);
	return (struct growth){ history->cgroup, first->size, to, frame->now - began };
}

/* A parent has its children's memory too, so a descendant with half of its rise takes its place. */
struct growth growth_find(const struct event_search *search, const struct frame *frame,
			  const struct entry *kill, const struct cgroup *scope)
{
	struct growth most = {};

	for (size_t i = 0; i < search->nr; i++) {
		const struct history *history = search->histories[i];
		u64 least = most.to - most.from;
		struct growth growth;

		if (!history->nr_marks || !cgroup_within(history->cgroup, scope) ||
		    (history->gone_at && history->cgroup != kill->cgroup))
			continue;
		growth = growth_of(history, kill, frame);
		if (most.cgroup && cgroup_within(history->cgroup, most.cgroup))
			least /= 2;
		if (growth.to - growth.from > least)
			most = growth;
	}
	return most;
}
