// SPDX-License-Identifier: GPL-2.0
/* Allocations, per-CPU memory, and the objects in them that the kernel still refers to. */
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernel.h"

#define CACHE_LINE	64
#define PERCPU_BYTES	(256 << 10)
#define MAX_RECORDS	1024

int nr_cpu_ids, failing_allocation;
u8 garbage = 0xa5;
unsigned long percpu_offsets[MAX_CPUS];

struct record {
	const void *address;
	size_t size;
	const char *why;
};

static struct records {
	struct record all[MAX_RECORDS];
	int count;
} allocations, pins;

static size_t percpu_used;

static void add(struct records *records, struct record record)
{
	if (records->count == MAX_RECORDS)
		kernel_fault("PSI has %d objects in use at once", records->count);
	records->all[records->count++] = record;
}

static struct record take(struct records *records, const void *address)
{
	for (int i = records->count - 1; i >= 0; i--) {
		struct record record = records->all[i];

		if (record.address == address) {
			records->all[i] = records->all[--records->count];
			return record;
		}
	}
	kernel_fault("memory is freed twice, or was never allocated");
}

void pin(const void *object, const char *why)
{
	add(&pins, (struct record){ .address = object, .why = why });
}

void unpin(const void *object)
{
	take(&pins, object);
}

void expect_unpinned(const void *start, size_t size, const char *act)
{
	for (int i = 0; i < pins.count; i++)
		if ((size_t)pins.all[i].address - (size_t)start < size)
			kernel_fault("%s %s", pins.all[i].why, act);
}

void expect_initialised(u32 mark, const char *what)
{
	if (mark != INITIALISED)
		kernel_fault("%s is used that was never set up", what);
}

bool allocation_fails(void)
{
	return failing_allocation && !--failing_allocation;
}

int live_allocations(void)
{
	return allocations.count;
}

static bool may_allocate(gfp_t flags)
{
	if (flags & __GFP_SLEEP)
		might_sleep();
	return !allocation_fails();
}

void *kmalloc(size_t size, gfp_t flags)
{
	void *memory;

	if (!may_allocate(flags) || posix_memalign(&memory, CACHE_LINE, size))
		return NULL;
	add(&allocations, (struct record){ .address = memory, .size = size });
	return memset(memory, flags & __GFP_ZERO ? 0 : garbage, size);
}

void kfree(const void *memory)
{
	if (!memory)
		return;
	interleave("before it frees memory");
	publish_stores();
	reveal_stores();
	expect_unpinned(memory, take(&allocations, memory).size, "is freed");
	free((void *)memory);
}

/*
 * Each CPU has a copy of the tree's per-CPU section, followed by what is allocated.
 * As in Linux, a per-CPU pointer is of use only once a CPU's offset is added.
 */
static void *on_cpu(const void *pointer, int cpu)
{
	return (void *)((unsigned long)pointer + percpu_offsets[cpu]);
}

void memory_boot(void)
{
	char *area = mmap(NULL, machine.cpus * PERCPU_BYTES, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	nr_cpu_ids = machine.cpus;
	percpu_used = tree->percpu_end - tree->percpu_start;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		/* A CPU that the machine lacks leads to the page at address 0. */
		char *copy = cpu < nr_cpu_ids ? area + cpu * PERCPU_BYTES : NULL;

		percpu_offsets[cpu] = (unsigned long)copy - (unsigned long)tree->percpu_start;
		if (copy && percpu_used)
			memcpy(copy, tree->percpu_start, percpu_used);
	}
}

/* Nothing is used twice, and a gap lies after each, so that misuse is seen. */
void *percpu_allocate(size_t size, gfp_t flags)
{
	size_t start = (percpu_used + CACHE_LINE - 1) & -CACHE_LINE;
	void *pointer = (void *)((unsigned long)tree->percpu_start + start);

	if (!may_allocate(flags) || start + size + CACHE_LINE > PERCPU_BYTES)
		return NULL;
	percpu_used = start + size + CACHE_LINE;
	for (int cpu = 0; cpu < nr_cpu_ids; cpu++)
		ASAN_POISON_MEMORY_REGION(on_cpu(pointer, cpu) + size, CACHE_LINE);
	add(&allocations, (struct record){ .address = pointer, .size = size });
	return pointer;
}

void free_percpu(void *pointer)
{
	size_t size;

	if (!pointer)
		return;
	interleave("before it frees per-CPU memory");
	publish_stores();
	reveal_stores();
	size = take(&allocations, pointer).size;
	for (int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		expect_unpinned(on_cpu(pointer, cpu), size, "is freed");
		ASAN_POISON_MEMORY_REGION(on_cpu(pointer, cpu), size);
	}
}
