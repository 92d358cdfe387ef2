// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <unistd.h>

#include "file.h"

bool file_begins(int fd, const char *magic)
{
	char head[16];
	ssize_t length = pread(fd, head, MIN(strlen(magic), sizeof(head)), 0);

	return length > 0 && !memcmp(head, magic, length);
}

int file_read(int fd, u64 offset, void *to, size_t size, const char *what)
{
	ssize_t done = offset > INT64_MAX - size ? 0 : pread(fd, to, size, (off_t)offset);

	if (done < 0)
		return fail("cannot read it: %s", strerror(errno));
	return done == size ? 0 : fail_cut("it ends before the end of %s", what);
}
