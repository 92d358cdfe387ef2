/* SPDX-License-Identifier: GPL-2.0 */
/* A machine's physical memory, as a RAM file or a dump holds it. */
#ifndef PSISCOPE_IMAGE_MEMORY_H
#define PSISCOPE_IMAGE_MEMORY_H

#include <sys/param.h>

#include "util/util.h"

#define MEMORY_PAGE	4096ULL
#define MIB		(1ULL << 20)
#define GIB		(1ULL << 30)

struct dump;

/**
 * struct memory - an open image
 * @dump: the dump, or NULL for a RAM file, which the others describe
 * @fd: the file
 * @map: its mapping
 * @size: its size
 * @low: how much of it lies below the PCI hole. The rest lies at 4 GiB.
 */
struct memory {
	struct dump *dump;
	int fd;
	const u8 *map;
	u64 size;
	u64 low;
};

/* Those that return int give 0, or the result of fail(). */
int memory_open(struct memory *mem, int fd);
void memory_close(struct memory *mem);

/* For small objects that are read again and again: no system call for RAM. */
int memory_read(struct memory *mem, u64 address, void *to, size_t size);

/* For what is read once, and so should not stay resident. */
int memory_read_once(struct memory *mem, u64 address, void *to, size_t size);

/**
 * memory_next() - skip what the file does not store
 * @mem: the memory, with all of a RAM file taken as @mem->low
 * @address: where to start
 *
 * Return: the first page from @address on that may hold data, or U64_MAX.
 */
u64 memory_next(struct memory *mem, u64 address);

/**
 * memory_move_hole() - try the next place for the PCI hole, going down
 * @mem: the memory
 *
 * Return: false if there is none, as for any dump.
 */
bool memory_move_hole(struct memory *mem);

#endif
