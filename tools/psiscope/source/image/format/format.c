// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "dump.h"
#include "format.h"
#include "kcore.h"
#include "ram.h"

struct format {
	bool (*probe)(int fd, u64 size);
	struct memory *(*open)(int fd, u64 size);
};

/* The first to claim a file has it: /proc/kcore begins as a dump does. */
static const struct format formats[] = {
	{ kcore_probe, kcore_open },
	{ dump_probe, dump_open },
	{ ram_probe, ram_open },
};

static const struct format *format_of(int fd, struct stat *st)
{
	if (fstat(fd, st))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (formats[i].probe(fd, st->st_size))
			return &formats[i];
	}
	return NULL;
}

bool format_probe(int fd)
{
	struct stat st;

	return format_of(fd, &st);
}

struct memory *format_open(int fd)
{
	struct stat st;
	const struct format *format = format_of(fd, &st);

	if (format)
		return format->open(fd, st.st_size);
	set_failure("it is no image of memory");
	return NULL;
}
