// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "task_counts.h"
#include "tasks.h"

/* Only a circle of parents, or damage, leads to more. */
#define GROUPS_MAX	(1U << 20)
#define QUEUE_TRIES	3

struct group_counts {
	u64 group;
	u32 holders[PSISCOPE_NR_COUNTS];
};

static int by_group(const void *left, const void *right)
{
	const struct group_counts *a = left, *b = right;

	return (a->group > b->group) - (a->group < b->group);
}

static int by_address(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

void task_counts_clear(struct task_counts *counts)
{
	tdestroy(counts->groups, free);
	*counts = (struct task_counts){};
}

static int add_holder(struct kernel *k, struct task_counts *counts, const struct holder *holder,
		      u32 *nr_groups)
{
	struct group_counts key = { .group = holder->group };

	for (u32 depth = 0; key.group; depth++) {
		struct group_counts **slot = tsearch(&key, &counts->groups, by_group);

		if (!slot)
			return -1;
		if (*slot == &key) {
			*slot = memcpy(xzalloc(sizeof(key)), &key, sizeof(key));
			++*nr_groups;
		}
		for (int count = 0; count < PSISCOPE_NR_COUNTS; count++)
			(*slot)->holders[count] += !!(holder->task.flags & BIT(count));
		if (depth >= *nr_groups || *nr_groups > GROUPS_MAX ||
		    kernel_get(k, key.group, &k->schema.group.parent, &key.group))
			return -1;
	}
	return 0;
}

/* Add the tasks of @queue to @holders, and count each of those on @cpu once. */
static int count(struct kernel *k, const struct kernel_cpu *cpu, const struct runqueue *queue,
		 struct holders *holders, struct task_counts *counts)
{
	u32 nr_groups = 0;

	for (size_t i = 0; i < queue->tasks.count; i++) {
		if (tasks_add(k, queue->tasks.address[i], holders))
			return -1;
	}
	if (holders->count)
		qsort(holders->holder, holders->count, sizeof(*holders->holder), by_address);
	for (size_t i = 0; i < holders->count; i++) {
		const struct holder *holder = &holders->holder[i];

		if (holder->task.cpu == cpu->id && (!i || holder[-1].address != holder->address) &&
		    add_holder(k, counts, holder, &nr_groups))
			return -1;
	}
	return holders->blurred;
}

void task_counts_glance(struct kernel *k, const struct kernel_cpu *cpu, struct task_counts *counts)
{
	struct runqueue queue = {};
	struct holders holders = {};

	task_counts_clear(counts);
	counts->valid = runqueue_read(k, cpu, &counts->mark, &queue) &&
			!count(k, cpu, &queue, &holders, counts);
	counts->hidden = queue.parks ? U32_MAX : queue.hidden;
	free(queue.tasks.address);
	free(holders.holder);
}

/* A fork may reuse a task that the walk stands on, and so carry it past others. */
static bool read_lists(struct kernel *k, struct holders *listed)
{
	u64 total_forks = kernel_symbol(k, SYM_TOTAL_FORKS), before, after;

	if (!kernel_moving(k))
		return !tasks_read(k, listed);
	return !kernel_integer(k, total_forks, sizeof(u64), &before) && !tasks_read(k, listed) &&
	       !kernel_integer(k, total_forks, sizeof(u64), &after) &&
	       before == after && !listed->blurred;
}

/* If the queue is read later than the lists, @counts->mark covers both. */
static void add_queue(struct kernel *k, const struct kernel_cpu *cpu, const struct holders *listed,
		      struct task_counts *counts)
{
	struct runqueue queue = {};
	struct holders own = {};
	struct runqueue_mark mark;
	bool found = false;

	for (int tries = 0; !found && tries < QUEUE_TRIES; tries++)
		found = runqueue_read(k, cpu, &mark, &queue);
	if (!found)
		queue.tasks.count = 0;

	for (size_t i = 0; i < listed->count; i++) {
		if (listed->holder[i].task.cpu != cpu->id)
			continue;
		own.holder = xgrow(own.holder, own.count, sizeof(*own.holder));
		own.holder[own.count++] = listed->holder[i];
	}
	counts->valid = !count(k, cpu, &queue, &own, counts);
	counts->hidden = found ? queue.hidden : U32_MAX;
	free(queue.tasks.address);
	free(own.holder);
}

void task_counts_sweep(struct kernel *k, struct task_counts *counts)
{
	struct holders listed = {};
	bool whole;

	for (u32 i = 0; i < k->nr_cpus; i++) {
		task_counts_clear(&counts[i]);
		counts[i].listed = runqueue_mark(k, &k->cpus[i], &counts[i].mark);
	}
	whole = read_lists(k, &listed);
	for (u32 i = 0; whole && i < k->nr_cpus; i++) {
		if (counts[i].listed)
			add_queue(k, &k->cpus[i], &listed, &counts[i]);
	}
	free(listed.holder);
}

bool task_counts_get(const struct task_counts *counts, u64 group, struct psiscope_recounted *count)
{
	const struct group_counts key = { .group = group };
	struct group_counts **found = tfind(&key, &counts->groups, by_group);
	bool runnable = count->counter == PSISCOPE_RUNNING ||
			count->counter == PSISCOPE_MEMSTALL_RUNNING;

	count->holders = found ? (*found)->holders[count->counter] : 0;
	/* A task that has left the lists holds no flag but running. */
	count->hidden = !counts->listed || count->counter == PSISCOPE_RUNNING ? counts->hidden : 0;
	return counts->valid && (counts->listed || runnable);
}
