// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/poll.h>
#include <linux/spinlock.h>

#include "events.h"
#include "observe.h"
#include "views.h"

#define RING_SIZE	256

struct event_log {
	struct psiscope_counters counters;
	/* The seq of the latest event; each lies at its seq % RING_SIZE. */
	u64 latest;
	struct psiscope_event ring[RING_SIZE];
};

/* Raw, for the probe handler; never taken in an interrupt. */
static DEFINE_RAW_SPINLOCK(log_lock);
static struct event_log event_log;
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
	event_log.ring[event->seq % RING_SIZE] = *event;
	raw_spin_unlock(&log_lock);
	irq_work_queue(&wake_work);
}

void psiscope_events_flush(void)
{
	irq_work_sync(&wake_work);
}

static int events_open(struct psiscope_reader *reader)
{
	struct event_log *seen = reader->state;

	raw_spin_lock(&log_lock);
	seen->latest = event_log.latest;
	raw_spin_unlock(&log_lock);
	return 0;
}

static int events_next(struct psiscope_reader *reader)
{
	struct psiscope_text *text = &reader->text;
	struct event_log *seen = reader->state;
	u64 overwritten, seq;

	raw_spin_lock(&log_lock);
	*seen = event_log;
	raw_spin_unlock(&log_lock);
	overwritten = seen->latest > RING_SIZE ? seen->latest - RING_SIZE : 0;

	psiscope_put(text, "counters");
	psiscope_pair_u64(text, "watching", psiscope_observing());
	psiscope_pair_u64(text, "aggregations", seen->counters.aggregations);
	psiscope_pair_u64(text, "missed", psiscope_observe_missed());
	psiscope_pair_u64(text, "underflows", seen->counters.underflows);
	psiscope_pair_u64(text, "would_clamp", seen->counters.would_clamp);
	psiscope_pair_u64(text, "discarded_ns", seen->counters.discarded_ns);
	psiscope_pair_u64(text, "overwritten", overwritten);
	psiscope_put_char(text, '\n');

	for (seq = overwritten + 1; seq <= seen->latest; seq++)
		psiscope_format_event(text, &seen->ring[seq % RING_SIZE]);
	return 0;
}

static __poll_t events_poll(struct psiscope_reader *reader, struct file *file,
			    struct poll_table_struct *wait)
{
	const struct event_log *seen = reader->state;
	bool news;

	poll_wait(file, &waiters, wait);
	raw_spin_lock(&log_lock);
	news = seen->latest != event_log.latest;
	raw_spin_unlock(&log_lock);

	if (news)
		return EPOLLIN | EPOLLRDNORM | EPOLLPRI;
	/* A shell's read builtin polls before each byte, and before the end. */
	return READ_ONCE(reader->drained) ? 0 : EPOLLIN | EPOLLRDNORM;
}

static size_t events_size(u32 nr_cpus)
{
	return (1 + RING_SIZE) * PSISCOPE_LINE_MAX;
}

const struct psiscope_view psiscope_events_view = {
	.name		= "events",
	.needs		= PSISCOPE_HAS_WATCH,
	.state_size	= sizeof(struct event_log),
	.record_size	= events_size,
	.next		= events_next,
	.open		= events_open,
	.poll		= events_poll,
};
