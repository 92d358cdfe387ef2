/* SPDX-License-Identifier: GPL-2.0 */
/* A machine's memory, whatever the format of the file that holds it. */
#ifndef PSISCOPE_IMAGE_MEMORY_H
#define PSISCOPE_IMAGE_MEMORY_H

#include <sys/param.h>

#include "util/util.h"

/* The smallest page of any architecture. */
#define MEMORY_PAGE	4096ULL
#define MIB		(1ULL << 20)
#define GIB		(1ULL << 30)
#define MEMORY_BANKS	2

/* Every format refuses a cut file in these words. @how is a literal, and may be a format. */
#define fail_cut(how, ...) \
	fail("it is cut short: " how "; copy or dump it again, with room for all of it", \
	     ##__VA_ARGS__)

struct memory;

/**
 * struct memory_ops - a format. Each int is 0, or the result of fail().
 * @load: get ready to read, once the header is known to be of an architecture
 *	that can be. NULL if there is nothing to do.
 * @read: copy a small object, afresh if the memory is moving
 * @read_once: copy what is needed only once, and should not stay resident
 * @next: the first page from @address on that the file stores, or U64_MAX.
 *	NULL if the memory is not to be searched.
 * @close: free the memory
 */
struct memory_ops {
	int (*load)(struct memory *mem);
	int (*read)(struct memory *mem, u64 address, void *to, size_t size);
	int (*read_once)(struct memory *mem, u64 address, void *to, size_t size);
	u64 (*next)(struct memory *mem, u64 address);
	void (*close)(struct memory *mem);
};

/* A run of physical addresses. The banks of a file lie in it end to end. */
struct bank {
	u64 address;
	u64 size;
};

/**
 * struct memory - an open image; a format embeds it
 * @ops: the format
 * @size: of the file
 * @moving: a kernel may be running in it. If not, it is frozen: reading again
 *	gives the same, and time does not pass.
 * @virtual: its addresses are the kernel's, not physical ones
 * @bare: it has no header, and so states neither its addresses nor its length
 * @banks: the addresses of a bare file; at first, its offsets
 * @overrun: a read of a bare file has fallen outside @banks
 * @elf_machine: the architecture that an ELF header states, or 0
 * @uts_machine: the one that another header states, as uname does, or NULL
 * @note: the VMCOREINFO that the file names as its kernel's, or NULL
 */
struct memory {
	const struct memory_ops *ops;
	u64 size;
	bool moving;
	bool virtual;
	bool bare;
	struct bank banks[MEMORY_BANKS];
	bool overrun;
	u16 elf_machine;
	const char *uts_machine;
	char *note;
};

static inline int memory_read(struct memory *mem, u64 address, void *to, size_t size)
{
	return mem->ops->read(mem, address, to, size);
}

static inline int memory_read_once(struct memory *mem, u64 address, void *to, size_t size)
{
	return mem->ops->read_once(mem, address, to, size);
}

#endif
