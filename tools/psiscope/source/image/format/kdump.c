// SPDX-License-Identifier: GPL-2.0
/*
 * The file states no length. It is a header, a second one, two bitmaps, a
 * descriptor for each page in the second bitmap, and then the pages in order.
 */
#include <stdlib.h>

#include "file.h"
#include "inflate.h"
#include "kdump.h"

/* In the status: makedumpfile ran out of space. */
#define INCOMPLETE	8
/* In a descriptor. */
#define COMPRESSED_ZLIB	1
#define BATCH		1024
/* After the signature, the version and four other fields of a utsname. */
#define MACHINE_AT	(12 + 4 * KDUMP_NAME_LEN)

/* As a 64-bit machine writes them. */
struct header {
	u8 identity[424];
	u32 status;
	u32 block_size;
	u32 second_header_blocks;
	u32 bitmap_blocks;
	u32 nr_frames;
};

struct second_header {
	u64 phys_base;
	u32 dump_level;
	u32 split;
};

struct descriptor {
	u64 offset;
	u32 size;
	u32 compression;
	u64 page_flags;
};

static int fill(const struct kdump *kdump, u64 offset, u64 size)
{
	return kdump->flat ? flattened_fill(kdump->flat, offset, size) : 0;
}

static int get(const struct kdump *kdump, u64 offset, void *to, size_t size, const char *what)
{
	return fill(kdump, offset, size) ?: file_read(kdump->fd, offset, to, size, what);
}

int kdump_identify(struct kdump *kdump)
{
	return get(kdump, MACHINE_AT, kdump->machine, KDUMP_NAME_LEN - 1, "its headers");
}

static int read_bitmap(struct kdump *kdump, u64 offset)
{
	kdump->bitmap = xzalloc(kdump->nr_words * sizeof(u64));
	kdump->filled = xzalloc(kdump->nr_words * sizeof(u64));
	kdump->before = xzalloc((kdump->nr_words + 1) * sizeof(u64));
	if (get(kdump, offset, kdump->bitmap, kdump->nr_words * sizeof(u64), "its bitmaps"))
		return -1;
	for (u64 i = 0; i < kdump->nr_words; i++)
		kdump->before[i + 1] = kdump->before[i] + __builtin_popcountll(kdump->bitmap[i]);
	return 0;
}

/* Pages of zeros may all share the first page stored, so look past those. */
static int find_end(const struct kdump *kdump, u64 *end)
{
	u64 pages = kdump->before[kdump->nr_words];
	u64 first = kdump->table + pages * sizeof(struct descriptor);
	struct descriptor batch[BATCH];
	bool shared = true;

	*end = first;
	while (pages && shared) {
		size_t count = MIN(pages, BATCH);

		pages -= count;
		if (get(kdump, kdump->table + pages * sizeof(*batch), batch, count * sizeof(*batch),
			"its table of pages"))
			return -1;
		for (size_t i = 0; i < count; i++) {
			*end = MAX(*end, batch[i].offset + batch[i].size);
			shared &= batch[i].offset == first;
		}
	}
	return 0;
}

int kdump_load(struct kdump *kdump, u64 size)
{
	struct second_header second;
	struct header header;
	u64 half, end;

	if (get(kdump, 0, &header, sizeof(header), "its headers"))
		return -1;
	if (header.block_size < MEMORY_PAGE || header.block_size > MIB ||
	    !powerof2(header.block_size))
		return fail("the dump is corrupt: its pages have %u bytes", header.block_size);
	if (header.status & INCOMPLETE)
		return fail_cut("makedumpfile has marked it incomplete");
	if (get(kdump, header.block_size, &second, sizeof(second), "its headers"))
		return -1;
	if (second.split)
		return fail("it is one part of a split dump; join them with %s",
			    "makedumpfile --reassemble");

	half = (u64)header.bitmap_blocks * header.block_size / 2;
	kdump->page_size = header.block_size;
	kdump->table = (1ULL + header.second_header_blocks) * header.block_size + 2 * half;
	kdump->nr_words = MIN(half / sizeof(u64), howmany((u64)header.nr_frames, 64));
	if (kdump->table > size)
		return fail_cut("it ends before the end of its bitmaps");
	if (read_bitmap(kdump, kdump->table - half) || find_end(kdump, &end))
		return -1;
	if (end > size)
		return fail_cut("it has %llu of its %llu bytes", size, end);
	return fill(kdump, 0, kdump->table) ?: fill(kdump, end, size - end);
}

static int get_descriptor(const struct kdump *kdump, u64 word, u64 bit, struct descriptor *found)
{
	u64 index = kdump->before[word] + __builtin_popcountll(kdump->bitmap[word] & (bit - 1));

	return get(kdump, kdump->table + index * sizeof(*found), found, sizeof(*found),
		   "its table of pages");
}

static int fill_page(const struct kdump *kdump, u64 word, u64 bit)
{
	struct descriptor found;

	if (get_descriptor(kdump, word, bit, &found) || fill(kdump, found.offset, found.size))
		return -1;
	kdump->filled[word] |= bit;
	return 0;
}

int kdump_fill(const struct kdump *kdump, u64 address, size_t size)
{
	for (u64 page = address / kdump->page_size;
	     page * kdump->page_size < address + size && page / 64 < kdump->nr_words; page++) {
		u64 word = page / 64, bit = 1ULL << page % 64;

		if (kdump->bitmap[word] & ~kdump->filled[word] & bit && fill_page(kdump, word, bit))
			return -1;
	}
	return 0;
}

bool kdump_inflate(const struct kdump *kdump, u64 address, void *to)
{
	u64 page = address / MEMORY_PAGE, word = page / 64, bit = 1ULL << page % 64;
	struct descriptor found;
	u8 packed[MEMORY_PAGE];

	return kdump->page_size == MEMORY_PAGE && word < kdump->nr_words &&
	       kdump->bitmap[word] & bit && !get_descriptor(kdump, word, bit, &found) &&
	       found.compression == COMPRESSED_ZLIB && found.size <= sizeof(packed) &&
	       !get(kdump, found.offset, packed, found.size, "its pages") &&
	       inflate_exactly(to, MEMORY_PAGE, packed, found.size);
}

void kdump_unload(struct kdump *kdump)
{
	free(kdump->bitmap);
	free(kdump->filled);
	free(kdump->before);
}
