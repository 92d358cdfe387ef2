// SPDX-License-Identifier: GPL-2.0
/*
 * Each part is a kdump file with the headers, notes and bitmaps of the whole,
 * and the pages of one range of addresses. That range may be empty.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compressed.h"
#include "file.h"
#include "split.h"

#define REMEDY	"give --from once for each file that one run of makedumpfile --split wrote"

struct part {
	const char *path;
	int fd;
	struct memory *mem;
	/* Its range of physical addresses. */
	u64 start, end;
};

/* The parts stay in the order in which they were opened, which closing reverses. */
struct split {
	struct memory mem;
	struct part *parts;
	size_t nr_parts;
};

#define for_each_part(part, split) \
	for ((part) = (split)->parts; (part) < (split)->parts + (split)->nr_parts; (part)++)

bool split_probe(int fd)
{
	struct kdump kdump = { .fd = fd };

	return file_begins(fd, KDUMP_MAGIC) && !kdump_identify(&kdump) && kdump.split;
}

/* The caller names the last part in any case. */
static int blame(const struct split *split, const struct part *part)
{
	if (part != split->parts)
		set_failure("its part %s: %s", part->path, failure());
	return -1;
}

static struct part *holder(const struct split *split, u64 address)
{
	struct part *part;

	for_each_part(part, split) {
		if (address >= part->start && address < part->end)
			return part;
	}
	return NULL;
}

static int check_kinship(const struct split *split)
{
	const struct part *part;
	u32 first = 0, own;

	for_each_part(part, split) {
		if (kdump_fingerprint(compressed_headers(part->mem), &own))
			return blame(split, part);
		if (part == split->parts)
			first = own;
		else if (own != first)
			return fail("it and %s are parts of different dumps; " REMEDY, part->path);
	}
	return 0;
}

static int check_ranges(const struct split *split)
{
	const struct kdump *whole = compressed_headers(split->parts->mem);
	u64 address = 0, end = whole->nr_pages * whole->page_size;
	const struct part *part;

	for_each_part(part, split) {
		for (const struct part *other = split->parts; other < part; other++) {
			if (MAX(part->start, other->start) < MIN(part->end, other->end))
				return fail("%s and %s hold the same pages; " REMEDY,
					    part->path, other->path);
		}
	}
	while (holder(split, address))
		address = holder(split, address)->end;
	if (address >= end)
		return 0;

	for_each_part(part, split) {
		if (part->start > address && part->start < part->end)
			end = MIN(end, part->start);
	}
	return fail("it is a part of a split dump, and no file given has addresses %#llx to %#llx; "
		    REMEDY, address, end - 1);
}

static int split_load(struct memory *mem)
{
	const struct split *split = container_of(mem, struct split, mem);
	const struct part *part;

	for_each_part(part, split) {
		if (part->mem->ops->load(part->mem))
			return blame(split, part);
	}
	mem->note = split->parts->mem->note;
	return check_kinship(split) ?: check_ranges(split);
}

static int read_parts(struct memory *mem, u64 address, void *to, size_t size, bool once)
{
	const struct split *split = container_of(mem, struct split, mem);

	for (size_t done = 0, length; done < size; done += length, address += length) {
		const struct part *part = holder(split, address);

		if (!part)
			return fail_absent(address);
		length = MIN(size - done, part->end - address);
		if ((once ? memory_read_once : memory_read)(part->mem, address, (u8 *)to + done,
							    length))
			return blame(split, part);
	}
	return 0;
}

static int split_read(struct memory *mem, u64 address, void *to, size_t size)
{
	return read_parts(mem, address, to, size, false);
}

static int split_read_once(struct memory *mem, u64 address, void *to, size_t size)
{
	return read_parts(mem, address, to, size, true);
}

static u64 split_next(struct memory *mem, u64 address)
{
	const struct split *split = container_of(mem, struct split, mem);
	const struct part *part;
	u64 next = U64_MAX;

	for_each_part(part, split) {
		u64 own = part->mem->ops->next(part->mem, address);

		next = MIN(next, own);
	}
	return next;
}

static void split_close(struct memory *mem)
{
	struct split *split = container_of(mem, struct split, mem);

	while (split->nr_parts--) {
		const struct part *part = &split->parts[split->nr_parts];

		if (part->mem)
			part->mem->ops->close(part->mem);
		if (part->fd >= 0)
			close(part->fd);
	}
	free(split->parts);
	free(split);
}

static const struct memory_ops split_ops = {
	.load		= split_load,
	.read		= split_read,
	.read_once	= split_read_once,
	.next		= split_next,
	.close		= split_close,
};

static int add_part(struct split *split, const char *path, int fd)
{
	struct part *part = APPEND(split->parts, split->nr_parts);
	const struct kdump *kdump;
	struct stat st;

	*part = (struct part){ .path = path, .fd = fd };
	if (fd < 0 || fstat(fd, &st))
		return fail("cannot open its part %s: %m", path);
	if (S_ISREG(st.st_mode) && (!st.st_size || file_begins(fd, KDUMP_MAGIC))) {
		part->mem = compressed_open(fd, st.st_size, NULL);
		if (!part->mem)
			return blame(split, part);
	}
	if (!part->mem || !compressed_headers(part->mem)->split)
		return fail("it is a part of a split dump, but %s is not; " REMEDY, path);

	kdump = compressed_headers(part->mem);
	part->start = kdump->first_page * kdump->page_size;
	part->end = kdump->end_page * kdump->page_size;
	return 0;
}

struct memory *split_open(const char *const *paths, size_t nr, int fd)
{
	struct split *split = xzalloc(sizeof(*split));
	int ret = add_part(split, paths[nr - 1], fcntl(fd, F_DUPFD_CLOEXEC, 0));

	for (size_t i = 0; !ret && i < nr - 1; i++)
		ret = add_part(split, paths[i], open(paths[i], O_RDONLY | O_NONBLOCK | O_CLOEXEC));
	if (ret) {
		split_close(&split->mem);
		return NULL;
	}
	split->mem.ops = &split_ops;
	split->mem.uts_machine = split->parts->mem->uts_machine;
	return &split->mem;
}
