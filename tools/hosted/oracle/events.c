// SPDX-License-Identifier: GPL-2.0
/*
 * A trigger promises an event when the stall time within a window reaches its
 * threshold, and at most one in a window. The kernel estimates a sliding window
 * from two fixed ones, so it may be wrong by a window's stall in either direction.
 */
#include <stdlib.h>

#include "oracle.h"

void watch_event(struct watch *watch)
{
	int n = watch->nr_events++;

	EXPECT(!n || now + leeway >= watch->events[n - 1] + watch->window,
	       "two events come %llu us apart, within one window of %llu us",
	       (now - watch->events[n - 1]) / US, watch->window / US);
	watch->events = reallocarray(watch->events, n + 1, sizeof(*watch->events));
	watch->events[n] = now;
}

static u64 stall_until(const struct watch *watch, u64 time)
{
	const struct ledger *ledger = watch->group->ledger;
	const struct moment *before = ledger->history, *after = before + ledger->nr_moments - 1;
	enum state s = watch->state;

	if (time >= after->time)
		return after->stall[s];
	if (time < before->time)
		return 0;
	while (after - before > 1) {
		const struct moment *middle = before + (after - before) / 2;

		if (middle->time <= time)
			before = middle;
		else
			after = middle;
	}
	return before->stall[s] + (after->stall[s] > before->stall[s] ? time - before->time : 0);
}

static u64 stall_between(const struct watch *watch, u64 from, u64 to)
{
	return from < to ? stall_until(watch, to) - stall_until(watch, from) : 0;
}

static u64 earlier(u64 time, u64 by)
{
	return time - min(time, by);
}

/* The most stall in any stretch of that length between two times, and where that ends. */
static u64 peak(const struct watch *watch, u64 length, u64 from, u64 to, u64 *end)
{
	const struct ledger *ledger = watch->group->ledger;
	u64 most = 0;

	for (int i = 0; i < 2 * ledger->nr_moments; i++) {
		u64 time = clamp(ledger->history[i / 2].time + i % 2 * length, from, to);
		u64 stall = stall_between(watch, max(earlier(time, length), from), time);

		if (stall > most) {
			most = stall;
			*end = time;
		}
	}
	return most;
}

static void expect_cause(const struct watch *watch, int n)
{
	u64 time = watch->events[n], start = earlier(watch->created, watch->lag), end;
	u64 since = earlier(n ? watch->events[n - 1] : watch->created, watch->lag);
	u64 length = watch->window + watch->lag;
	u64 recent = peak(watch, length, max(earlier(since, length), start), time, &end);
	u64 estimate = min(recent + peak(watch, length, start, time, &end),
			   stall_between(watch, start, time));

	EXPECT(stall_between(watch, since, time),
	       "event %d is false: there has been no stall since the one before", n + 1);
	EXPECT(estimate >= watch->threshold,
	       "event %d is false: no two windows held more than %llu us; the threshold is %llu",
	       n + 1, estimate / US, watch->threshold / US);
}

/* An event may be held back by the one before it, which then stands for both. */
static void expect_no_breach(const struct watch *watch, u64 from, u64 to)
{
	/* Each of ten looks may miss a jiffy, and one that starts the windows anew loses all. */
	u64 unseen = 12 * jiffy + (watch->privileged ? watch->lag : 0);
	u64 end = to, stall = peak(watch, watch->window, from, earlier(to, watch->lag), &end);

	EXPECT(stall < 2 * watch->threshold + unseen,
	       "an event is lost: the window up to %.3f s held %llu us; the threshold is %llu",
	       (double)(end - machine.clock) / SECOND, stall / US, watch->threshold / US);
}

void expect_fair_events(const struct watch *watch)
{
	u64 from = watch->created + watch->lag;

	for (int n = 0; n <= watch->nr_events; n++) {
		u64 time = n < watch->nr_events ? watch->events[n] : now;

		if (from + watch->lag < time)
			expect_no_breach(watch, from, time);
		if (n < watch->nr_events)
			expect_cause(watch, n);
		from = time + watch->window;
	}
}
