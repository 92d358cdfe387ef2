// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <libkdumpfile/kdumpfile.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "dump.h"
#include "flattened.h"
#include "memory.h"

#define KDUMP_MAGIC	"KDUMP   "
/* The library searches its cache from end to end on every miss. */
#define CACHED_PAGES	32
#define ALLOWANCE	GIB
#define OPEN_SECONDS	10
/* x86-64 has physical addresses of 52 bits. */
#define PFN_END		(1ULL << 40)

struct dump {
	kdump_ctx_t *ctx;
	kdump_bmp_t *pages;
	/* The temporary file that a flattened dump was rearranged into, or -1. */
	int copy;
	struct rlimit old_limit;
};

static bool begins_with(int fd, const char *magic)
{
	ssize_t length = (ssize_t)strlen(magic);
	char head[16];

	return pread(fd, head, length, 0) == length && !memcmp(head, magic, length);
}

bool dump_probe(int fd)
{
	return begins_with(fd, ELFMAG) || begins_with(fd, KDUMP_MAGIC) ||
	       begins_with(fd, FLATTENED_MAGIC);
}

static int check_segments(Elf *elf, u64 size)
{
	GElf_Phdr segment;
	GElf_Ehdr header;
	size_t count;

	if (!gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &count))
		return fail("its ELF header is cut or corrupt: %s", elf_errmsg(-1));
	if (header.e_type != ET_CORE)
		return fail("it is an ELF file, but not a dump of memory");
	if (header.e_machine != EM_X86_64)
		return fail("it is not the dump of an x86-64 machine");
	for (int i = 0; i < count; i++) {
		if (!gelf_getphdr(elf, i, &segment))
			return fail("its ELF header is cut or corrupt: %s", elf_errmsg(-1));
		if (segment.p_filesz && (segment.p_filesz > size ||
					 segment.p_offset > size - segment.p_filesz))
			return fail("it is cut short: segment %d ends beyond its %llu bytes",
				    i, size);
	}
	return 0;
}

/* libkdumpfile would read zeros where the file has been cut. */
static int check_elf(int fd, u64 size)
{
	Elf *elf;
	int ret;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	ret = check_segments(elf, size);
	elf_end(elf);
	return ret;
}

/* A kdump file states no size, but its pages are stored in rising order. */
static int check_last_page(struct dump *dump)
{
	u64 low = 0, high = PFN_END;
	u8 byte;

	while (high - low > 1) {
		u64 middle = low + (high - low) / 2;

		if (dump_next(dump, middle * MEMORY_PAGE) == U64_MAX)
			high = middle;
		else
			low = middle;
	}
	if (dump_read(dump, low * MEMORY_PAGE, &byte, 1))
		return fail("it is cut short or corrupt: %s", failure());
	return 0;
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

static int attach(struct dump *dump, int fd)
{
	kdump_ctx_t *ctx = dump->ctx;
	kdump_attr_t attr;

	if (rehearse(ctx, fd))
		return -1;
	if (open_fd(ctx, fd) || kdump_get_attr(ctx, KDUMP_ATTR_FILE_PAGEMAP, &attr)) {
		/* Version 0.5.1 can crash in kdump_free() after a failed open. */
		dump->ctx = NULL;
		return fail("the dump is cut or corrupt: %s", kdump_get_err(ctx));
	}
	dump->pages = attr.val.bitmap;

	/* QEMU's kdump files name no architecture that the library sees. */
	if (!kdump_get_attr(ctx, KDUMP_ATTR_ARCH_NAME, &attr) &&
	    strcmp(attr.val.string, KDUMP_ARCH_X86_64) != 0)
		return fail("it is not the dump of an x86-64 machine");
	return 0;
}

static int load(struct dump *dump, int fd, u64 size)
{
	if (begins_with(fd, FLATTENED_MAGIC)) {
		dump->copy = flattened_expand(fd, &size);
		if (dump->copy < 0)
			return -1;
		fd = dump->copy;
	}
	if (begins_with(fd, ELFMAG))
		return check_elf(fd, size) ? -1 : attach(dump, fd);
	if (!begins_with(fd, KDUMP_MAGIC))
		return fail("the flattened file holds no dump");
	return attach(dump, fd) ? -1 : check_last_page(dump);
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

struct dump *dump_open(int fd, u64 size)
{
	struct dump *dump = xzalloc(sizeof(*dump));

	limit_memory(&dump->old_limit);
	dump->copy = -1;
	dump->ctx = kdump_new();
	if (dump->ctx ? load(dump, fd, size) : fail("out of memory")) {
		dump_close(dump);
		return NULL;
	}
	return dump;
}

void dump_close(struct dump *dump)
{
	if (dump->ctx)
		kdump_free(dump->ctx);
	if (dump->copy >= 0)
		close(dump->copy);
	setrlimit(RLIMIT_DATA, &dump->old_limit);
	free(dump);
}

int dump_read(struct dump *dump, u64 address, void *to, size_t size)
{
	if (kdump_read(dump->ctx, KDUMP_MACHPHYSADDR, address, to, &size))
		return fail("cannot read physical address %#llx: %s", address,
			    kdump_get_err(dump->ctx));
	return 0;
}

u64 dump_next(struct dump *dump, u64 address)
{
	kdump_addr_t pfn = address / MEMORY_PAGE;

	if (kdump_bmp_find_set(dump->pages, &pfn) || pfn >= PFN_END)
		return U64_MAX;
	return MAX(address, pfn * MEMORY_PAGE);
}

char *dump_vmcoreinfo(struct dump *dump)
{
	kdump_attr_t attr;
	char *text;

	if (kdump_get_attr(dump->ctx, "linux.vmcoreinfo.raw", &attr))
		return NULL;
	text = kdump_blob_pin(attr.val.blob);
	if (text)
		text = strndup(text, kdump_blob_size(attr.val.blob));
	kdump_blob_unpin(attr.val.blob);
	return text;
}
