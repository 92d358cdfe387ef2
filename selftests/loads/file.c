// SPDX-License-Identifier: GPL-2.0
/* The kernel's control files, and data files on a disk. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "file.h"
#include "load.h"

static int open_in(const char *dir, const char *name, int flags)
{
	char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s", dir, name) >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return -1;
	}
	return open(path, flags);
}

bool file_read(const char *dir, const char *name, char *text, size_t size)
{
	int fd = open_in(dir, name, O_RDONLY);
	size_t length = 0;
	ssize_t got;

	if (fd < 0)
		return false;
	while ((got = read(fd, text + length, size - length)) > 0)
		length += got;
	close(fd);
	if (length == size)
		errno = EFBIG;
	if (got < 0 || length == size)
		return false;
	text[length] = '\0';
	return true;
}

bool file_write(const char *dir, const char *name, const char *text)
{
	int fd = open_in(dir, name, O_WRONLY);
	bool written;

	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text)) >= 0;
	close(fd);
	return written;
}

int file_create(const char *dir, int64_t size)
{
	struct statfs fs;
	char *block;
	int fd;

	if (statfs(dir, &fs))
		err(EXIT_FAILURE, "%s", dir);
	if (fs.f_type == TMPFS_MAGIC || (uint32_t)fs.f_type == RAMFS_MAGIC)
		errx(EXIT_FAILURE, "%s is in memory; name a directory on a disk with --dir", dir);
	fd = open(dir, O_RDWR | O_TMPFILE | O_DIRECT, 0600);
	if (fd < 0)
		err(EXIT_FAILURE, "cannot make a file for direct I/O in %s", dir);

	/* Zeros could be stored as holes, which are read without any I/O. */
	block = aligned_alloc(MIB, MIB);
	if (!block || getrandom(block, MIB, GRND_INSECURE) < 0)
		err(EXIT_FAILURE, "cannot make data for a file");
	for (int64_t left = size; left > 0;) {
		ssize_t written = write(fd, block, min64(left, MIB));

		if (written < 0)
			err(EXIT_FAILURE, "cannot write %d MiB in %s", (int)(size / MIB), dir);
		left -= written;
	}
	free(block);
	return fd;
}
