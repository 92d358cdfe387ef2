/* SPDX-License-Identifier: GPL-2.0 */
/* All that differs between architectures. The table of them is in arch/. */
#ifndef PSISCOPE_IMAGE_ARCH_H
#define PSISCOPE_IMAGE_ARCH_H

#include "source/image/format/memory.h"

struct kernel;

/**
 * struct arch - an architecture. Each int is 0, or the result of fail().
 * @name: for messages
 * @uts_machine: its name in a kdump header
 * @elf_machine: its number in an ELF header
 * @symbols: the names of SYM_ARCH and those after it, ending in NULL
 * @relocated_from: KASLR moves the symbols that are linked from here on
 * @recognise: if a VMCOREINFO is of this architecture, return what the others
 *	need as @data, which is later given to free(); else NULL
 * @next_banks: step to the next way in which a machine may have laid out @size
 *	bytes of RAM. Given zeroed @banks, to the first. False after the last.
 * @image_to_phys: translate an address of the kernel's image, which is
 *	contiguous, without reading memory. False for any other address.
 * @walk: translate any address, by the page tables
 * @attach: look up its own types and variables, once @k has symbols and CPUs
 * @booted_last: whether @k, and no later kernel, is the one in the memory
 */
struct arch {
	const char *name;
	const char *uts_machine;
	u16 elf_machine;
	const char *const *symbols;
	u64 relocated_from;
	void *(*recognise)(const char *vmcoreinfo);
	bool (*next_banks)(struct bank *banks, u64 size);
	bool (*image_to_phys)(const void *data, u64 address, u64 *phys);
	int (*walk)(struct memory *mem, const void *data, u64 address, u64 *phys);
	int (*attach)(struct kernel *k);
	bool (*booted_last)(struct kernel *k);
};

#endif
