/* SPDX-License-Identifier: GPL-2.0 */
/* What the watcher has seen. */
#ifndef PSISCOPE_EVENTS_H
#define PSISCOPE_EVENTS_H

#include "core/records.h"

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

/**
 * psiscope_events_count() - add to the counters; never sleeps
 * @more: what to add
 */
void psiscope_events_count(const struct psiscope_counters *more);

/**
 * psiscope_events_latch() - keep an anomaly and wake pollers; never sleeps
 * @event: the anomaly, whose @seq this sets
 */
void psiscope_events_latch(struct psiscope_event *event);

/**
 * psiscope_events_flush() - finish that waking, before the module goes away
 */
void psiscope_events_flush(void);

#endif
