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

struct dump {
	struct memory mem;
	kdump_ctx_t *ctx;
	kdump_bmp_t *pages;
	/* The temporary file that a flattened dump was rearranged into, or -1. */
	int copy;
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

/* The library trusts the sizes in a dump's notes, so let a child go first. */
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

static int attach(struct dump *dump, int fd)
{
	kdump_ctx_t *ctx = dump->ctx;
	kdump_attr_t attr;

	if (rehearse(ctx, fd))
		return -1;
	if (open_fd(ctx, fd) || kdump_get_attr(ctx, KDUMP_ATTR_FILE_PAGEMAP, &attr)) {
		/* Version 0.5.1 can crash in kdump_free() after a failed open. */
		dump->ctx = NULL;
		return fail("the dump is corrupt: %s", kdump_get_err(ctx));
	}
	dump->pages = attr.val.bitmap;
	dump->mem.note = read_note(ctx);
	/* QEMU's kdump files name no architecture that the library sees. */
	if (!kdump_get_attr(ctx, KDUMP_ATTR_ARCH_NAME, &attr))
		dump->mem.uts_machine = attr.val.string;
	return 0;
}

/* libkdumpfile would read zeros where the file has been cut. */
static int check_length(struct memory *mem, int fd)
{
	struct elf_core core = {};
	int ret;

	if (file_begins(fd, KDUMP_MAGIC))
		return kdump_check_length(fd, mem->size);
	if (!file_begins(fd, ELFMAG))
		return fail("the flattened file holds no dump");
	ret = elf_core_read(&core, fd, mem->size);
	mem->elf_machine = core.machine;
	free(core.segments);
	return ret;
}

static int load(struct dump *dump, int fd)
{
	if (file_begins(fd, FLATTENED_MAGIC)) {
		dump->copy = flattened_expand(fd, &dump->mem.size);
		if (dump->copy < 0)
			return -1;
		fd = dump->copy;
	}
	return check_length(&dump->mem, fd) ?: attach(dump, fd);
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
	kdump_ctx_t *ctx = container_of(mem, struct dump, mem)->ctx;

	if (kdump_read(ctx, KDUMP_MACHPHYSADDR, address, to, &size))
		return fail("cannot read physical address %#llx: %s", address, kdump_get_err(ctx));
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
	if (dump->copy >= 0)
		close(dump->copy);
	setrlimit(RLIMIT_DATA, &dump->old_limit);
	free(mem->note);
	free(dump);
}

static const struct memory_ops dump_ops = {
	.read		= dump_read,
	.read_once	= dump_read,
	.next		= dump_next,
	.close		= dump_close,
};

struct memory *dump_open(int fd, u64 size)
{
	struct dump *dump = xzalloc(sizeof(*dump));

	dump->mem = (struct memory){ .ops = &dump_ops, .size = size };
	limit_memory(&dump->old_limit);
	dump->copy = -1;
	dump->ctx = kdump_new();
	if (dump->ctx ? load(dump, fd) : fail("out of memory")) {
		dump_close(&dump->mem);
		return NULL;
	}
	return &dump->mem;
}
