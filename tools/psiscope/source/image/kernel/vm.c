// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>

#include "vm.h"

/* Ten times the BTF of a distribution's kernel. */
#define TABLE_MAX	(64 * MIB)
#define HUGE_PAGE	(2 * MIB)

static int translate(struct vm *vm, u64 address, u64 *phys)
{
	u64 page = address & ~(MEMORY_PAGE - 1);
	size_t slot = address / MEMORY_PAGE % VM_CACHED;

	/* This needs no table, and so works before all banks of RAM are in place. */
	if (vm->arch->image_to_phys(vm->data, address, phys))
		return 0;
	if ((s64)address >= 0)
		return fail("a pointer is not a kernel address");
	if (vm->cache[slot].virt != page) {
		if (vm->arch->walk(vm->mem, vm->data, page, phys))
			return -1;
		vm->cache[slot].virt = page;
		vm->cache[slot].phys = *phys;
	}
	*phys = vm->cache[slot].phys + (address - page);
	return 0;
}

int vm_read(struct vm *vm, u64 address, void *to, size_t size)
{
	u8 *next = to;

	if (vm->mem->virtual)
		return memory_read(vm->mem, address, to, size);
	do {
		size_t part = MIN(size, MEMORY_PAGE - address % MEMORY_PAGE);
		u64 phys;

		if (translate(vm, address, &phys) || memory_read(vm->mem, phys, next, part))
			return -1;
		address += part;
		next += part;
		size -= part;
	} while (size);
	return 0;
}

void *vm_load(struct vm *vm, u64 start, u64 end)
{
	void *table;
	u64 phys;

	if (end - start > TABLE_MAX || !vm->arch->image_to_phys(vm->data, end, &phys) ||
	    !vm->arch->image_to_phys(vm->data, start, &phys)) {
		set_failure("a table's bounds are impossible");
		return NULL;
	}
	/* In small pages, faulting it in would take longer than reading it. */
	table = aligned_alloc(HUGE_PAGE, roundup(end - start + 1, HUGE_PAGE));
	if (!table) {
		set_failure("out of memory");
		return NULL;
	}
	madvise(table, roundup(end - start, HUGE_PAGE), MADV_HUGEPAGE);
	if (memory_read_once(vm->mem, vm->mem->virtual ? start : phys, table, end - start)) {
		free(table);
		return NULL;
	}
	return table;
}

void vm_flush(struct vm *vm)
{
	memset(vm->cache, 0, sizeof(vm->cache));
}
