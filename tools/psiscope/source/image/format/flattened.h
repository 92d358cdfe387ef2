/* SPDX-License-Identifier: GPL-2.0 */
/* The form in which QEMU and makedumpfile -F write a dump to a pipe. */
#ifndef PSISCOPE_IMAGE_FLATTENED_H
#define PSISCOPE_IMAGE_FLATTENED_H

#include "util/util.h"

#define FLATTENED_MAGIC	"makedumpfile"

/**
 * struct flattened - such a file, and the dump that its pieces make up
 * @from: the file
 * @to: an unnamed file in $TMPDIR, since libkdumpfile 0.5.1 cannot read @from.
 *	It is sparse, and holds only what flattened_fill() was asked for.
 * @size: of @to
 * @pieces: those of @from, in its order
 * @nr_pieces: their number
 * @chunks: where in @from the pieces of each part of @to lie
 */
struct flattened {
	int from;
	int to;
	u64 size;
	struct flattened_piece *pieces;
	size_t nr_pieces;
	struct flattened_chunk *chunks;
};

/* Return NULL after fail(). */
struct flattened *flattened_open(int fd, u64 size);
void flattened_close(struct flattened *flat);

/* Put at least this range of the dump in place. Return 0, or the result of fail(). */
int flattened_fill(struct flattened *flat, u64 offset, u64 size);

#endif
