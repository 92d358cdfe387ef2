/* SPDX-License-Identifier: GPL-2.0 */
/* A kernel's virtual memory: the one way in which its objects are read. */
#ifndef PSISCOPE_IMAGE_VM_H
#define PSISCOPE_IMAGE_VM_H

#include "arch.h"

#define VM_CACHED	256

/**
 * struct vm - an address space
 * @mem: the memory behind it, which says whether it is frozen or moving
 * @arch: its architecture
 * @data: what @arch knows of this kernel
 * @cache: recent translations of pages, never their contents
 */
struct vm {
	struct memory *mem;
	const struct arch *arch;
	void *data;
	struct {
		u64 virt, phys;
	} cache[VM_CACHED];
};

/* Return 0, or the result of fail(). */
int vm_read(struct vm *vm, u64 address, void *to, size_t size);

/* Copy a large table out of the kernel's image, for the caller to free. NULL after fail(). */
void *vm_load(struct vm *vm, u64 start, u64 end);

/* Forget the translations, some of which a running kernel may have changed. */
void vm_flush(struct vm *vm);

#endif
