/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own aggregator, run on a group that the scheduler never sees. */
#ifndef PSISCOPE_SCRATCH_GROUP_H
#define PSISCOPE_SCRATCH_GROUP_H

#include "compat.h"

/**
 * psiscope_scratch_alloc() - make an idle group whose averages are never due
 *
 * It has no parent, by which the watcher tells it from a live group.
 *
 * Return: the group, or an ERR_PTR: -EOPNOTSUPP if PSI is off, and -EBUSY if a
 * sequence counter stays odd, since the aggregator would spin on it.
 */
struct psi_group *psiscope_scratch_alloc(void);

void psiscope_scratch_free(struct psi_group *group);

/**
 * psiscope_scratch_show() - aggregate a group as a read of its file would
 * @group: a scratch group
 * @res: which file
 * @buf: where the file's text goes, terminated
 * @size: the size of @buf, not 0
 *
 * Return: the length of the text, or a negative errno.
 */
int psiscope_scratch_show(struct psi_group *group, enum psi_res res, char *buf,
			  size_t size);

/* Find out by experiment. */
enum psiscope_answer psiscope_kernel_clamps(void);

#endif
