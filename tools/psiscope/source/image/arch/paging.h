/* SPDX-License-Identifier: GPL-2.0 */
/* Page tables, as libaddrxlat walks them. */
#ifndef PSISCOPE_IMAGE_PAGING_H
#define PSISCOPE_IMAGE_PAGING_H

#include <libkdumpfile/addrxlat.h>

#include "source/image/format/memory.h"

/* Translate @virt by the @tables in @mem. Return 0, or the result of fail(). */
int paging_walk(struct memory *mem, const addrxlat_param_pgt_t *tables, u64 virt, u64 *phys);

#endif
