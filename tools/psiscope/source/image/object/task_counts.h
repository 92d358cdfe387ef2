/* SPDX-License-Identifier: GPL-2.0 */
/* How many tasks hold each flag, by group and CPU, and whether that is still true. */
#ifndef PSISCOPE_IMAGE_TASK_COUNTS_H
#define PSISCOPE_IMAGE_TASK_COUNTS_H

#include "runqueue.h"

/**
 * struct task_counts - those of one CPU; start it zeroed
 * @groups: a tsearch() tree of the holders in each group
 * @mark: from before they were counted
 * @valid: whether they were counted at all
 * @listed: whether the task lists were read, as well as the run queue
 * @hidden: the most runnable tasks that were not found, or U32_MAX
 */
struct task_counts {
	void *groups;
	struct runqueue_mark mark;
	bool valid;
	bool listed;
	u32 hidden;
};

/* Count afresh for all of @k's CPUs, which @counts follows. That reads every task. */
void task_counts_sweep(struct kernel *k, struct task_counts *counts);

/* Count afresh for one, from its run queue alone. That is quick enough for a busy CPU. */
void task_counts_glance(struct kernel *k, const struct kernel_cpu *cpu, struct task_counts *counts);

/**
 * task_counts_get() - look up one counter
 * @counts: those of its CPU
 * @group: the address of its psi_group
 * @count: with its counter set. Given its holders, and hidden.
 *
 * Return: whether @counts covers that counter.
 */
bool task_counts_get(const struct task_counts *counts, u64 group, struct psiscope_recounted *count);

void task_counts_clear(struct task_counts *counts);

#endif
