/* SPDX-License-Identifier: GPL-2.0 */
/* The memory in a compressed kdump file, or in one part of a split dump. */
#ifndef PSISCOPE_IMAGE_COMPRESSED_H
#define PSISCOPE_IMAGE_COMPRESSED_H

#include "kdump.h"

/* @flat is what @fd is filled from, or NULL, and is taken over. Return NULL after fail(). */
struct memory *compressed_open(int fd, u64 size, struct flattened *flat);

/* The headers of such a memory. */
const struct kdump *compressed_headers(const struct memory *mem);

#endif
