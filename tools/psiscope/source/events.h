/* SPDX-License-Identifier: GPL-2.0 */
/* Following a source's anomalies, each of them once. */
#ifndef PSISCOPE_EVENTS_H
#define PSISCOPE_EVENTS_H

#include "source.h"

/* The watcher's counters that tell whether an underflow could have been missed. */
struct counters {
	u64 underflows;
	u64 missed;
};

/**
 * struct events - a place in the anomalies; start it zeroed
 * @seq: the latest that was seen
 * @underflows: how many of those handed on were underflows
 * @polled: whether there has been a poll
 * @counted: whether @first is set
 * @first: the counters at the first poll
 * @last: and at the latest
 */
struct events {
	u64 seq;
	u64 underflows;
	bool polled;
	bool counted;
	struct counters first;
	struct counters last;
};

/**
 * events_poll() - walk the anomalies that are new, and the line of counters
 * @events: the place
 * @src: the source. What a live one latched before the first poll is not new.
 * @fn: the callback
 * @arg: its argument
 *
 * Return: 0, or the result of fail().
 */
int events_poll(struct events *events, struct source *src, source_line_fn *fn, void *arg);

/* The underflows that left the ring before they could be read. */
u64 events_lost(const struct events *events);

#endif
