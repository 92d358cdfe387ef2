/* SPDX-License-Identifier: GPL-2.0 */
/* What the watcher has seen. */
#ifndef PSISCOPE_EVENTS_H
#define PSISCOPE_EVENTS_H

#include "../core/records.h"

/**
 * struct psiscope_counters - see Documentation/debugfs.rst
 * @aggregations: aggregations of live groups
 * @underflows: negative deltas
 * @would_clamp: deltas above the clamp
 * @discarded_ns: stall time lost for lack of weight
 */
struct psiscope_counters {
	u64 aggregations;
	u64 underflows;
	u64 would_clamp;
	u64 discarded_ns;
};

#define PSISCOPE_EVENT_RING	256

/**
 * struct psiscope_event_log - all that is kept
 * @counters: since the module was loaded
 * @latest: the seq of the latest event, or 0
 * @ring: the latest events, each at its seq modulo the size
 */
struct psiscope_event_log {
	struct psiscope_counters counters;
	u64 latest;
	struct psiscope_event ring[PSISCOPE_EVENT_RING];
};

struct file;
struct poll_table_struct;

/* These two never sleep. Latching sets the event's seq, and wakes those who poll(). */
void psiscope_events_count(const struct psiscope_counters *more);
void psiscope_events_latch(struct psiscope_event *event);

/* Finish that waking, before the module goes away. */
void psiscope_events_flush(void);

void psiscope_events_copy(struct psiscope_event_log *to);
u64 psiscope_events_latest(void);
void psiscope_events_poll_wait(struct file *file, struct poll_table_struct *wait);

#endif
