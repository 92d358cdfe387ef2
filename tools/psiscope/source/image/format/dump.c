// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "compressed.h"
#include "dump.h"
#include "elf_dump.h"
#include "file.h"
#include "kdump.h"

bool dump_probe(int fd, u64 size)
{
	return file_begins(fd, ELFMAG) || file_begins(fd, KDUMP_MAGIC) ||
	       file_begins(fd, FLATTENED_MAGIC);
}

static struct memory *open_flattened(int fd, u64 size)
{
	struct flattened *flat = flattened_open(fd, size);

	if (!flat)
		return NULL;
	if (!flattened_fill(flat, 0, MEMORY_PAGE)) {
		if (file_begins(flat->to, KDUMP_MAGIC))
			return compressed_open(flat->to, flat->size, flat);
		if (!file_begins(flat->to, ELFMAG))
			set_failure("the flattened file holds no dump");
		else if (!flattened_fill(flat, 0, flat->size))
			return elf_dump_open(flat->to, flat->size, flat);
	}
	flattened_close(flat);
	return NULL;
}

struct memory *dump_open(int fd, u64 size)
{
	if (file_begins(fd, FLATTENED_MAGIC))
		return open_flattened(fd, size);
	return (file_begins(fd, ELFMAG) ? elf_dump_open : compressed_open)(fd, size, NULL);
}
