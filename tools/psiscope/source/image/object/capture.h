/* SPDX-License-Identifier: GPL-2.0 */
/* A psi_group as a snapshot, taken without the kernel's locks. */
#ifndef PSISCOPE_IMAGE_CAPTURE_H
#define PSISCOPE_IMAGE_CAPTURE_H

#include "source/image/kernel/kernel.h"

/* Room for the snapshots of @k, for the caller to free. */
struct psiscope_snapshot *capture_alloc(const struct kernel *k);

/**
 * capture_group() - copy a group
 * @k: the kernel
 * @group: the address of a psi_group
 * @snap: from capture_alloc(). What did not hold still is marked in it.
 *
 * Return: 0, or the result of fail().
 */
int capture_group(struct kernel *k, u64 group, struct psiscope_snapshot *snap);

/**
 * capture_sequence() - read the counter that guards a CPU's side of a group
 * @k: the kernel
 * @pcpu: the group's per-CPU pointer
 * @cpu: the CPU
 * @sequence: set to the count, which is odd during an update
 *
 * Return: 0, or the result of fail().
 */
int capture_sequence(struct kernel *k, u64 pcpu, const struct kernel_cpu *cpu, u64 *sequence);

#endif
