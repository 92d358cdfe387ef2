// SPDX-License-Identifier: GPL-2.0
#include "attach.h"
#include "format/format.h"
#include "image.h"
#include "reader.h"

bool image_probe(int fd)
{
	return format_probe(fd);
}

static int attach(struct reader *reader, int fd)
{
	reader->verify = attach_verify;
	reader->mem = format_open(fd);
	return reader->mem ? attach_kernel(&reader->kernel, reader->mem, &reader->vmlinux) : -1;
}

struct source *image_open(const char *path, int fd, const char *vmlinux)
{
	struct reader *reader = reader_new(path, vmlinux);

	return reader ? reader_start(reader, attach(reader, fd)) : NULL;
}
