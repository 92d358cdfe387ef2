// SPDX-License-Identifier: GPL-2.0
/*
 * The file states no length. It is a header, a second one, two bitmaps, a
 * descriptor for each page in the second bitmap, and then the pages in order.
 */
#include "file.h"
#include "kdump.h"

/* In the status: makedumpfile ran out of space. */
#define INCOMPLETE	8
#define BATCH		1024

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

static int count_pages(int fd, u64 bitmap, u64 size, u64 *pages)
{
	u64 words[BATCH];

	*pages = 0;
	for (u64 done = 0; done < size; done += sizeof(words)) {
		size_t part = MIN(size - done, sizeof(words));

		if (file_read(fd, bitmap + done, words, part, "its bitmaps"))
			return -1;
		for (size_t i = 0; i < part / sizeof(*words); i++)
			*pages += __builtin_popcountll(words[i]);
	}
	return 0;
}

/* Pages of zeros may all share the first page stored, so look past those. */
static int find_end(int fd, u64 table, u64 pages, u64 *end)
{
	u64 first = table + pages * sizeof(struct descriptor);
	struct descriptor batch[BATCH];
	bool shared = true;

	*end = first;
	while (pages && shared) {
		size_t count = MIN(pages, BATCH);

		pages -= count;
		if (file_read(fd, table + pages * sizeof(*batch), batch, count * sizeof(*batch),
			      "its table of pages"))
			return -1;
		for (size_t i = 0; i < count; i++) {
			*end = MAX(*end, batch[i].offset + batch[i].size);
			shared &= batch[i].offset == first;
		}
	}
	return 0;
}

int kdump_check_length(int fd, u64 size)
{
	struct second_header second;
	u64 half, table, pages, end;
	struct header header;

	if (file_read(fd, 0, &header, sizeof(header), "its headers"))
		return -1;
	if (header.block_size < MEMORY_PAGE || header.block_size > MIB ||
	    !powerof2(header.block_size))
		return fail("it is corrupt, or not the dump of a 64-bit, little-endian machine");
	if (header.status & INCOMPLETE)
		return fail_cut("makedumpfile has marked it incomplete");
	if (file_read(fd, header.block_size, &second, sizeof(second), "its headers"))
		return -1;
	if (second.split)
		return fail("it is one part of a split dump; join them with %s",
			    "makedumpfile --reassemble");

	half = (u64)header.bitmap_blocks * header.block_size / 2;
	table = (1ULL + header.second_header_blocks) * header.block_size + 2 * half;
	if (count_pages(fd, table - half, MIN(half, roundup((u64)header.nr_frames, 64) / 8),
			&pages) ||
	    find_end(fd, table, pages, &end))
		return -1;
	return end > size ? fail_cut("it has %llu of its %llu bytes", size, end) : 0;
}
