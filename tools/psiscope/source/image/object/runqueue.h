/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU's run queue, which also holds the tasks that have exited and still run. */
#ifndef PSISCOPE_IMAGE_RUNQUEUE_H
#define PSISCOPE_IMAGE_RUNQUEUE_H

#include "source/image/kernel/kernel.h"

/**
 * struct runqueue - what one reading found; start it zeroed
 * @tasks: the tasks found, some twice. The caller frees its array.
 * @hidden: the most runnable tasks that the CPU may have besides, or U32_MAX
 * @parks: it may have any number more, none of which has left the task lists
 */
struct runqueue {
	struct objects tasks;
	u32 hidden;
	bool parks;
};

/**
 * struct runqueue_mark - a moment at which a run queue was unlocked
 * @sequence: the system group's, which steps with every change of a task count
 * @clock: the queue's, which steps whenever a task is queued, dequeued or moved
 */
struct runqueue_mark {
	u64 sequence;
	u64 clock;
};

/* These need SCHEMA_TASKS. Return false if the queue is busy or unreadable. */
bool runqueue_mark(struct kernel *k, const struct kernel_cpu *cpu, struct runqueue_mark *mark);

/* Whether no task count of @cpu has changed since @mark, nor has begun to. */
bool runqueue_counts_held(struct kernel *k, const struct kernel_cpu *cpu,
			  const struct runqueue_mark *mark);

/**
 * runqueue_read() - find a CPU's runnable tasks
 * @k: the kernel
 * @cpu: the CPU
 * @mark: set to a moment since which the queue has not changed
 * @queue: replaced
 *
 * Return: false if the queue changed meanwhile, or cannot be read, as it cannot
 * unless SCHEMA_RUNQUEUE is loaded.
 */
bool runqueue_read(struct kernel *k, const struct kernel_cpu *cpu, struct runqueue_mark *mark,
		   struct runqueue *queue);

#endif
