/* SPDX-License-Identifier: GPL-2.0 */
/* The types and symbols that the running kernel publishes in /sys and /proc. */
#ifndef PSISCOPE_IMAGE_PUBLISHED_H
#define PSISCOPE_IMAGE_PUBLISHED_H

#include "kernel.h"
#include "vmlinux.h"

/* Give @k its BTF, or that of @vmlinux if it has any. Return 0, or the result of fail(). */
int published_types(struct kernel *k, const struct vmlinux *vmlinux);

/* Give @k its symbols, and any more that @vmlinux has. Return 0, or the result of fail(). */
int published_symbols(struct kernel *k, const struct vmlinux *vmlinux);

#endif
