// SPDX-License-Identifier: GPL-2.0
/*
 * The file states no length. It is a header, a second one, two bitmaps, a
 * descriptor for each page in the second bitmap, and then the pages in order.
 */
#include <stdlib.h>
#include <zlib.h>

#include "file.h"
#include "inflate.h"
#include "kdump.h"

/* In the status: makedumpfile ran out of space. */
#define INCOMPLETE	8
/* In a descriptor. */
#define COMPRESSED_ZLIB	1
#define BATCH		1024
/* The first version with frame numbers of more than 32 bits. */
#define WIDE_VERSION	6

/* As a 64-bit machine writes them. */
struct header {
	char signature[8];
	u32 version;
	char other_names[4][KDUMP_NAME_LEN];
	char machine[KDUMP_NAME_LEN];
	char domain[KDUMP_NAME_LEN];
	u64 time[2];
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
	u64 first_frame, end_frame;
	u64 other_offsets[6];
	u64 wide_first_frame, wide_end_frame, wide_nr_frames;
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

static void take_range(struct kdump *kdump, const struct header *header,
		       const struct second_header *second, u64 nr_bits)
{
	bool wide = header->version >= WIDE_VERSION;
	u64 first = wide ? second->wide_first_frame : second->first_frame;
	u64 end = wide ? second->wide_end_frame : second->end_frame;

	kdump->nr_pages = MIN(wide ? second->wide_nr_frames : header->nr_frames, nr_bits);
	kdump->split = second->split;
	kdump->end_page = kdump->split ? MIN(end, kdump->nr_pages) : kdump->nr_pages;
	kdump->first_page = kdump->split ? MIN(first, kdump->end_page) : 0;
}

int kdump_identify(struct kdump *kdump)
{
	struct second_header second;
	struct header header;
	u64 half;

	if (get(kdump, 0, &header, sizeof(header), "its headers"))
		return -1;
	if (header.block_size < MEMORY_PAGE || header.block_size > MIB ||
	    !powerof2(header.block_size))
		return fail("the dump is corrupt, or not of a 64-bit, little-endian machine");
	if (get(kdump, header.block_size, &second, sizeof(second), "its headers"))
		return -1;

	half = (u64)header.bitmap_blocks * header.block_size / 2;
	memcpy(kdump->machine, header.machine, KDUMP_NAME_LEN - 1);
	kdump->page_size = header.block_size;
	kdump->filter = second.dump_level;
	kdump->incomplete = header.status & INCOMPLETE;
	kdump->bitmaps = (1ULL + header.second_header_blocks) * header.block_size;
	kdump->table = kdump->bitmaps + 2 * half;
	take_range(kdump, &header, &second, MIN(8 * half, MEMORY_END / header.block_size));
	return 0;
}

/* A part has the bitmap of the whole dump, but descriptors for its own pages only. */
static int read_bitmap(struct kdump *kdump)
{
	u64 second = (kdump->bitmaps + kdump->table) / 2, skipped = kdump->first_page / 64;

	kdump->nr_words = howmany(kdump->end_page, 64) - skipped;
	kdump->bitmap = xzalloc((kdump->nr_words + 1) * sizeof(u64));
	kdump->filled = xzalloc((kdump->nr_words + 1) * sizeof(u64));
	kdump->before = xzalloc((kdump->nr_words + 1) * sizeof(u64));
	if (get(kdump, second + skipped * sizeof(u64), kdump->bitmap,
		kdump->nr_words * sizeof(u64), "its bitmaps"))
		return -1;
	kdump->bitmap[0] &= U64_MAX << kdump->first_page % 64;
	kdump->bitmap[kdump->end_page / 64 - skipped] &= ~(U64_MAX << kdump->end_page % 64);
	for (u64 i = 0; i < kdump->nr_words; i++)
		kdump->before[i + 1] = kdump->before[i] + __builtin_popcountll(kdump->bitmap[i]);
	return 0;
}

/* Pages of zeros may all share one that is stored early, so look back until two differ. */
static int find_end(const struct kdump *kdump, u64 *end)
{
	u64 pages = kdump->before[kdump->nr_words];
	struct descriptor batch[BATCH];
	u64 lowest = U64_MAX, highest = 0;

	*end = kdump->table + pages * sizeof(*batch);
	while (pages && lowest >= highest) {
		size_t count = MIN(pages, BATCH);

		pages -= count;
		if (get(kdump, kdump->table + pages * sizeof(*batch), batch, count * sizeof(*batch),
			"its table of pages"))
			return -1;
		for (size_t i = 0; i < count; i++) {
			/* The table is filled in as the pages are written. */
			if (!batch[i].offset)
				return fail_cut("its writer did not finish its table of pages");
			*end = MAX(*end, batch[i].offset + batch[i].size);
			lowest = MIN(lowest, batch[i].offset);
			highest = MAX(highest, batch[i].offset);
		}
	}
	return 0;
}

int kdump_load(struct kdump *kdump, u64 size)
{
	u64 end;

	if (kdump->incomplete)
		return fail_cut("makedumpfile has marked it incomplete");
	if (kdump->table > size)
		return fail_cut("it ends before the end of its bitmaps");
	if (read_bitmap(kdump) || find_end(kdump, &end))
		return -1;
	if (end > size)
		return fail_cut("it has %llu of its %llu bytes", size, end);
	return fill(kdump, 0, kdump->table) ?: fill(kdump, end, size - end);
}

static int add_to_sum(const struct kdump *kdump, u64 start, u64 end, u32 *sum)
{
	u8 data[16 * MEMORY_PAGE];

	for (size_t size; start < end; start += size) {
		size = MIN(end - start, sizeof(data));
		if (get(kdump, start, data, size, "its headers"))
			return -1;
		*sum = crc32(*sum, data, size);
	}
	return 0;
}

/* No field names a dump, but the notes have every CPU's registers. */
int kdump_fingerprint(const struct kdump *kdump, u32 *sum)
{
	*sum = kdump->filter;
	return add_to_sum(kdump, 0, sizeof(struct header), sum) ?:
	       add_to_sum(kdump, kdump->page_size + sizeof(struct second_header), kdump->table, sum);
}

/* The word of the bitmap that has the page of @address; nr_words or more if none does. */
static u64 word_of(const struct kdump *kdump, u64 address)
{
	return address / kdump->page_size / 64 - kdump->first_page / 64;
}

static u64 bit_of(const struct kdump *kdump, u64 address)
{
	return 1ULL << address / kdump->page_size % 64;
}

bool kdump_stores(const struct kdump *kdump, u64 address)
{
	u64 word = word_of(kdump, address);

	return word < kdump->nr_words && kdump->bitmap[word] & bit_of(kdump, address);
}

u64 kdump_next(const struct kdump *kdump, u64 address)
{
	u64 from = MAX(address, kdump->first_page * kdump->page_size);
	u64 wanted = -bit_of(kdump, from);

	for (u64 word = word_of(kdump, from); word < kdump->nr_words; word++, wanted = U64_MAX) {
		u64 bits = kdump->bitmap[word] & wanted, first = (kdump->first_page / 64 + word) * 64;

		if (bits)
			return MAX(from, (first + __builtin_ctzll(bits)) * kdump->page_size);
	}
	return U64_MAX;
}

static int get_descriptor(const struct kdump *kdump, u64 address, struct descriptor *found)
{
	u64 word = word_of(kdump, address), below = bit_of(kdump, address) - 1;
	u64 index = kdump->before[word] + __builtin_popcountll(kdump->bitmap[word] & below);

	return get(kdump, kdump->table + index * sizeof(*found), found, sizeof(*found),
		   "its table of pages");
}

int kdump_fill(const struct kdump *kdump, u64 address)
{
	u64 word = word_of(kdump, address), bit = bit_of(kdump, address);
	struct descriptor found;

	if (!kdump->flat || kdump->filled[word] & bit)
		return 0;
	if (get_descriptor(kdump, address, &found) || fill(kdump, found.offset, found.size))
		return -1;
	kdump->filled[word] |= bit;
	return 0;
}

bool kdump_inflate(const struct kdump *kdump, u64 address, void *to)
{
	struct descriptor found;
	u8 packed[MEMORY_PAGE];

	return kdump->page_size == MEMORY_PAGE && !get_descriptor(kdump, address, &found) &&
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
