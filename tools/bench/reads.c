// SPDX-License-Identifier: GPL-2.0
/* The two ways of reading a file. Both sides of a ratio always use the same one. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

static char buffer[4 * MIB];

static int open_path(const char *path)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	return fd;
}

void reads_open(struct subject *subject)
{
	subject->run = reads_kept;
	for (int i = 0; subject->paths[i]; i++) {
		int fd = open_path(subject->paths[i]);
		ssize_t size = pread(fd, buffer, sizeof(buffer), subject->offset);

		if (size < 0)
			err(EXIT_FAILURE, "%s", subject->paths[i]);
		if (pread(fd, buffer, sizeof(buffer), subject->offset + size) > 0)
			errx(EXIT_FAILURE, "one read does not get all of %s", subject->paths[i]);
		subject->fds[i] = fd;
	}
}

void reads_kept(const struct subject *subject)
{
	for (int i = 0; subject->paths[i]; i++)
		if (pread(subject->fds[i], buffer, sizeof(buffer), subject->offset) < 0)
			err(EXIT_FAILURE, "%s", subject->paths[i]);
}

void reads_path(const char *path)
{
	int fd = open_path(path);
	ssize_t size;

	do {
		size = read(fd, buffer, sizeof(buffer));
	} while (size > 0);
	if (size < 0)
		err(EXIT_FAILURE, "%s", path);
	close(fd);
}

void reads_fresh(const struct subject *subject)
{
	for (int i = 0; subject->paths[i]; i++)
		reads_path(subject->paths[i]);
}
