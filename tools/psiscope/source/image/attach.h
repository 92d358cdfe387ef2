/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the kernel that an image was running, among the remains of others. */
#ifndef PSISCOPE_IMAGE_ATTACH_H
#define PSISCOPE_IMAGE_ATTACH_H

#include "kernel/kernel.h"
#include "kernel/vmlinux.h"

/**
 * attach_kernel() - find the kernel, and make sure that it accounts pressure
 * @k: zeroed; filled in, and to be given to setup_undo() in any case
 * @mem: the image
 * @vmlinux: what takes the place of the image's own symbols or BTF
 *
 * Return: 0, or the result of fail().
 */
int attach_kernel(struct kernel *k, struct memory *mem, const struct vmlinux *vmlinux);

/* Return 0 if the guest still runs @k, or the result of fail(). */
int attach_verify(struct kernel *k);

#endif
