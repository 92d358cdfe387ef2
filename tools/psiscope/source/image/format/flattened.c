// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "flattened.h"
#include "memory.h"

#define HEADER_SIZE	4096
#define END_OFFSET	U64_MAX
/* The pieces leave gaps only where a header or a bitmap is padded. */
#define GAPS_MAX	GIB

/* Big-endian, and followed by its data. */
struct piece {
	u64 offset;
	u64 size;
};

static int copy(int to, int from, off_t *position, const struct piece *piece)
{
	off_t end = *position + (off_t)piece->size;

	if (lseek(to, (off_t)piece->offset, SEEK_SET) < 0)
		return -1;
	while (*position < end) {
		if (sendfile(to, from, position, end - *position) <= 0)
			return -1;
	}
	return 0;
}

static bool ends_in_mark(int fd, u64 size)
{
	struct piece last;

	return pread(fd, &last, sizeof(last), (off_t)(size - sizeof(last))) == sizeof(last) &&
	       last.offset == END_OFFSET;
}

static int rearrange(int to, int from, u64 size)
{
	off_t position = HEADER_SIZE;
	struct piece piece;

	while (pread(from, &piece, sizeof(piece), position) == sizeof(piece)) {
		piece.offset = be64toh(piece.offset);
		piece.size = be64toh(piece.size);
		if (piece.offset == END_OFFSET)
			return 0;
		position += sizeof(piece);
		if (piece.size > size - position)
			break;
		if (!piece.size || piece.offset > size + GAPS_MAX) {
			if (!ends_in_mark(from, size))
				break;
			return fail("the flattened dump is corrupt before byte %llu",
				    (u64)position);
		}
		if (copy(to, from, &position, &piece))
			return fail("cannot copy it to $TMPDIR: %s", strerror(errno));
	}
	return fail_cut("the flattened dump has no end mark");
}

int flattened_expand(int fd, u64 *size)
{
	const char *dir = getenv("TMPDIR") ?: "/var/tmp";
	char name[PATH_MAX];
	int to;

	snprintf(name, sizeof(name), "%s/psiscope.XXXXXX", dir);
	to = mkostemp(name, O_CLOEXEC);
	if (to < 0)
		return fail("cannot copy the flattened dump to %s: %s; set TMPDIR",
			    dir, strerror(errno));
	unlink(name);
	if (rearrange(to, fd, *size)) {
		close(to);
		return -1;
	}
	*size = lseek(to, 0, SEEK_END);
	return to;
}
