// SPDX-License-Identifier: GPL-2.0
/* Anonymous memory, which only swap can take away. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "load.h"

static char *map(int64_t size, int advice)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(EXIT_FAILURE, "cannot get the memory");
	madvise(memory, size, advice);
	return memory;
}

/* Not one word repeated, which swap would keep without storing the page. */
static void touch(char *memory, int64_t size)
{
	for (int64_t at = 0, page = getpagesize(); at < size; at += page)
		memcpy(memory + at, &at, sizeof(at));
}

static void hold(const struct load_options *options)
{
	touch(map(options->size, MADV_NOHUGEPAGE), options->size);
	load_ready();
	for (;;)
		pause();
}

const struct load load_hog = { .name = "hog", .sized = true, .work = hold };

/* Ready at once: under a limit, the first pass may never end. */
static void cycle(const struct load_options *options)
{
	char *memory = map(options->size, MADV_NOHUGEPAGE);

	load_ready();
	for (;;)
		touch(memory, options->size);
}

const struct load load_anon = { .name = "anon", .sized = true, .work = cycle };

/* Each round frees half of the memory in small pieces, and asks for most of that in huge pages. */
static void fragment(const struct load_options *options)
{
	int64_t size = options->size, huge_size = size * 3 / 8;

	for (;;) {
		char *small = map(size, MADV_NOHUGEPAGE), *huge = map(huge_size, MADV_HUGEPAGE);

		touch(small, size);
		for (int64_t at = 0; at < size; at += MIB / 2)
			madvise(small + at, MIB / 4, MADV_DONTNEED);
		load_ready();
		touch(huge, huge_size);
		munmap(huge, huge_size);
		munmap(small, size);
	}
}

const struct load load_huge = { .name = "huge", .sized = true, .work = fragment };
