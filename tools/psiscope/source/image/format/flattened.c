// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "file.h"
#include "flattened.h"

#define HEADER_SIZE	4096
#define END_OFFSET	U64_MAX
/* The pieces leave gaps only where a header or a bitmap is padded. */
#define GAPS_MAX	GIB
/* What is filled at a time. The library caches whole pages of the file. */
#define CHUNK		(64 * 1024ULL)

/* Big-endian, and followed by its data. */
struct piece {
	u64 offset;
	u64 size;
};

/* The same in this machine's order, with the position of its data. */
struct flattened_piece {
	u64 offset;
	u64 size;
	u64 data;
};

/* The pieces from the first to the last that touch it; none once it is filled. */
struct flattened_chunk {
	size_t first;
	size_t end;
};

static int read_piece(int fd, u64 position, struct piece *piece)
{
	if (file_read(fd, position, piece, sizeof(*piece), "the flattened dump"))
		return -1;
	piece->offset = be64toh(piece->offset);
	piece->size = be64toh(piece->size);
	return 0;
}

static bool ends_in_mark(int fd, u64 size)
{
	struct piece last;

	return !read_piece(fd, size - sizeof(last), &last) && last.offset == END_OFFSET;
}

static int find_pieces(struct flattened *flat, u64 size)
{
	u64 position = HEADER_SIZE;
	struct piece piece;

	while (!read_piece(flat->from, position, &piece)) {
		if (piece.offset == END_OFFSET)
			return 0;
		if (piece.size > size - position - sizeof(piece) ||
		    (piece.offset > size + GAPS_MAX && !ends_in_mark(flat->from, size)))
			return fail_cut("it ends before the end of the flattened dump");
		if (!piece.size || piece.offset > size + GAPS_MAX)
			return fail("the flattened dump is corrupt at byte %llu", position);
		for (u64 i = piece.offset / CHUNK; i * CHUNK < piece.offset + piece.size; i++) {
			if (!flat->chunks[i].end)
				flat->chunks[i].first = flat->nr_pieces;
			flat->chunks[i].end = flat->nr_pieces + 1;
		}
		*APPEND(flat->pieces, flat->nr_pieces) = (struct flattened_piece){
			piece.offset, piece.size, position + sizeof(piece)
		};
		flat->size = MAX(flat->size, piece.offset + piece.size);
		position += sizeof(piece) + piece.size;
	}
	return -1;
}

static int create_copy(struct flattened *flat)
{
	const char *dir = getenv("TMPDIR") ?: "/var/tmp";
	char name[PATH_MAX];

	snprintf(name, sizeof(name), "%s/psiscope.XXXXXX", dir);
	flat->to = mkostemp(name, O_CLOEXEC);
	if (flat->to < 0 || unlink(name) || ftruncate(flat->to, (off_t)flat->size))
		return fail("cannot copy the flattened dump to %s: %s; set TMPDIR",
			    dir, strerror(errno));
	return 0;
}

struct flattened *flattened_open(int fd, u64 size)
{
	struct flattened *flat = xzalloc(sizeof(*flat));

	*flat = (struct flattened){ .from = fd, .to = -1 };
	flat->chunks = xzalloc(((2 * size + GAPS_MAX) / CHUNK + 1) * sizeof(*flat->chunks));
	if (find_pieces(flat, size) || create_copy(flat)) {
		flattened_close(flat);
		return NULL;
	}
	return flat;
}

void flattened_close(struct flattened *flat)
{
	if (flat->to >= 0)
		close(flat->to);
	free(flat->pieces);
	free(flat->chunks);
	free(flat);
}

static int copy_range(const struct flattened *flat, u64 position, u64 offset, u64 size)
{
	u8 data[CHUNK];

	if (file_read(flat->from, position, data, size, "the flattened dump"))
		return -1;
	errno = ENOSPC;
	if (pwrite(flat->to, data, size, (off_t)offset) != size)
		return fail("cannot copy it to $TMPDIR: %s", strerror(errno));
	return 0;
}

/* In the order of the file, since a later piece may replace an earlier one. */
static int fill_chunk(const struct flattened *flat, struct flattened_chunk *chunk, u64 start)
{
	for (; chunk->first < chunk->end; chunk->first++) {
		const struct flattened_piece *piece = &flat->pieces[chunk->first];
		u64 low = MAX(start, piece->offset);
		u64 high = MIN(start + CHUNK, piece->offset + piece->size);

		if (low < high &&
		    copy_range(flat, piece->data + (low - piece->offset), low, high - low))
			return -1;
	}
	return 0;
}

int flattened_fill(struct flattened *flat, u64 offset, u64 size)
{
	u64 end = offset < flat->size ? offset + MIN(size, flat->size - offset) : 0;

	for (u64 i = offset / CHUNK; i * CHUNK < end; i++) {
		if (fill_chunk(flat, &flat->chunks[i], i * CHUNK))
			return -1;
	}
	return 0;
}
