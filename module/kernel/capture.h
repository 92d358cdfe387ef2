/* SPDX-License-Identifier: GPL-2.0 */
/* Copying a psi_group into a snapshot, without writing to it. */
#ifndef PSISCOPE_CAPTURE_H
#define PSISCOPE_CAPTURE_H

#include "compat.h"
#include "wait_budget.h"

/* Returns a snapshot for kvfree(), zeroed but for its CPUs' number and ids; or NULL. */
struct psiscope_snapshot *psiscope_snapshot_alloc(void);

/*
 * Copy a group coherently into a snapshot from the function above, or else mark
 * what is wrong with the copy. May sleep, but holds none of the kernel's locks then.
 */
void psiscope_capture(struct psiscope_snapshot *snap, struct psi_group *group,
		      struct psiscope_wait_budget *budget);

/* Copy only what is not per CPU. Never sleeps, and takes no lock. */
void psiscope_capture_group(struct psiscope_snapshot *snap,
			    const struct psi_group *group);

#endif
