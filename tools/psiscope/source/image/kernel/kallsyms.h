/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own table of symbols. */
#ifndef PSISCOPE_IMAGE_KALLSYMS_H
#define PSISCOPE_IMAGE_KALLSYMS_H

#include "symbols.h"
#include "vm.h"
#include "vmcoreinfo.h"

/* Set the addresses of @symbols. Return 0, or the result of fail(). */
int kallsyms_read(struct vm *vm, const struct vmcoreinfo *info, struct symbols *symbols);

#endif
