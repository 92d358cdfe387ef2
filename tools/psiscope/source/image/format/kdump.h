/* SPDX-License-Identifier: GPL-2.0 */
/* Where a compressed kdump file keeps its pages. libkdumpfile unpacks them. */
#ifndef PSISCOPE_IMAGE_KDUMP_H
#define PSISCOPE_IMAGE_KDUMP_H

#include "flattened.h"
#include "memory.h"

#define KDUMP_MAGIC	"KDUMP   "
#define KDUMP_NAME_LEN	65

/**
 * struct kdump - such a file; start it zeroed, with the first two set
 * @fd: the file
 * @flat: what it is being filled from, or NULL if it is whole
 * @machine: as uname has it
 * @page_size: the file's own, which need not be the kernel's
 * @filter: makedumpfile's dump level
 * @incomplete: whether makedumpfile has marked it so
 * @nr_pages: the machine's, holes included
 * @split: whether it is one part of a split dump
 * @first_page: the first that the file may store
 * @end_page: the one after the last
 * @bitmaps: the offset of the two bitmaps
 * @table: the offset of the pages' descriptors
 * @bitmap: a bit for each page that is stored, from the word of @first_page on
 * @filled: a bit for each of those that has been filled
 * @before: for each word of @bitmap and for its end, the bits set before it
 * @nr_words: in @bitmap
 */
struct kdump {
	int fd;
	struct flattened *flat;
	char machine[KDUMP_NAME_LEN];
	u32 page_size;
	u32 filter;
	bool incomplete;
	u64 nr_pages;
	bool split;
	u64 first_page;
	u64 end_page;
	u64 bitmaps;
	u64 table;
	u64 *bitmap;
	u64 *filled;
	u64 *before;
	u64 nr_words;
};

/* In this order. Each returns 0, or the result of fail(). */
int kdump_identify(struct kdump *kdump);

/* See that the @size bytes hold all that the headers promise, and fill all but the pages. */
int kdump_load(struct kdump *kdump, u64 size);

/* The first address from @address on that is stored, or U64_MAX. */
u64 kdump_next(const struct kdump *kdump, u64 address);
bool kdump_stores(const struct kdump *kdump, u64 address);

/* A checksum of all that the parts of one dump share. Return 0, or the result of fail(). */
int kdump_fingerprint(const struct kdump *kdump, u32 *sum);

/* Fill the stored page that has @address. Return 0, or the result of fail(). */
int kdump_fill(const struct kdump *kdump, u64 address);

/* Unpack the stored page that begins at @address. False leaves it, or its error, to libkdumpfile. */
bool kdump_inflate(const struct kdump *kdump, u64 address, void *to);

void kdump_unload(struct kdump *kdump);

#endif
