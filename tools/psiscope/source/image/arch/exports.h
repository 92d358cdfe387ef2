/* SPDX-License-Identifier: GPL-2.0 */
/* What the read-only data of a kernel without CONFIG_KALLSYMS_ALL still names. */
#ifndef PSISCOPE_IMAGE_EXPORTS_H
#define PSISCOPE_IMAGE_EXPORTS_H

#include "source/image/kernel/kernel.h"

/**
 * exports_read() - add the exported variables, and the bounds of the BTF, to the symbols
 * @k: a kernel whose image is readable
 * @end: an address soon after its read-only data
 *
 * Return: 0, whatever was found, or the result of fail() if that cannot be read.
 */
int exports_read(struct kernel *k, u64 end);

#endif
