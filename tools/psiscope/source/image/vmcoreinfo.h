/* SPDX-License-Identifier: GPL-2.0 */
/* The text in which a kernel says where it is. */
#ifndef PSISCOPE_IMAGE_VMCOREINFO_H
#define PSISCOPE_IMAGE_VMCOREINFO_H

#include "memory.h"
#include "source/source.h"

#define BUILD_ID_LEN	20

/**
 * struct vmcoreinfo - what is needed of one; 0 or "" where a line is missing
 * @release: OSRELEASE
 * @build_id: BUILD-ID, in hexadecimal
 * @uts_name: the address of init_uts_ns.name, which holds @release too
 * @stext: the address of _stext
 * @top_table: the address of the top page table
 * @phys_base: how far the kernel lies from its linked physical address
 * @kaslr: how far it lies from its linked virtual address
 * @image_size: the size of the range of addresses that holds it
 * @five_levels: whether paging has five levels
 * @sme_mask: the bit that marks an encrypted page
 * @from_note: whether a dump names it as its own, rather than just holding it
 * @kallsyms: the addresses of the kallsyms_* tables
 */
struct vmcoreinfo {
	char release[SOURCE_RELEASE_LEN];
	char build_id[2 * BUILD_ID_LEN + 1];
	u64 uts_name;
	u64 stext;
	u64 top_table;
	u64 phys_base;
	u64 kaslr;
	u64 image_size;
	u64 five_levels;
	u64 sme_mask;
	bool from_note;
	struct {
		u64 names, num_syms, token_table, token_index;
		u64 offsets, relative_base;
	} kallsyms;
};

/* Return true to accept a candidate, and so end the search. */
typedef bool vmcoreinfo_fn(const struct vmcoreinfo *info, void *arg);

/**
 * vmcoreinfo_search() - offer a dump's note, then each copy in memory
 * @mem: the memory
 * @fn: the judge. If it refuses, it must leave @mem as it was.
 * @arg: passed to @fn
 *
 * Return: 0 once a candidate is accepted, or the result of fail().
 */
int vmcoreinfo_search(struct memory *mem, vmcoreinfo_fn *fn, void *arg);

#endif
