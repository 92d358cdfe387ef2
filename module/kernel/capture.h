/* SPDX-License-Identifier: GPL-2.0 */
/* Copying a psi_group into a snapshot, without writing to it. */
#ifndef PSISCOPE_CAPTURE_H
#define PSISCOPE_CAPTURE_H

#include "compat.h"
#include "wait_budget.h"

/**
 * psiscope_snapshot_alloc() - make room for a group of this machine
 *
 * Return: a snapshot for kvfree(), zeroed but for its CPUs' number and ids; or
 * NULL.
 */
struct psiscope_snapshot *psiscope_snapshot_alloc(void);

/**
 * psiscope_capture() - copy a group coherently, or mark the copy; may sleep
 * @snap: from psiscope_snapshot_alloc()
 * @group: the group
 * @budget: the read's waits
 */
void psiscope_capture(struct psiscope_snapshot *snap, struct psi_group *group,
		      struct psiscope_wait_budget *budget);

/**
 * psiscope_capture_cpus() - the per-CPU half of a capture; may sleep
 * @snap: from psiscope_snapshot_alloc()
 * @pcpu: the group's CPUs
 * @seq: the sequence counters that guard them
 * @budget: the read's waits
 */
void psiscope_capture_cpus(struct psiscope_snapshot *snap,
			   struct psi_group_cpu __percpu *pcpu,
			   seqcount_t __percpu *seq,
			   struct psiscope_wait_budget *budget);

/**
 * psiscope_capture_group() - the other half; never sleeps, and takes no lock
 * @snap: the snapshot
 * @group: the group
 */
void psiscope_capture_group(struct psiscope_snapshot *snap,
			    const struct psi_group *group);

#endif
