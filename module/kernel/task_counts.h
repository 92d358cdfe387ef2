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

/*
 * Count every task afresh; may sleep. The scheduler does not stop for this, so a
 * count is only as good as the caller's proof that nothing changed meanwhile.
 * Returns 0 or -ENOMEM.
 */
int psiscope_task_counts_take(struct psiscope_task_counts *counts);

/* The tasks of @group and its descendants that hold a flag on @cpu. */
u32 psiscope_task_counts_of(struct psiscope_task_counts *counts,
			    const struct psi_group *group, u32 cpu,
			    enum psiscope_count count);

/*
 * The same as of now, among the few tasks that have lately been found there. That is
 * quick enough to fit between two updates of a busy CPU, but misses any newcomer. If
 * the latest count found more than a few, this is just that count.
 */
u32 psiscope_task_counts_again(struct psiscope_task_counts *counts,
			       const struct psi_group *group, u32 cpu,
			       enum psiscope_count count);

void psiscope_task_counts_free(struct psiscope_task_counts *counts);

#endif
