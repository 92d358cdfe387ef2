// SPDX-License-Identifier: GPL-2.0
/*
 * A waiter sees no event when its group is throttled or let go, and struct cfs_rq
 * is private. So keep the latest throttles by the queue's address, and look up
 * the queues above a task when its wait is over.
 */
#include <linux/hash.h>
#include <linux/sched/rt.h>
#include <linux/slab.h>

#include "throttles.h"

#define ROW_BITS	9
#define ROW_SIZE	8
/* The end of a throttle that is under way. */
#define NOT_YET		U64_MAX

struct throttle {
	const void *queue;
	struct psiscope_span span;
};

/**
 * struct row - the throttles of the queues with one hash
 * @lock: guards the row
 * @latest: the greatest end among them, to spare most waits the lock
 * @forgotten: the greatest end among those that made room
 * @throttles: in no order
 */
struct row {
	raw_spinlock_t lock; /* see above */
	atomic64_t latest;
	u64 forgotten;
	struct throttle throttles[ROW_SIZE];
};

static struct row *rows __read_mostly;

atomic64_t psiscope_unthrottled __read_mostly;

static struct row *row_of(const void *queue)
{
	return &rows[hash_ptr(queue, ROW_BITS)];
}

static struct throttle *newest_of(struct row *row, const void *queue)
{
	struct throttle *throttle, *newest = NULL;

	for (throttle = row->throttles; throttle < row->throttles + ROW_SIZE; throttle++) {
		if (throttle->queue == queue &&
		    (!newest || throttle->span.until > newest->span.until))
			newest = throttle;
	}
	return newest;
}

static struct throttle *reuse_oldest(struct row *row, const void *queue, u64 from, u64 now)
{
	struct throttle *throttle, *oldest = row->throttles;

	for (throttle = row->throttles; throttle < row->throttles + ROW_SIZE; throttle++) {
		if (throttle->span.until < oldest->span.until)
			oldest = throttle;
	}
	row->forgotten = max(row->forgotten, min(oldest->span.until, now));
	oldest->queue = queue;
	oldest->span.from = from;
	return oldest;
}

static void set_end(struct row *row, struct throttle *throttle, u64 until)
{
	u64 latest = 0;

	throttle->span.until = until;
	for (throttle = row->throttles; throttle < row->throttles + ROW_SIZE; throttle++)
		latest = max(latest, throttle->span.until);
	atomic64_set(&row->latest, latest);
}

static void note(const void *queue, u64 now, bool begins)
{
	struct row *row = row_of(queue);
	struct throttle *throttle;

	raw_spin_lock(&row->lock);
	/*
	 * An end without a beginning is of a throttle from before the start, or
	 * shows that the previous attempt to end it came to nothing.
	 */
	throttle = newest_of(row, queue);
	if (!throttle || (begins && throttle->span.until != NOT_YET))
		throttle = reuse_oldest(row, queue, begins ? now : 0, now);
	set_end(row, throttle, begins ? NOT_YET : now);
	raw_spin_unlock(&row->lock);
}

void psiscope_throttle_begins(const void *queue, u64 now)
{
	note(queue, now, true);
}

void psiscope_throttle_ends(const void *queue, u64 now)
{
	note(queue, now, false);
	atomic64_set(&psiscope_unthrottled, now);
}

static void keep_later(struct psiscope_span *last, struct psiscope_span span,
		       struct psiscope_span wait)
{
	span.from = max(span.from, wait.from);
	span.until = min(span.until, wait.until);
	if (span.from < span.until && span.until > last->until)
		*last = span;
}

/* Returns whether @queue is known to be throttled now. It is not, if a task of its @runs. */
static bool search(const void *queue, bool runs, struct psiscope_span wait,
		   struct psiscope_span *last)
{
	struct row *row = row_of(queue);
	struct throttle *throttle;
	bool under_way = false;

	if ((u64)atomic64_read(&row->latest) <= wait.from)
		return false;

	raw_spin_lock(&row->lock);
	keep_later(last, (struct psiscope_span) { 0, row->forgotten }, wait);
	for (throttle = row->throttles; throttle < row->throttles + ROW_SIZE; throttle++) {
		if (throttle->queue != queue)
			continue;
		/* A probe is missed if its interrupt comes in the midst of another probe. */
		if (runs && throttle->span.until == NOT_YET)
			set_end(row, throttle, wait.until);
		keep_later(last, throttle->span, wait);
		under_way |= throttle->span.until == NOT_YET;
	}
	raw_spin_unlock(&row->lock);
	return under_way;
}

struct psiscope_span psiscope_last_throttle(const struct task_struct *task,
					    struct psiscope_span wait)
{
	struct psiscope_span last = { wait.from, wait.from };
	const struct sched_entity *entity = &task->se;
	bool runs = READ_ONCE(task->psi_flags) & TSK_ONCPU, under_way = false;
	const void *queue;

	/* cpu.max does not bind them. */
	if (rt_prio(task->prio))
		return last;

	while ((queue = psiscope_limited_queue(&entity)))
		under_way |= search(queue, runs, wait, &last);
	/* Throttled since before the start. */
	return !under_way && psiscope_task_throttled(task) ? wait : last;
}

int psiscope_throttles_start(void)
{
	int i;

	rows = kvcalloc(BIT(ROW_BITS), sizeof(*rows), GFP_KERNEL);
	if (!rows)
		return -ENOMEM;
	for (i = 0; i < BIT(ROW_BITS); i++)
		raw_spin_lock_init(&rows[i].lock);
	return 0;
}

void psiscope_throttles_stop(void)
{
	kvfree(rows);
	rows = NULL;
}
