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
 * @find_exports: optional, for a kernel without CONFIG_KALLSYMS_ALL: add to the
 *	symbols those that lead to its types, its tasks and its CPUs
 * @find_psi: with @find_exports: add the rest, once @k has its types
 * @ram_end: give the physical address after the last of the RAM
 * @read_banks: lay out a bare file by the kernel's own map of its RAM. At first
 *	only the kernel's image can be read.
 * @guess_banks: failing that, fill empty @banks with one way in which a machine
 *	may lay out @size bytes of RAM, for each @round from 0 until it returns
 *	false. The image's address less its offset in the file is @shift.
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
	int (*find_exports)(struct kernel *k);
	int (*find_psi)(struct kernel *k);
	int (*ram_end)(struct kernel *k, u64 *end);
	int (*read_banks)(struct kernel *k);
	bool (*guess_banks)(struct banks *banks, u64 size, u64 shift, u64 round);
	bool (*image_to_phys)(const void *data, u64 address, u64 *phys);
	int (*walk)(struct memory *mem, const void *data, u64 address, u64 *phys);
	int (*attach)(struct kernel *k);
	bool (*booted_last)(struct kernel *k);
};

#endif
