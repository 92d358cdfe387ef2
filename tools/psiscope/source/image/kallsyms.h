/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own table of symbols. */
#ifndef PSISCOPE_IMAGE_KALLSYMS_H
#define PSISCOPE_IMAGE_KALLSYMS_H

#include "paging.h"
#include "symbols.h"

/* Fill @symbols, which is zeroed. Return 0, or the result of fail(). */
int kallsyms_read(struct paging *paging, struct symbols *symbols);

#endif
