// SPDX-License-Identifier: GPL-2.0
#include "attach.h"
#include "format/format.h"
#include "format/split.h"
#include "image.h"
#include "reader.h"

bool image_probe(int fd)
{
	return format_probe(fd);
}

static int attach(struct reader *reader, const char *const *paths, size_t nr, int fd)
{
	if (nr > 1 && !split_probe(fd))
		return fail(ONE_INPUT);
	reader->verify = attach_verify;
	reader->mem = split_probe(fd) ? split_open(paths, nr, fd) : format_open(fd);
	return reader->mem ? attach_kernel(&reader->kernel, reader->mem, &reader->vmlinux) : -1;
}

struct source *image_open(const char *name, int fd, const char *const *paths, size_t nr,
			  const char *vmlinux)
{
	struct reader *reader = reader_new(name, vmlinux);

	return reader ? reader_start(reader, attach(reader, paths, nr, fd)) : NULL;
}
