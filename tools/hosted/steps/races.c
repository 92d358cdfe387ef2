// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

static void (*racing_step)(void);
static int points_left;
static bool armed;

static void hold(const char *where)
{
	armed = false;
	journal(now - machine.clock, "that is HELD %s", where);
	journal_stack();
}

static bool hold_with_stores_withheld(const char *where)
{
	for (int delay = 0; delay < NR_DELAYS; delay++) {
		if (!stores_to_withhold(delay) || !choose(2))
			continue;
		hold(where);
		journal(now - machine.clock, "for want of a barrier, other CPUs see %s",
			delay == DELAY_ALL ? "none of its recent stores" :
					     "its last store, but not those just before");
		withhold_stores(delay);
		return true;
	}
	return false;
}

static bool hold_here(const char *where)
{
	if (!armed)
		return false;
	if (points_left == EVERY_WEAK_POINT)
		return hold_with_stores_withheld(where);
	if (points_left == EVERY_CALL && (where == before_a_load || where == before_a_store))
		return false;
	if (points_left == EVERY_POINT || points_left == EVERY_CALL) {
		/* So many trials are worth their time on one of a runner's builds. */
		if (!is_first_build(tree) || !choose(2))
			return false;
	} else if (points_left-- > 0) {
		return false;
	}
	hold(where);
	return true;
}

static void take_step(void *unused)
{
	self->hold_here = hold_here;
	racing_step();
	armed = false;
}

void start_racing(void (*step)(void), int point)
{
	stop_racing();
	racing_step = step;
	points_left = point;
	armed = true;
	fiber_start(take_step, NULL);
	settle();
}

void race_next_thread(int point)
{
	stop_racing();
	points_left = point;
	armed = true;
	hold_thread_here = hold_here;
}

void stop_racing(void)
{
	armed = false;
	hold_thread_here = NULL;
	release_fiber();
	settle();
}

void stop_racing_before_stores_of(void (*step)(void))
{
	self->records_stores = true;
	step();
	self->records_stores = false;
	if (stores_to_withhold(DELAY_ALL))
		say("for want of a barrier, other CPUs see none of its recent stores");
	withhold_stores(DELAY_ALL);
	stop_racing();
	reveal_stores();
}
