/* SPDX-License-Identifier: GPL-2.0 */
/* What tasks[] should hold, according to the tasks' own flags. */
#ifndef PSISCOPE_TALLY_H
#define PSISCOPE_TALLY_H

#include <linux/hashtable.h>

#include "compat.h"

/**
 * struct psiscope_tally - start it zeroed
 * @table: an entry for each group and CPU that has a task with a flag
 */
struct psiscope_tally {
	DECLARE_HASHTABLE(table, 10);
};

/**
 * psiscope_tally_take() - count every task afresh; may sleep
 * @tally: the tally
 *
 * The scheduler does not stop for this, so a count is only as good as the
 * caller's proof that nothing changed meanwhile.
 *
 * Return: 0 or -ENOMEM.
 */
int psiscope_tally_take(struct psiscope_tally *tally);

/**
 * psiscope_tally_of() - look up one count
 * @tally: the tally
 * @group: the group, whose descendants' tasks are included
 * @cpu: the CPU
 * @count: the flag
 *
 * Return: how many tasks hold the flag there.
 */
u32 psiscope_tally_of(struct psiscope_tally *tally,
		      const struct psi_group *group, u32 cpu,
		      enum psiscope_count count);

/**
 * psiscope_tally_free() - empty a tally
 * @tally: the tally
 */
void psiscope_tally_free(struct psiscope_tally *tally);

#endif
