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
 * struct events - a place in the anomalies; start it zeroed, but for the first three
 * @event: takes each anomaly that is new
 * @line: takes their lines instead, and those of the counters, to keep as they are
 * @arg: the argument of either
 * @seq: the latest that was seen
 * @underflows: how many of those handed on were underflows
 * @polled: whether there has been a poll
 * @counted: whether @first is set
 * @first: the counters at the first poll
 * @last: and at the latest
 */
struct events {
	int (*event)(const struct psiscope_event *event, void *arg);
	source_line_fn *line;
	void *arg;
	u64 seq;
	u64 underflows;
	bool polled;
	bool counted;
	struct counters first;
	struct counters last;
};

/*
 * Hand on what is new. What a live source latched before the first poll is not.
 * Returns 0, or the result of fail().
 */
int events_poll(struct events *events, struct source *src);

/* The underflows that left the ring before they could be read. */
u64 events_lost(const struct events *events);

#endif
