/* SPDX-License-Identifier: GPL-2.0 */
/* When a trigger fires: the kernel's window, and the worker that looks at it. Times are in ns. */
#ifndef PSISCOPE_CORE_MONITOR_H
#define PSISCOPE_CORE_MONITOR_H

#include "records.h"

#define PSISCOPE_WINDOW_MAX	(10ULL * NSEC_PER_SEC)

/**
 * psiscope_trigger_growth() - the stall time that the kernel would hold against the threshold
 * @trigger: the trigger
 * @now: when
 * @total: its aggregator's total then
 *
 * Return: the growth in the current window, and as much of that in the one
 * before as a sliding window would still cover if it had been even.
 */
u64 psiscope_trigger_growth(const struct psiscope_trigger *trigger, u64 now, u64 total);

/**
 * struct psiscope_monitor - a trigger that is alone on its group
 * @trigger: its aggregator, threshold, window and state
 * @jiffy: the grid on which workers run
 * @now: how far it has been run
 * @total: the stall time until then
 * @judged: that at the latest look
 * @next: when the next look is due, or 0 while the worker sleeps
 * @until: when a polling worker goes to sleep, if it sees no more stall
 * @peak: the most growth that a look has found
 */
struct psiscope_monitor {
	struct psiscope_trigger trigger;
	u32 jiffy;
	u64 now;
	u64 total;
	u64 judged;
	u64 next;
	u64 until;
	u64 peak;
};

/**
 * psiscope_monitor_arm() - start a monitor
 * @monitor: zeroed, but for the aggregator, threshold and window of its trigger
 * @hz: the kernel's
 * @now: the time, which must be past one window
 * @phase: for PSISCOPE_AVGS: how long it is until the averages are next updated
 */
void psiscope_monitor_arm(struct psiscope_monitor *monitor, u32 hz, u64 now, u64 phase);

/**
 * psiscope_monitor_run() - let time pass, with stall time spread evenly over it
 * @monitor: the monitor
 * @end: until when
 * @total: its total by then
 *
 * Return: true if it stopped short at an event, whose time is @monitor->now; call it again.
 */
bool psiscope_monitor_run(struct psiscope_monitor *monitor, u64 end, u64 total);

#endif
