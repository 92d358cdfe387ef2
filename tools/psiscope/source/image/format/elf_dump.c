// SPDX-License-Identifier: GPL-2.0
/*
 * libkdumpfile wants a page size, which an arm64 dump states only in its
 * optional note. The segments need none.
 *
 * What a segment has in memory but not in the file is absent, never zero: that
 * is how makedumpfile leaves pages out.
 */
#include <stdlib.h>

#include "elf_core.h"
#include "elf_dump.h"
#include "file.h"

/* Physical addresses from @start up to @end, which lie in the file at @offset. */
struct extent {
	u64 start;
	u64 end;
	u64 offset;
};

struct elf_dump {
	struct memory mem;
	int fd;
	struct flattened *flat;
	struct elf_core core;
	/* By address; none overlaps another. */
	struct extent *extents;
	size_t nr_extents;
};

static int by_address(const void *left, const void *right)
{
	const Elf64_Phdr *a = left, *b = right;

	return (a->p_paddr > b->p_paddr) - (a->p_paddr < b->p_paddr);
}

/* A page is in as many segments as it has virtual addresses. */
static int elf_dump_load(struct memory *mem)
{
	struct elf_dump *dump = container_of(mem, struct elf_dump, mem);
	struct elf_core *core = &dump->core;
	u64 covered = 0;

	if (elf_core_check_length(core, mem->size))
		return -1;
	mem->note = elf_core_note(core, dump->fd, "VMCOREINFO", 0);

	qsort(core->segments, core->nr_segments, sizeof(*core->segments), by_address);
	for (size_t i = 0; i < core->nr_segments; i++) {
		const Elf64_Phdr *segment = &core->segments[i];
		u64 start = MAX(covered, segment->p_paddr);
		u64 end = segment->p_paddr + segment->p_filesz;

		if (segment->p_type != PT_LOAD || start >= end || end > MEMORY_END)
			continue;
		*APPEND(dump->extents, dump->nr_extents) = (struct extent){
			start, end, segment->p_offset + (start - segment->p_paddr)
		};
		covered = end;
	}
	return 0;
}

static bool ends_by(const void *extent, const void *address)
{
	return ((const struct extent *)extent)->end <= *(const u64 *)address;
}

/* The first that ends after @address, or NULL. */
static const struct extent *find(const struct elf_dump *dump, u64 address)
{
	size_t i = lower_bound(&address, dump->extents, dump->nr_extents, sizeof(struct extent),
			       ends_by);

	return i < dump->nr_extents ? &dump->extents[i] : NULL;
}

static int elf_dump_read(struct memory *mem, u64 address, void *to, size_t size)
{
	const struct elf_dump *dump = container_of(mem, struct elf_dump, mem);

	for (size_t done = 0, part; done < size; done += part, address += part) {
		const struct extent *extent = find(dump, address);

		if (!extent || extent->start > address)
			return fail_absent(address);
		part = MIN(size - done, extent->end - address);
		if (file_read(dump->fd, extent->offset + (address - extent->start),
			      (u8 *)to + done, part, "a segment"))
			return -1;
	}
	return 0;
}

static u64 elf_dump_next(struct memory *mem, u64 address)
{
	const struct extent *extent = find(container_of(mem, struct elf_dump, mem), address);

	return extent ? MAX(address, roundup(extent->start, MEMORY_PAGE)) : U64_MAX;
}

static void elf_dump_close(struct memory *mem)
{
	struct elf_dump *dump = container_of(mem, struct elf_dump, mem);

	if (dump->flat)
		flattened_close(dump->flat);
	free(dump->core.segments);
	free(dump->extents);
	free(mem->note);
	free(dump);
}

static const struct memory_ops elf_dump_ops = {
	.load		= elf_dump_load,
	.read		= elf_dump_read,
	.read_once	= elf_dump_read,
	.next		= elf_dump_next,
	.close		= elf_dump_close,
};

struct memory *elf_dump_open(int fd, u64 size, struct flattened *flat)
{
	struct elf_dump *dump = xzalloc(sizeof(*dump));

	dump->mem = (struct memory){ .ops = &elf_dump_ops, .size = size };
	dump->fd = fd;
	dump->flat = flat;
	if (elf_core_read(&dump->core, fd)) {
		elf_dump_close(&dump->mem);
		return NULL;
	}
	dump->mem.elf_machine = dump->core.machine;
	return &dump->mem;
}
