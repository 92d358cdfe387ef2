// SPDX-License-Identifier: GPL-2.0
#include <libkdumpfile/kdumpfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "dump.h"
#include "elf_core.h"
#include "file.h"
#include "flattened.h"
#include "kdump.h"

/* The library searches its cache from end to end on every miss. */
#define CACHED_PAGES	32
#define ALLOWANCE	GIB
#define OPEN_SECONDS	10
/* No physical address has more than 52 bits. */
#define PFN_END		(1ULL << 40)

/**
 * struct dump - an open dump
 * @mem: what others see of it
 * @fd: the file that the library reads
 * @flat: what that is filled from, or NULL
 * @is_elf: whether @elf or @kdump describes it
 * @elf: its headers
 * @kdump: or these
 * @ctx: the library's
 * @pages: those that are stored
 * @old_limit: on the process's data
 */
struct dump {
	struct memory mem;
	int fd;
	struct flattened *flat;
	bool is_elf;
	struct elf_core elf;
	struct kdump kdump;
	kdump_ctx_t *ctx;
	kdump_bmp_t *pages;
	struct rlimit old_limit;
};

bool dump_probe(int fd, u64 size)
{
	return file_begins(fd, ELFMAG) || file_begins(fd, KDUMP_MAGIC) ||
	       file_begins(fd, FLATTENED_MAGIC);
}

static kdump_status open_fd(kdump_ctx_t *ctx, int fd)
{
	/* Mapped pages would stay resident, and a cut file would raise SIGBUS. */
	return kdump_set_number_attr(ctx, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER) ?:
	       kdump_set_number_attr(ctx, "cache.size", CACHED_PAGES) ?: kdump_open_fd(ctx, fd);
}

/* The library trusts the sizes in a dump's notes, so try in a child process first. */
static int rehearse(kdump_ctx_t *ctx, int fd)
{
	pid_t child = fork();
	int status = 0;

	if (child < 0)
		return fail("cannot start a process: %s", strerror(errno));
	if (!child) {
		const struct rlimit cpu = { OPEN_SECONDS, OPEN_SECONDS };

		prctl(PR_SET_DUMPABLE, 0);
		setrlimit(RLIMIT_CPU, &cpu);
		open_fd(ctx, fd);
		_exit(0);
	}
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	return status ? fail("the dump is corrupt: its headers crash or stall libkdumpfile") : 0;
}

static char *read_note(kdump_ctx_t *ctx)
{
	kdump_attr_t attr;
	char *text;

	if (kdump_get_attr(ctx, "linux.vmcoreinfo.raw", &attr))
		return NULL;
	text = kdump_blob_pin(attr.val.blob);
	if (text)
		text = strndup(text, kdump_blob_size(attr.val.blob));
	kdump_blob_unpin(attr.val.blob);
	return text;
}

static int dump_load(struct memory *mem)
{
	struct dump *dump = container_of(mem, struct dump, mem);
	int fd = dump->fd;
	kdump_attr_t attr;
	kdump_ctx_t *ctx;

	/* libkdumpfile would read zeros where the file has been cut. */
	if (dump->is_elf ? elf_core_check_length(&dump->elf, mem->size) :
			   kdump_load(&dump->kdump, mem->size))
		return -1;
	ctx = kdump_new();
	if (!ctx)
		return fail("out of memory");
	dump->ctx = ctx;
	if (rehearse(ctx, fd))
		return -1;
	if (open_fd(ctx, fd) || kdump_get_attr(ctx, KDUMP_ATTR_FILE_PAGEMAP, &attr)) {
		/* Version 0.5.1 can crash in kdump_free() after a failed open. */
		dump->ctx = NULL;
		return fail("the dump is corrupt: %s", kdump_get_err(ctx));
	}
	dump->pages = attr.val.bitmap;
	mem->note = read_note(ctx);
	return 0;
}

static int identify(struct dump *dump)
{
	struct memory *mem = &dump->mem;

	if (file_begins(dump->fd, FLATTENED_MAGIC)) {
		dump->flat = flattened_open(dump->fd, mem->size);
		if (!dump->flat || flattened_fill(dump->flat, 0, MEMORY_PAGE))
			return -1;
		dump->fd = dump->flat->to;
		mem->size = dump->flat->size;
	}

	dump->is_elf = file_begins(dump->fd, ELFMAG);
	if (dump->is_elf) {
		if ((dump->flat && flattened_fill(dump->flat, 0, mem->size)) ||
		    elf_core_read(&dump->elf, dump->fd))
			return -1;
		mem->elf_machine = dump->elf.machine;
		return 0;
	}

	if (!file_begins(dump->fd, KDUMP_MAGIC))
		return fail("the flattened file holds no dump");
	dump->kdump = (struct kdump){ .fd = dump->fd, .flat = dump->flat };
	if (kdump_identify(&dump->kdump))
		return -1;
	/* QEMU does not say. */
	if (dump->kdump.machine[0] && strcmp(dump->kdump.machine, "Unknown") != 0)
		mem->uts_machine = dump->kdump.machine;
	return 0;
}

/*
 * libkdumpfile allocates and fills whatever size a header or a page descriptor
 * states. So cap the growth of the process for as long as the dump is open.
 */
static void limit_memory(struct rlimit *old)
{
	FILE *status = fopen("/proc/self/status", "re");
	static const char key[] = "VmData:";
	struct rlimit limit;
	char line[128];
	u64 used = 0;

	while (status && fgets(line, sizeof(line), status)) {
		if (!strncmp(line, key, strlen(key)))
			used = strtoull(line + strlen(key), NULL, 10) * 1024;
	}
	if (status)
		fclose(status);
	getrlimit(RLIMIT_DATA, old);
	limit = (struct rlimit){ MIN(old->rlim_cur, used + ALLOWANCE), old->rlim_max };
	setrlimit(RLIMIT_DATA, &limit);
}

static int dump_read(struct memory *mem, u64 address, void *to, size_t size)
{
	const struct dump *dump = container_of(mem, struct dump, mem);
	kdump_ctx_t *ctx = dump->ctx;

	if (dump->kdump.flat && kdump_fill(&dump->kdump, address, size))
		return -1;
	if (kdump_read(ctx, KDUMP_MACHPHYSADDR, address, to, &size))
		return fail("cannot read physical address %#llx: %s", address, kdump_get_err(ctx));
	return 0;
}

/* Unpacking the kernel's symbols and BTF is most of the time to open a kdump file. */
static int dump_read_once(struct memory *mem, u64 address, void *to, size_t size)
{
	const struct dump *dump = container_of(mem, struct dump, mem);

	if (dump->is_elf)
		return dump_read(mem, address, to, size);
	for (size_t done = 0, part; done < size; done += part) {
		part = MIN(size - done, MEMORY_PAGE - (address + done) % MEMORY_PAGE);
		if (part == MEMORY_PAGE &&
		    kdump_inflate(&dump->kdump, address + done, (u8 *)to + done))
			continue;
		if (dump_read(mem, address + done, (u8 *)to + done, part))
			return -1;
	}
	return 0;
}

static u64 dump_next(struct memory *mem, u64 address)
{
	kdump_addr_t pfn = address / MEMORY_PAGE;

	if (kdump_bmp_find_set(container_of(mem, struct dump, mem)->pages, &pfn) || pfn >= PFN_END)
		return U64_MAX;
	return MAX(address, pfn * MEMORY_PAGE);
}

static void dump_close(struct memory *mem)
{
	struct dump *dump = container_of(mem, struct dump, mem);

	if (dump->ctx)
		kdump_free(dump->ctx);
	if (dump->flat)
		flattened_close(dump->flat);
	kdump_unload(&dump->kdump);
	free(dump->elf.segments);
	setrlimit(RLIMIT_DATA, &dump->old_limit);
	free(mem->note);
	free(dump);
}

static const struct memory_ops dump_ops = {
	.load		= dump_load,
	.read		= dump_read,
	.read_once	= dump_read_once,
	.next		= dump_next,
	.close		= dump_close,
};

struct memory *dump_open(int fd, u64 size)
{
	struct dump *dump = xzalloc(sizeof(*dump));

	dump->mem = (struct memory){ .ops = &dump_ops, .size = size };
	limit_memory(&dump->old_limit);
	dump->fd = fd;
	if (identify(dump)) {
		dump_close(&dump->mem);
		return NULL;
	}
	return &dump->mem;
}
