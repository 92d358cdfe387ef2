/* SPDX-License-Identifier: GPL-2.0 */
/* What tasks[] should hold, according to the tasks' own flags. */
#ifndef PSISCOPE_TASK_COUNTS_H
#define PSISCOPE_TASK_COUNTS_H

#include <linux/hashtable.h>

#include "compat.h"

/**
 * struct psiscope_task_counts - start it zeroed
 * @table: an entry for each group and CPU that has a task with a flag
 */
struct psiscope_task_counts {
	DECLARE_HASHTABLE(table, 10);
};

/**
 * psiscope_task_counts_take() - count every task afresh; may sleep
 * @counts: the tally
 *
 * The scheduler does not stop for this, so a count is only as good as the
 * caller's proof that nothing changed meanwhile.
 *
 * Return: 0 or -ENOMEM.
 */
int psiscope_task_counts_take(struct psiscope_task_counts *counts);

/**
 * psiscope_task_counts_of() - look up one count
 * @counts: the tally
 * @group: the group, whose descendants' tasks are included
 * @cpu: the CPU
 * @count: the flag
 *
 * Return: how many tasks hold the flag there.
 */
u32 psiscope_task_counts_of(struct psiscope_task_counts *counts,
			    const struct psi_group *group, u32 cpu,
			    enum psiscope_count count);

/**
 * psiscope_task_counts_free() - empty a tally
 * @counts: the tally
 */
void psiscope_task_counts_free(struct psiscope_task_counts *counts);

#endif
