/* SPDX-License-Identifier: GPL-2.0 */
/* Page tables, as libaddrxlat walks them. */
#ifndef PSISCOPE_IMAGE_PAGING_H
#define PSISCOPE_IMAGE_PAGING_H

#include <libkdumpfile/addrxlat.h>

#include "source/image/format/memory.h"

/**
 * paging_walk() - translate a virtual address
 * @mem: the memory
 * @tables: where in it the page tables are, and their form
 * @virt: the address
 * @phys: set to the physical one
 * @entry: NULL, or set to the entry that maps it
 *
 * Return: 0, or the result of fail().
 */
int paging_walk(struct memory *mem, const addrxlat_param_pgt_t *tables, u64 virt, u64 *phys,
		u64 *entry);

#endif
