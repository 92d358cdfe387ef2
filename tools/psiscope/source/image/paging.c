// SPDX-License-Identifier: GPL-2.0
#include <libkdumpfile/addrxlat.h>
#include <stdlib.h>

#include "paging.h"

#define PAGE_BITS	12
#define TABLE_BITS	9
#define LEVELS_MAX	5
/* Ten times the BTF of a distribution's kernel. */
#define TABLE_MAX	(64 * MIB)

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

static bool in_image(const struct vmcoreinfo *info, u64 address)
{
	return address >= KERNEL_MAP && address - KERNEL_MAP < info->image_size;
}

static u64 image_to_phys(const struct vmcoreinfo *info, u64 address)
{
	return address - KERNEL_MAP + info->phys_base;
}

/* A context of its own for each walk, since a context caches what it reads. */
static int walk_tables(struct paging *paging, u64 virt, u64 *phys)
{
	const struct vmcoreinfo *info = &paging->info;
	const addrxlat_meth_t method = {
		.kind = ADDRXLAT_PGT,
		.target_as = ADDRXLAT_MACHPHYSADDR,
		.param.pgt = {
			.root.addr = image_to_phys(info, info->top_table),
			.root.as = ADDRXLAT_MACHPHYSADDR,
			.pte_mask = info->sme_mask,
			.pf.pte_format = ADDRXLAT_PTE_X86_64,
			.pf.nfields = 1 + LEVELS_MAX - !info->five_levels,
			.pf.fieldsz = { PAGE_BITS, TABLE_BITS, TABLE_BITS,
					TABLE_BITS, TABLE_BITS, TABLE_BITS },
		},
	};
	addrxlat_step_t step = { .meth = &method, .base.addr = virt };
	struct walk walk = { .mem = paging->mem };
	addrxlat_status status = ADDRXLAT_ERR_NOMEM;
	addrxlat_cb_t *cb;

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

static int translate(struct paging *paging, u64 address, u64 *phys)
{
	u64 page = address & ~(MEMORY_PAGE - 1);
	size_t slot = address / MEMORY_PAGE % PAGING_CACHED;

	/* This needs no table, and so works before the PCI hole is known. */
	if (in_image(&paging->info, address)) {
		*phys = image_to_phys(&paging->info, address);
		return 0;
	}
	if ((s64)address >= 0)
		return fail("a pointer is not a kernel address");
	if (paging->cache[slot].virt != page) {
		if (walk_tables(paging, page, phys))
			return -1;
		paging->cache[slot].virt = page;
		paging->cache[slot].phys = *phys;
	}
	*phys = paging->cache[slot].phys + (address - page);
	return 0;
}

int paging_read(struct paging *paging, u64 address, void *to, size_t size)
{
	u8 *next = to;

	do {
		size_t part = MIN(size, MEMORY_PAGE - address % MEMORY_PAGE);
		u64 phys;

		if (translate(paging, address, &phys) ||
		    memory_read(paging->mem, phys, next, part))
			return -1;
		address += part;
		next += part;
		size -= part;
	} while (size);
	return 0;
}

void *paging_load(struct paging *paging, u64 start, u64 end)
{
	const struct vmcoreinfo *info = &paging->info;
	void *table;

	if (!in_image(info, start) || !in_image(info, end) || end - start > TABLE_MAX) {
		set_failure("a table's bounds are impossible");
		return NULL;
	}
	table = xzalloc(end - start);
	if (memory_read_once(paging->mem, image_to_phys(info, start), table, end - start)) {
		free(table);
		return NULL;
	}
	return table;
}

void paging_flush(struct paging *paging)
{
	memset(paging->cache, 0, sizeof(paging->cache));
}
