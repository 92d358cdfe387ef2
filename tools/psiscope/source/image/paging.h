/* SPDX-License-Identifier: GPL-2.0 */
/* An x86-64 kernel's virtual addresses. */
#ifndef PSISCOPE_IMAGE_PAGING_H
#define PSISCOPE_IMAGE_PAGING_H

#include "vmcoreinfo.h"

/* Where x86-64 maps the kernel's image, with or without KASLR. */
#define KERNEL_MAP	0xffffffff80000000ULL
#define PAGING_CACHED	256

/**
 * struct paging - an address space
 * @mem: the memory behind it
 * @info: says where its tables are
 * @cache: recent translations of pages; 0 is no kernel address
 */
struct paging {
	struct memory *mem;
	struct vmcoreinfo info;
	struct {
		u64 virt, phys;
	} cache[PAGING_CACHED];
};

/* Copy from a kernel address. Return 0, or the result of fail(). */
int paging_read(struct paging *paging, u64 address, void *to, size_t size);

/**
 * paging_load() - copy a large table out of the kernel's image
 * @paging: the address space
 * @start: the table's first address
 * @end: the address after its last
 *
 * Return: the copy, for the caller to free, or NULL after fail().
 */
void *paging_load(struct paging *paging, u64 start, u64 end);

/* Forget the translations, some of which a running guest may have changed. */
void paging_flush(struct paging *paging);

#endif
