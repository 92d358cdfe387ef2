// SPDX-License-Identifier: GPL-2.0
/* Direct I/O, which waits for the disk and leaves the page cache alone. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "file.h"
#include "load.h"

#define FILE_SIZE	(4 * MIB)
#define BLOCK_SIZE	(256 << 10)

static void transfer(const struct load_options *options)
{
	static _Alignas(4096) char block[BLOCK_SIZE];
	int fd = file_create(options->dir, FILE_SIZE);

	for (off_t at = 0;; at = (at + BLOCK_SIZE) % FILE_SIZE) {
		if (pread(fd, block, BLOCK_SIZE, at) < 0 || pwrite(fd, block, BLOCK_SIZE, at) < 0)
			err(EXIT_FAILURE, "I/O in %s", options->dir);
		load_ready();
	}
}

const struct load load_io = { .name = "io", .work = transfer };
