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
 * @page_size: of that machine
 * @table: the offset of the pages' descriptors
 * @bitmap: a bit for each page that is stored
 * @filled: a bit for each of those that has been filled
 * @before: for each word of @bitmap and for its end, the bits set before it
 * @nr_words: in @bitmap
 */
struct kdump {
	int fd;
	struct flattened *flat;
	char machine[KDUMP_NAME_LEN];
	u32 page_size;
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
int kdump_fill(const struct kdump *kdump, u64 address, size_t size);

/* Unpack the page that begins at @address. False leaves it to libkdumpfile, errors too. */
bool kdump_inflate(const struct kdump *kdump, u64 address, void *to);

void kdump_unload(struct kdump *kdump);

#endif
