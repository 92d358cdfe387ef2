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
/* No physical address has more bits. */
#define MEMORY_END	(1ULL << 52)

/* Every format refuses a cut file in these words. @how is a literal, and may be a format. */
#define fail_cut(how, ...) \
	fail("it is cut short: " how "; copy or dump it again, with room for all of it", \
	     ##__VA_ARGS__)

#define MEMORY_UNFILTERED	"dump it again unfiltered, as makedumpfile -c -d 1 does"

#define fail_absent(address) \
	fail("the dump lacks a page that is needed, at physical address %#llx; " \
	     MEMORY_UNFILTERED, address)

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

/* A run of physical addresses. */
struct bank {
	u64 address;
	u64 size;
};

/* By rising address. They lie in the file end to end. */
struct banks {
	struct bank *bank;
	size_t count;
};

/**
 * struct memory - an open image; a format embeds it
 * @ops: the format
 * @size: of the file
 * @moving: a kernel may be running in it. If not, it is frozen: reading again
 *	gives the same, and time does not pass.
 * @virtual: its addresses are the kernel's, not physical ones
 * @bare: it has no header, and so states neither its addresses nor its length
 * @banks: the addresses of a bare file. With none, they are its offsets.
 * @overrun: a read of a bare file has fallen outside @banks
 * @lack: why a read of a frozen memory has failed, or "". Only the file can be
 *	at fault, whatever the reader makes of it: see memory_blame().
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
	struct banks banks;
	bool overrun;
	char lack[512];
	u16 elf_machine;
	const char *uts_machine;
	char *note;
};

static inline int memory_result(struct memory *mem, int ret)
{
	if (ret && !mem->moving)
		snprintf(mem->lack, sizeof(mem->lack), "%s", failure());
	return ret;
}

static inline int memory_read(struct memory *mem, u64 address, void *to, size_t size)
{
	return memory_result(mem, mem->ops->read(mem, address, to, size));
}

static inline int memory_read_once(struct memory *mem, u64 address, void *to, size_t size)
{
	return memory_result(mem, mem->ops->read_once(mem, address, to, size));
}

/* If a read has failed for lack of a page since the last call, fail() with that. */
static inline int memory_blame(struct memory *mem)
{
	int ret = mem->lack[0] ? fail("%s", mem->lack) : 0;

	mem->lack[0] = '\0';
	return ret;
}

#endif
