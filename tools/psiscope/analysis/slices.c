// SPDX-License-Identifier: GPL-2.0
/*
 * A stall's evidence is lost in a mean over a long time, and to explain each frame by itself
 * would take too long. So the frames are explained in slices, and a new slice begins where some
 * cgroup's pressure leaves the range in which it has lately been.
 */
#include "timeline_parts.h"

/* In each frame, the bounds of that range move towards the pressure by one part in so many. */
#define FADING		4
/*
 * Where pressures jump all the time, that would make a slice of every frame. So each cut adds
 * some frames to a debt, and while that is too high the ranges fade far more slowly.
 */
#define CUT_COST	12
#define DEBT_MAX	(30 * CUT_COST)
#define SLOW_FADING	128

/* In hundredths of a percent. */
struct recent_levels {
	u64 id;
	struct range {
		u32 low;
		u32 high;
	} of[PSISCOPE_NR_WAITS];
};

/* Returns whether @level is well outside of it. */
static bool move_range(struct range *range, u32 level, u32 fading)
{
	bool is_abrupt = level >= 2 * range->high + SIZEABLE_STALL ||
			 range->low >= 3 * (level + SIZEABLE_STALL);

	range->high = MAX(level, range->high - howmany(range->high, fading));
	range->low = MIN(level, range->low + less(level, range->low) / fading);
	if (is_abrupt)
		range->low = level;
	return is_abrupt;
}

/* Move the ranges of one cgroup, whose @track is NULL if it did not stall, and keep them. */
static bool move_ranges(struct slice *slice, struct recent_levels levels, const struct track *track,
			u64 elapsed)
{
	bool is_abrupt = false, matters = false;
	u32 fading = FADING;

	if (slice->debt > DEBT_MAX)
		fading = SLOW_FADING;
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		u32 level = 0;

		if (track && track->growth[state_of_wait(wait)])
			level = ratio(track->growth[state_of_wait(wait)], elapsed);
		is_abrupt |= move_range(&levels.of[wait], level, fading);
		matters |= levels.of[wait].high >= NOTABLE;
	}
	if (matters)
		*APPEND(slice->levels, slice->nr_levels) = levels;
	return is_abrupt;
}

static bool stalls(const struct track *track, u64 elapsed)
{
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		if (track->growth[state_of_wait(wait)] * (WHOLE / NOTABLE) >= elapsed)
			return true;
	}
	return false;
}

/* Both the old ranges and the frame's tracks are in the order of their ids. */
enum turn slice_judge(struct slice *slice, const struct frame *frame, const struct track *top)
{
	struct recent_levels *old = slice->levels;
	size_t nr_old = slice->nr_levels, i = 0;
	bool is_abrupt = false, is_quiet = true;

	slice->levels = NULL;
	slice->nr_levels = 0;
	for_each_of(track, frame->changed, frame->nr_changed) {
		struct recent_levels levels = { .id = (*track)->group.id };

		if (!stalls(*track, frame->elapsed) ||
		    !cgroup_within((*track)->cgroup, top->cgroup))
			continue;
		is_quiet = false;
		for (; i < nr_old && old[i].id < levels.id; i++)
			is_abrupt |= move_ranges(slice, old[i], NULL, frame->elapsed);
		if (i < nr_old && old[i].id == levels.id)
			levels = old[i++];
		is_abrupt |= move_ranges(slice, levels, *track, frame->elapsed);
	}
	for (; i < nr_old; i++)
		is_abrupt |= move_ranges(slice, old[i], NULL, frame->elapsed);
	free(old);

	slice->debt = less(slice->debt, 1);
	if (is_abrupt)
		slice->debt = MIN(slice->debt + CUT_COST, (u64)2 * DEBT_MAX);
	if (is_quiet)
		return TURN_QUIET;
	if (is_abrupt)
		return TURN_ABRUPT;
	return TURN_NONE;
}

const struct burst *slice_burst(const struct slice *slice, const struct reason *reason)
{
	const struct series *series = summary_find(&slice->summary, reason->cgroup->key);

	return &series->bursts[wait_of_state(reason->state)];
}
