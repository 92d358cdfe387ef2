// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>

#include "vm.h"

#define LEVELS_MAX	5
/* Ten times the BTF of a distribution's kernel. */
#define TABLE_MAX	(64 * MIB)
#define HUGE_PAGE	(2 * MIB)

/* One walk. The library keeps pointers to the entries that it has read. */
struct walk {
	struct memory *mem;
	u64 entries[LEVELS_MAX];
	int count;
	bool unreadable;
};

static unsigned long physical_only(const addrxlat_cb_t *cb)
{
	return ADDRXLAT_CAPS(ADDRXLAT_MACHPHYSADDR);
}

static void put_entry(const addrxlat_buffer_t *buf)
{
}

static addrxlat_status get_entry(const addrxlat_cb_t *cb, addrxlat_buffer_t *buf)
{
	struct walk *walk = cb->priv;
	u64 *entry = &walk->entries[walk->count++ % LEVELS_MAX];

	if (memory_read(walk->mem, buf->addr.addr, entry, sizeof(*entry))) {
		walk->unreadable = true;
		return ADDRXLAT_ERR_NODATA;
	}
	buf->ptr = entry;
	buf->size = sizeof(*entry);
	buf->byte_order = ADDRXLAT_LITTLE_ENDIAN;
	buf->put_page = put_entry;
	return ADDRXLAT_OK;
}

/* A context of its own for each walk, since a context caches what it reads. */
static int walk_tables(struct vm *vm, u64 virt, u64 *phys)
{
	addrxlat_meth_t method = { .kind = ADDRXLAT_PGT, .target_as = ADDRXLAT_MACHPHYSADDR };
	addrxlat_step_t step = { .meth = &method, .base.addr = virt };
	struct walk walk = { .mem = vm->mem };
	addrxlat_status status = ADDRXLAT_ERR_NOMEM;
	addrxlat_cb_t *cb;

	vm->arch->page_tables(vm->data, &method.param.pgt);
	step.ctx = addrxlat_ctx_new();
	if (!step.ctx)
		return fail("out of memory");
	cb = addrxlat_ctx_add_cb(step.ctx);
	if (cb) {
		cb->priv = &walk;
		cb->get_page = get_entry;
		cb->read_caps = physical_only;
		status = addrxlat_walk(&step);
		addrxlat_ctx_del_cb(step.ctx, cb);
	}
	addrxlat_ctx_decref(step.ctx);

	*phys = step.base.addr;
	if (walk.unreadable)
		return -1;
	if (status)
		return fail("a pointer leads to no memory (%s)", addrxlat_strerror(status));
	return 0;
}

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
		if (walk_tables(vm, page, phys))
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
