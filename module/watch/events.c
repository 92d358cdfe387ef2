// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/poll.h>
#include <linux/spinlock.h>

#include "events.h"

/* Raw, for the probe handler; never taken in an interrupt. */
static DEFINE_RAW_SPINLOCK(log_lock);
static struct psiscope_event_log event_log;
static DECLARE_WAIT_QUEUE_HEAD(waiters);

static void wake_waiters(struct irq_work *work)
{
	wake_up_interruptible(&waiters);
}

/* On PREEMPT_RT, a wait queue's lock sleeps. */
static DEFINE_IRQ_WORK(wake_work, wake_waiters);

void psiscope_events_count(const struct psiscope_counters *more)
{
	struct psiscope_counters *counters = &event_log.counters;

	raw_spin_lock(&log_lock);
	counters->aggregations += more->aggregations;
	counters->underflows += more->underflows;
	counters->would_clamp += more->would_clamp;
	counters->discarded_ns += more->discarded_ns;
	raw_spin_unlock(&log_lock);
}

void psiscope_events_latch(struct psiscope_event *event)
{
	raw_spin_lock(&log_lock);
	event->seq = ++event_log.latest;
	event_log.ring[event->seq % PSISCOPE_EVENT_RING] = *event;
	raw_spin_unlock(&log_lock);
	irq_work_queue(&wake_work);
}

void psiscope_events_flush(void)
{
	irq_work_sync(&wake_work);
}

void psiscope_events_copy(struct psiscope_event_log *to)
{
	raw_spin_lock(&log_lock);
	*to = event_log;
	raw_spin_unlock(&log_lock);
}

u64 psiscope_events_latest(void)
{
	u64 latest;

	raw_spin_lock(&log_lock);
	latest = event_log.latest;
	raw_spin_unlock(&log_lock);
	return latest;
}

void psiscope_events_poll_wait(struct file *file, struct poll_table_struct *wait)
{
	poll_wait(file, &waiters, wait);
}
