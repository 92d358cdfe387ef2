// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

static void (*racing_step)(void);
static int points_left;
static bool armed;

static bool hold_here(const char *where)
{
	if (!armed || (points_left == EVERY_POINT ? !choose(2) : points_left-- > 0))
		return false;
	armed = false;
	journal(now - machine.clock, "that is HELD %s", where);
	journal_stack();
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
