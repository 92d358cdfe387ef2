// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "paging.h"

#define LEVELS_MAX	5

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
int paging_walk(struct memory *mem, const addrxlat_param_pgt_t *tables, u64 virt, u64 *phys,
		u64 *entry)
{
	addrxlat_meth_t method = { .kind = ADDRXLAT_PGT, .target_as = ADDRXLAT_MACHPHYSADDR };
	addrxlat_step_t step = { .meth = &method, .base.addr = virt };
	struct walk walk = { .mem = mem };
	addrxlat_status status = ADDRXLAT_ERR_NOMEM;
	addrxlat_cb_t *cb;

	method.param.pgt = *tables;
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
	if (entry)
		*entry = le64toh(walk.entries[(walk.count - 1) % LEVELS_MAX]);
	return 0;
}
