// SPDX-License-Identifier: GPL-2.0
#include <libkdumpfile/kdumpfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "compressed.h"

/* The library searches its cache from end to end on every miss. */
#define CACHED_PAGES	32
#define ALLOWANCE	GIB
#define OPEN_SECONDS	10
/* The dump level at which makedumpfile only shares the pages of zeros. */
#define LEVEL_LOSSLESS	1

/**
 * struct compressed - an open dump
 * @mem: what others see of it
 * @kdump: its headers
 * @ctx: the library's
 * @old_limit: on the process's data
 */
struct compressed {
	struct memory mem;
	struct kdump kdump;
	kdump_ctx_t *ctx;
	struct rlimit old_limit;
};

/*
 * QEMU writes arm64 dumps in pages of 64 KiB, whatever the kernel's are. The
 * library believes the note, and would then look for every page in the wrong place.
 */
static kdump_status keep_page_size(kdump_ctx_t *ctx, u32 own)
{
	kdump_num_t size = 0;

	kdump_get_number_attr(ctx, KDUMP_ATTR_PAGE_SIZE, &size);
	return size == own ? KDUMP_OK : kdump_set_number_attr(ctx, KDUMP_ATTR_PAGE_SIZE, own);
}

static kdump_status open_file(kdump_ctx_t *ctx, const struct kdump *kdump)
{
	/* Mapped pages would stay resident, and a cut file would raise SIGBUS. */
	return kdump_set_number_attr(ctx, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER) ?:
	       kdump_set_number_attr(ctx, "cache.size", CACHED_PAGES) ?:
	       kdump_open_fd(ctx, kdump->fd) ?: keep_page_size(ctx, kdump->page_size);
}

/* The library trusts the sizes in a dump's notes, so try in a child process first. */
static int rehearse(kdump_ctx_t *ctx, const struct kdump *kdump)
{
	pid_t child = fork();
	int status = 0;

	if (child < 0)
		return fail("cannot start a process: %s", strerror(errno));
	if (!child) {
		const struct rlimit cpu = { OPEN_SECONDS, OPEN_SECONDS };

		prctl(PR_SET_DUMPABLE, 0);
		setrlimit(RLIMIT_CPU, &cpu);
		open_file(ctx, kdump);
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

static int compressed_load(struct memory *mem)
{
	struct compressed *dump = container_of(mem, struct compressed, mem);
	kdump_ctx_t *ctx;

	/* libkdumpfile would read zeros where the file has been cut. */
	if (kdump_load(&dump->kdump, mem->size))
		return -1;
	ctx = kdump_new();
	if (!ctx)
		return fail("out of memory");
	dump->ctx = ctx;
	if (rehearse(ctx, &dump->kdump))
		return -1;
	if (open_file(ctx, &dump->kdump)) {
		/* Version 0.5.1 can crash in kdump_free() after a failed open. */
		dump->ctx = NULL;
		return fail("the dump is corrupt: %s", kdump_get_err(ctx));
	}
	mem->note = read_note(ctx);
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

/* A makedumpfile that is older than the kernel mistakes slab pages for users' pages. */
static int blame_filter(const struct kdump *kdump, u64 address)
{
	if (kdump->filter <= LEVEL_LOSSLESS)
		return fail_absent(address);
	return fail("makedumpfile -d %u has left a page that is needed out of the dump, at %s %#llx; %s",
		    kdump->filter, "physical address", address,
		    MEMORY_UNFILTERED ", or use a makedumpfile that is newer than the kernel");
}

/* Unpacking the kernel's symbols and BTF is most of the time to open a kdump file. */
static int read_pages(struct memory *mem, u64 address, u8 *to, size_t size, bool once)
{
	const struct compressed *dump = container_of(mem, struct compressed, mem);
	const struct kdump *kdump = &dump->kdump;

	for (size_t done = 0, part; done < size; done += part, address += part) {
		part = MIN(size - done, kdump->page_size - address % kdump->page_size);
		if (!kdump_stores(kdump, address))
			return blame_filter(kdump, address);
		if (once && part == MEMORY_PAGE && kdump_inflate(kdump, address, to + done))
			continue;
		if (kdump_fill(kdump, address))
			return -1;
		if (kdump_read(dump->ctx, KDUMP_MACHPHYSADDR, address, to + done, &part))
			return fail("cannot unpack the dump's page at physical address %#llx (%s); %s",
				    address, kdump_get_err(dump->ctx),
				    "copy it again, or dump it again with makedumpfile -c");
	}
	return 0;
}

static int compressed_read(struct memory *mem, u64 address, void *to, size_t size)
{
	return read_pages(mem, address, to, size, false);
}

static int compressed_read_once(struct memory *mem, u64 address, void *to, size_t size)
{
	return read_pages(mem, address, to, size, true);
}

const struct kdump *compressed_headers(const struct memory *mem)
{
	return &container_of(mem, struct compressed, mem)->kdump;
}

static u64 compressed_next(struct memory *mem, u64 address)
{
	return kdump_next(compressed_headers(mem), address);
}

static void compressed_close(struct memory *mem)
{
	struct compressed *dump = container_of(mem, struct compressed, mem);

	if (dump->ctx)
		kdump_free(dump->ctx);
	if (dump->kdump.flat)
		flattened_close(dump->kdump.flat);
	kdump_unload(&dump->kdump);
	setrlimit(RLIMIT_DATA, &dump->old_limit);
	free(mem->note);
	free(dump);
}

static const struct memory_ops compressed_ops = {
	.load		= compressed_load,
	.read		= compressed_read,
	.read_once	= compressed_read_once,
	.next		= compressed_next,
	.close		= compressed_close,
};

struct memory *compressed_open(int fd, u64 size, struct flattened *flat)
{
	struct compressed *dump = xzalloc(sizeof(*dump));

	dump->mem = (struct memory){ .ops = &compressed_ops, .size = size };
	dump->kdump = (struct kdump){ .fd = fd, .flat = flat };
	limit_memory(&dump->old_limit);
	if (kdump_identify(&dump->kdump)) {
		compressed_close(&dump->mem);
		return NULL;
	}
	/* QEMU does not say. */
	if (dump->kdump.machine[0] && strcmp(dump->kdump.machine, "Unknown") != 0)
		dump->mem.uts_machine = dump->kdump.machine;
	return &dump->mem;
}
