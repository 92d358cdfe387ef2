// SPDX-License-Identifier: GPL-2.0
/* Frames are summed into slices, whose reasons go to the incidents, the bars and the metrics. */
#include "timeline_parts.h"

#define SLICE_MAX_NS	(30ULL * NSEC_PER_SEC)

/* Hold each stall against the time in which it fell, and not against the whole slice. */
static void sharpen_levels(struct reasons *reasons, const struct slice *slice)
{
	for_each_of(reason, reasons->list, reasons->nr) {
		const struct burst *burst = slice_burst(slice, reason);

		reason->level = ratio(reason->stall, burst->to - burst->from);
		reason->own_level = ratio(reason->own_stall, burst->to - burst->from);
	}
}

static void add_bars(struct timeline *timeline, const struct slice *slice,
		     const struct reasons *reasons)
{
	for_each_of(reason, reasons->list, reasons->nr) {
		const struct burst *burst = slice_burst(slice, reason);

		if (reason->echo || reason->own_level < NOTABLE)
			continue;
		*APPEND(timeline->bars, timeline->nr_bars) = (struct bar){
			.cgroup = cgroup_hold(reason->cgroup),
			.kind = reason->kind,
			.start = burst->from,
			.duration = burst->to - burst->from,
			.stall = reason->own_stall,
		};
	}
}

/* The stalls in a hole have no time of their own, and so stay with the gap. */
static void add_hole(struct timeline_search *search, struct reasons *reasons)
{
	struct entry *entry = entry_make(ENTRY_GAP, NULL, search->slice.start);

	entry->duration = search->slice.summary.elapsed;
	entry->reasons = *reasons;
	*reasons = (struct reasons){};
	timeline_append(&search->timeline, entry);
}

static void end_slice(struct timeline_search *search)
{
	struct slice *slice = &search->slice;
	struct explanation ex = {};
	struct analysis a;

	if (!slice->summary.top)
		return;
	summary_close(&slice->summary);
	analysis_open(&a, &slice->summary);
	reasons_find(&ex.reasons, &a);
	if (search->metrics)
		metrics_add(search->metrics, &a, &ex.reasons);
	analysis_close(&a);

	if (slice->is_hole) {
		add_hole(search, &ex.reasons);
	} else {
		sharpen_levels(&ex.reasons, slice);
		if (search->wants_bars)
			add_bars(&search->timeline, slice, &ex.reasons);
		stories_find(&ex);
		incidents_add(search, &ex);
		incidents_finish(search, slice->summary.now);
	}
	explanation_free(&ex);
	summary_clear(&slice->summary);
}

static bool has_changed_limit(const struct timeline *timeline, size_t from)
{
	for (size_t i = from; i < timeline->nr; i++) {
		if (timeline->entries[i]->kind == ENTRY_LIMIT_CHANGED)
			return true;
	}
	return false;
}

void timeline_add(struct timeline_search *search, const struct frame *frame,
		  const struct track *top)
{
	struct slice *slice = &search->slice;
	size_t known = search->timeline.nr;
	enum turn turn;

	events_add(&search->events, &search->timeline, frame);
	if (!top || !frame->elapsed) {
		end_slice(search);
		incidents_finish(search, U64_MAX);
		return;
	}

	/* The metrics need even the smallest stalls, and a quiet frame is no cause for a slice. */
	turn = slice_judge(slice, frame, top);
	if (turn == TURN_ABRUPT || (turn == TURN_QUIET && !search->metrics) || frame->hole ||
	    slice->summary.elapsed >= SLICE_MAX_NS ||
	    slice->summary.now != frame_start(frame).now ||
	    has_changed_limit(&search->timeline, known))
		end_slice(search);
	if (turn == TURN_QUIET && !search->metrics) {
		incidents_finish(search, frame->now);
		return;
	}

	if (!slice->summary.top) {
		slice->summary.waits = ALL_WAITS;
		slice->summary.is_slice = true;
		slice->start = frame_start(frame);
		slice->is_hole = frame->hole;
	}
	summary_add(&slice->summary, frame, top);
	if (frame->hole)
		end_slice(search);
}

void timeline_catch_up(struct timeline_search *search, const struct frame *frame)
{
	end_slice(search);
	incidents_finish(search, frame->now);
	if (search->metrics)
		metrics_expire(search->metrics, frame);
}

void timeline_end(struct timeline_search *search)
{
	end_slice(search);
	incidents_finish(search, U64_MAX);
	events_end(&search->events, &search->timeline);
	free(search->incidents);
	free(search->slice.levels);
}
