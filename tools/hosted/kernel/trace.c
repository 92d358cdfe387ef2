// SPDX-License-Identifier: GPL-2.0
/*
 * A build with -fsanitize=thread calls a function before each access to memory. These
 * stand in for the sanitizer's own, and make every access a point to interleave.
 */
#include <string.h>

#include "kernel.h"

/* A loop's further turns would only multiply the trials. */
#define POINTS_PER_SITE	2
#define MAX_SITES	512

const char *const before_a_load = "before a load", *const before_a_store = "before a store";

static struct site {
	const void *code;
	int points;
} sites[MAX_SITES];
static int nr_sites;

static bool lies_in(const void *address, const void *start, size_t size)
{
	return (size_t)address - (size_t)start < size;
}

/* No other fiber writes to this one's stack, and these two are constant after boot. */
static bool is_shared(const void *address)
{
	return !lies_in(address, (char *)self - STACK_BYTES, STACK_BYTES) &&
	       !lies_in(address, percpu_offsets, MAX_CPUS * sizeof(*percpu_offsets)) &&
	       address != &nr_cpu_ids;
}

static bool is_new_point(const void *code)
{
	int n = 0;

	while (n < nr_sites && sites[n].code != code)
		n++;
	if (n == MAX_SITES)
		return false;
	if (n == nr_sites)
		sites[nr_sites++] = (struct site){ .code = code };
	return sites[n].points++ < POINTS_PER_SITE;
}

static void before_access(const void *address, size_t size, bool store, const void *code)
{
	if (!is_recording() || self->in_rmw || !is_shared(address))
		return;
	if (self->hold_here && is_new_point(code))
		interleave(store ? before_a_store : before_a_load);
	if (store)
		record_store((void *)address, size);
}

#define CALLER	__builtin_return_address(0)

void *traced_memcpy(void *to, const void *from, size_t size)
{
	before_access(from, size, false, CALLER);
	before_access(to, size, true, CALLER);
	return memcpy(to, from, size);
}

void *traced_memset(void *to, int byte, size_t size)
{
	before_access(to, size, true, CALLER);
	return memset(to, byte, size);
}

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define ACCESS_HOOK(name, size, store)		\
void __tsan_##name(void *at)			\
{						\
	before_access(at, size, store, CALLER);	\
}

ACCESS_HOOK(read1, 1, false)
ACCESS_HOOK(read2, 2, false)
ACCESS_HOOK(read4, 4, false)
ACCESS_HOOK(read8, 8, false)
ACCESS_HOOK(read16, 16, false)
ACCESS_HOOK(write1, 1, true)
ACCESS_HOOK(write2, 2, true)
ACCESS_HOOK(write4, 4, true)
ACCESS_HOOK(write8, 8, true)
ACCESS_HOOK(write16, 16, true)
ACCESS_HOOK(unaligned_read2, 2, false)
ACCESS_HOOK(unaligned_read4, 4, false)
ACCESS_HOOK(unaligned_read8, 8, false)
ACCESS_HOOK(unaligned_read16, 16, false)
ACCESS_HOOK(unaligned_write2, 2, true)
ACCESS_HOOK(unaligned_write4, 4, true)
ACCESS_HOOK(unaligned_write8, 8, true)
ACCESS_HOOK(unaligned_write16, 16, true)

void __tsan_read_range(void *at, size_t size)
{
	before_access(at, size, false, CALLER);
}

void __tsan_write_range(void *at, size_t size)
{
	before_access(at, size, true, CALLER);
}

void __tsan_func_entry(void *from) { }
void __tsan_func_exit(void) { }
void __tsan_init(void) { }

#pragma GCC visibility pop
