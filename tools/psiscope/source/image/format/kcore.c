// SPDX-License-Identifier: GPL-2.0
/* Each read is a system call: the file cannot be mapped, and no copy would stay true. */
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/vfs.h>

#include "elf_core.h"
#include "file.h"
#include "kcore.h"

struct kcore {
	struct memory mem;
	struct elf_core core;
	int fd;
};

/* /proc/vmcore is an ELF file of procfs too, but only kcore describes its reader. */
bool kcore_probe(int fd, u64 size)
{
	struct elf_core core = {};
	char *reader = NULL;
	struct statfs fs;
	bool found;

	if (!fstatfs(fd, &fs) && fs.f_type == PROC_SUPER_MAGIC && file_begins(fd, ELFMAG) &&
	    !elf_core_read(&core, fd))
		reader = elf_core_note(&core, fd, "CORE", NT_TASKSTRUCT);
	found = reader;
	free(reader);
	free(core.segments);
	return found;
}

static int kcore_read(struct memory *mem, u64 address, void *to, size_t size)
{
	const struct kcore *kcore = container_of(mem, struct kcore, mem);

	/* The sequence counters rely on the order of reads, which a system call need not keep. */
	atomic_thread_fence(memory_order_acquire);
	for (size_t i = 0; i < kcore->core.nr_segments; i++) {
		const Elf64_Phdr *segment = &kcore->core.segments[i];
		u64 offset = address - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && offset < segment->p_filesz &&
		    size <= segment->p_filesz - offset)
			return file_read(kcore->fd, segment->p_offset + offset, to, size,
					 "a segment");
	}
	return fail("a pointer leads to no memory");
}

static void kcore_close(struct memory *mem)
{
	struct kcore *kcore = container_of(mem, struct kcore, mem);

	free(kcore->core.segments);
	free(mem->note);
	free(kcore);
}

static const struct memory_ops kcore_ops = {
	.read		= kcore_read,
	.read_once	= kcore_read,
	.close		= kcore_close,
};

struct memory *kcore_open(int fd, u64 size)
{
	struct kcore *kcore = xzalloc(sizeof(*kcore));
	struct memory *mem = &kcore->mem;

	*mem = (struct memory){ .ops = &kcore_ops, .size = size, .moving = true, .virtual = true };
	kcore->fd = fd;
	if (elf_core_read(&kcore->core, fd)) {
		kcore_close(mem);
		return NULL;
	}
	mem->elf_machine = kcore->core.machine;
	mem->note = elf_core_note(&kcore->core, fd, "VMCOREINFO", 0);
	return mem;
}
