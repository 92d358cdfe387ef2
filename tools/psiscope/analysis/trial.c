// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "core/names.h"
#include "trial.h"
#include "util/quantity.h"
#include "util/util.h"

#define AVGS_PERIOD	(2ULL * NSEC_PER_SEC)
/* The monitors' clocks are this far ahead, since no trigger fires in a kernel's first window. */
#define AHEAD		PSISCOPE_WINDOW_MAX
/* An interval that is longer than any recorder's is as good as a gap. */
#define INTERVAL_MAX	(2000ULL * NSEC_PER_SEC)

/* Where the stall lies in each interval. The last two join that of neighbours. */
enum layout { SPREAD, EARLY, LATE, LATE_THEN_EARLY, EARLY_THEN_LATE };

static int check_limits(const struct psiscope_trigger *t)
{
	if (!t->window || t->window > PSISCOPE_WINDOW_MAX)
		return fail("the kernel takes a window of at most 10s");
	if (!t->threshold || t->threshold > t->window)
		return fail("the kernel takes a threshold above 0 and within the window");
	if (t->aggregator == PSISCOPE_AVGS && t->window % AVGS_PERIOD)
		return fail("without privilege, the kernel takes only a multiple of 2s as a window");
	return 0;
}

int trial_parse(struct trial *trial, const char *text)
{
	char state[16] = "", threshold[32], window[32], kind[16] = "privileged", more;
	int words = sscanf(text, "%15s %31s %31s %15s %c", state, threshold, window, kind, &more);
	int index = name_index(psiscope_state_names, state);
	struct psiscope_trigger *t = &trial->trigger;

	t->state = index;
	t->aggregator = strcmp(kind, "unprivileged") != 0 ? PSISCOPE_POLL : PSISCOPE_AVGS;
	/* A bare number is in microseconds, as in the text that the kernel takes. */
	if (words < 3 || words > 4 || index < 0 || index >= PSISCOPE_NR_STALLS ||
	    (t->aggregator == PSISCOPE_POLL && strcmp(kind, "privileged") != 0) ||
	    !parse_duration(threshold, NSEC_PER_USEC, &t->threshold) ||
	    !parse_duration(window, NSEC_PER_USEC, &t->window))
		return fail("--try takes a state, a threshold and a window, such as %s, not '%s'",
			    "'mem_some 150ms 2s'", text);
	return check_limits(t) ? fail("--try '%s': %s", text, failure()) : 0;
}

u64 trial_fine_enough(const struct trial *trial)
{
	return trial->trigger.window / 10;
}

static void run(struct trial *trial, enum layout layout, struct instant last, u64 end,
		u64 total)
{
	struct psiscope_monitor *m = &trial->monitors[layout];

	while (psiscope_monitor_run(m, end, total)) {
		u64 before_last = last.now + AHEAD - m->now;

		if (trial->fired[layout]++ < EVENTS_KEPT && layout == SPREAD)
			*APPEND(trial->events, trial->nr_events) = (struct instant){
				last.now - before_last, last.wall - MIN(last.wall, before_last)
			};
	}
}

static enum layout layout_now(const struct trial *trial, enum layout layout, u64 elapsed)
{
	/* A sample's time wavers a little. */
	if (elapsed <= trial_fine_enough(trial) * 5 / 4)
		return SPREAD;
	if (layout == LATE_THEN_EARLY || layout == EARLY_THEN_LATE)
		return (trial->steps + layout) % 2 ? EARLY : LATE;
	return layout;
}

void trial_step(struct trial *trial, u32 hz, struct instant last, u64 elapsed, u64 stall)
{
	u64 end = last.now + AHEAD, begin = end - elapsed;

	if (stall)
		trial->coarsest = MAX(trial->coarsest, elapsed);
	stall = MIN(stall, elapsed);
	for (enum layout layout = SPREAD; elapsed && elapsed <= INTERVAL_MAX && layout < LAYOUTS;
	     layout++) {
		struct psiscope_monitor *m = &trial->monitors[layout];
		enum layout now = layout_now(trial, layout, elapsed);
		u64 total;

		/* Nor is it known when the averages are updated, so each layout has a phase too. */
		if (m->now != begin) {
			*m = (struct psiscope_monitor){ .trigger = trial->trigger };
			psiscope_monitor_arm(m, hz, begin,
					     AVGS_PERIOD * (LAYOUTS - layout) / LAYOUTS);
		}
		total = m->total + stall;
		if (now != SPREAD)
			run(trial, layout, last, now == EARLY ? begin + stall : end - stall,
			    now == EARLY ? total : m->total);
		run(trial, layout, last, end, total);
	}
	trial->peak = MAX(trial->peak, trial->monitors[SPREAD].peak);
	trial->steps++;
}

/* The first window may have begun before the hole, and been as full as any. */
void trial_skip(struct trial *trial, u64 elapsed, u64 stall)
{
	const struct psiscope_trigger *t = &trial->trigger;

	if (stall)
		trial->in_holes += MIN((stall + MIN(trial->peak, t->threshold)) / t->threshold,
				       elapsed / t->window + 1);
}

bool trial_too_coarse(const struct trial *trial, u64 *least, u64 *most)
{
	*least = U64_MAX;
	*most = 0;
	for (int layout = 0; layout < LAYOUTS; layout++) {
		*least = MIN(*least, trial->fired[layout]);
		*most = MAX(*most, trial->fired[layout]);
	}
	*most += trial->in_holes;
	/* Samples that are more than a window apart cannot even tell in which window it was. */
	return *least != *most || (*most && trial->coarsest > trial->trigger.window);
}
