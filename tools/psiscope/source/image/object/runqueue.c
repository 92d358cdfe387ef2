// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "capture.h"
#include "runqueue.h"

static u64 address_of(const struct kernel *k, const struct kernel_cpu *cpu)
{
	return kernel_symbol(k, SYM_RUNQUEUES) + cpu->offset;
}

static bool unlocked(struct kernel *k, const struct kernel_cpu *cpu)
{
	const struct schema *s = &k->schema;
	u64 rq = address_of(k, cpu), lock, shared = 0;

	/* Under core scheduling, the lock that counts is a sibling's. */
	if (s->rq.core_enabled.count && kernel_get(k, rq, &s->rq.core_enabled, &shared))
		return false;
	return !kernel_get(k, rq, &s->rq.lock, &lock) && !lock && !shared;
}

static bool read_mark(struct kernel *k, const struct kernel_cpu *cpu, struct runqueue_mark *mark)
{
	return !capture_sequence(k, kernel_symbol(k, SYM_SYSTEM_PCPU), cpu, &mark->sequence) &&
	       !(mark->sequence & 1) &&
	       !kernel_get(k, address_of(k, cpu), &k->schema.rq.clock, &mark->clock);
}

/*
 * The order is mark, lock, whatever is read, lock, mark. Whoever holds the lock
 * during the reading then does all of its work between the two marks.
 */
bool runqueue_mark(struct kernel *k, const struct kernel_cpu *cpu, struct runqueue_mark *mark)
{
	return read_mark(k, cpu, mark) && unlocked(k, cpu);
}

static bool mark_again(struct kernel *k, const struct kernel_cpu *cpu, struct runqueue_mark *mark)
{
	return unlocked(k, cpu) && read_mark(k, cpu, mark);
}

bool runqueue_counts_held(struct kernel *k, const struct kernel_cpu *cpu,
			  const struct runqueue_mark *mark)
{
	struct runqueue_mark now;

	return !kernel_moving(k) || (mark_again(k, cpu, &now) && now.sequence == mark->sequence);
}

static void add_task(struct objects *tasks, u64 task)
{
	tasks->address = xgrow(tasks->address, tasks->count, sizeof(task));
	tasks->address[tasks->count++] = task;
}

static int add_list(struct kernel *k, u64 head, const struct member *node, struct objects *tasks)
{
	struct objects list = {};
	int ret = kernel_list(k, head, node, &list);

	for (size_t i = 0; !ret && i < list.count; i++)
		add_task(tasks, list.address[i]);
	free(list.address);
	return ret;
}

/* A list for each priority, throttled or not, and a bit for each that is in use. */
static int add_realtime(struct kernel *k, u64 rq, struct objects *tasks)
{
	const struct schema *s = &k->schema;
	const struct member *lists = &s->rq.rt_lists;
	u64 bits = 0;

	for (u32 i = 0; i < lists->count; i++) {
		if (i % 64 == 0 &&
		    kernel_integer(k, rq + s->rq.rt_bitmap.offset + i / 8, sizeof(bits), &bits))
			return -1;
		if (bits >> i % 64 & 1 &&
		    add_list(k, rq + lists->offset + (u64)i * lists->size, &s->task.rt_node, tasks))
			return -1;
	}
	return 0;
}

/*
 * A throttled deadline task is on no queue, and only its bandwidth shows. The
 * rest of that is the servers', which stand for other classes.
 */
static int has_deadline_tasks(struct kernel *k, u64 rq, bool *any)
{
	const struct schema *s = &k->schema;
	u64 left;

	if (kernel_get(k, rq, &s->rq.dl_bandwidth, &left))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(s->rq.server); i++) {
		const struct dl_server *server = &s->rq.server[i];
		u64 bandwidth = 0, attached = 1;

		if ((server->bandwidth.count &&
		     kernel_get(k, rq, &server->bandwidth, &bandwidth)) ||
		    (server->attached.count && kernel_get(k, rq, &server->attached, &attached)))
			return -1;
		left -= attached ? bandwidth : 0;
	}
	*any = left;
	return 0;
}

/* nr_running has the fair and the realtime tasks that are not throttled, and all others. */
static int count_hidden(struct kernel *k, u64 rq, u32 *hidden)
{
	const struct schema *s = &k->schema;
	u64 all, fair, realtime, counted, others;
	bool deadline;

	if (kernel_get(k, rq, &s->rq.nr_running, &all) ||
	    kernel_get(k, rq, &s->rq.nr_fair, &fair) ||
	    kernel_get(k, rq, &s->rq.nr_rt, &realtime) ||
	    kernel_get(k, rq, &s->rq.rt_queued, &counted) || has_deadline_tasks(k, rq, &deadline))
		return -1;
	others = all - fair - (counted ? realtime : 0);
	/* A throttled realtime group cannot be reached from the queue either. */
	*hidden = deadline || s->task.rt_group.count ? U32_MAX : MIN(others, U32_MAX);
	return 0;
}

/*
 * Since 6.18, cpu.max takes a task off cfs_tasks. It does so on the way back to
 * user space, so never to one that has exited.
 */
static bool parks_tasks(struct kernel *k)
{
	u64 key = kernel_symbol(k, SYM_BANDWIDTH_USED), used;

	return k->schema.task.throttle_node.count &&
	       (!key || kernel_get(k, key, &k->schema.key_enabled, &used) || used);
}

static int read_queue(struct kernel *k, u64 rq, struct runqueue *queue)
{
	const struct schema *s = &k->schema;
	u64 curr;

	/* It is on no list if it is about to sleep, and schedule() has dropped the lock. */
	if (kernel_get(k, rq, &s->rq.curr, &curr))
		return -1;
	if (curr)
		add_task(&queue->tasks, curr);
	queue->parks = parks_tasks(k);
	return add_list(k, rq + s->rq.cfs_tasks.offset, &s->task.fair_node, &queue->tasks) ||
	       (!s->task.rt_group.count && add_realtime(k, rq, &queue->tasks)) ||
	       count_hidden(k, rq, &queue->hidden);
}

bool runqueue_read(struct kernel *k, const struct kernel_cpu *cpu, struct runqueue_mark *mark,
		   struct runqueue *queue)
{
	struct runqueue_mark after;

	queue->tasks.count = 0;
	return k->schema.loaded & BIT(SCHEMA_RUNQUEUE) && runqueue_mark(k, cpu, mark) &&
	       !read_queue(k, address_of(k, cpu), queue) && mark_again(k, cpu, &after) &&
	       after.sequence == mark->sequence && after.clock == mark->clock;
}
