/* SPDX-License-Identifier: GPL-2.0 */
/* A psi_group as a snapshot, taken without the kernel's locks. */
#ifndef PSISCOPE_IMAGE_CAPTURE_H
#define PSISCOPE_IMAGE_CAPTURE_H

#include "source/image/kernel/kernel.h"

/* Room for the snapshots of @k, for the caller to free. */
struct psiscope_snapshot *capture_alloc(const struct kernel *k);

/* Copy the psi_group at @group, and mark what did not hold still. Return 0, or fail(). */
int capture_group(struct kernel *k, u64 group, struct psiscope_snapshot *snap);

/* The counter that guards a CPU's side of a group; odd during an update. Return 0, or fail(). */
int capture_sequence(struct kernel *k, u64 pcpu, const struct kernel_cpu *cpu, u64 *sequence);

#endif
