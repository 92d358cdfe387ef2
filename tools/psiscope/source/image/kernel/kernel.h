/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel in an image, and bounded reads of its objects. */
#ifndef PSISCOPE_IMAGE_KERNEL_H
#define PSISCOPE_IMAGE_KERNEL_H

#include "schema.h"
#include "symbols.h"
#include "vm.h"
#include "vmcoreinfo.h"

/* The most entries that a list may have: PID_MAX_LIMIT. */
#define LIST_MAX	(1U << 22)

/**
 * struct kernel_cpu - a possible CPU
 * @id: its number
 * @offset: what to add to the address of a per-CPU variable
 */
struct kernel_cpu {
	u32 id;
	u64 offset;
};

/**
 * struct kernel - one kernel
 * @vm: its address space
 * @info: what it says of itself
 * @symbols: its variables
 * @btf: its types
 * @own_btf: @btf, if that came from the image and is ours to free
 * @schema: what has been looked up in @btf
 * @cpus: its possible CPUs, by rising id
 * @nr_cpus: how many
 * @hz: its HZ
 * @period_ns: its psi_period
 * @reads: the reads since kernel_begin()
 * @deadline: the CPU time at which reads begin to fail, ns, or 0 if not yet set
 * @overdue: whether that time has come
 * @wait_budget: how much longer a running kernel may be waited for, ns
 * @knows_clock_offset: whether @clock_offset has been read since kernel_begin()
 * @clock_offset: cpu_clock() less sched_clock(), where that is constant
 */
struct kernel {
	struct vm vm;
	struct vmcoreinfo info;
	struct symbols symbols;
	const struct btf *btf;
	struct btf *own_btf;
	struct schema schema;
	struct kernel_cpu *cpus;
	u32 nr_cpus;
	u32 hz;
	u64 period_ns;
	u64 reads;
	s64 deadline;
	bool overdue;
	s64 wait_budget;
	bool knows_clock_offset;
	u64 clock_offset;
};

/* The entries of a list, as addresses of the objects that they are part of. */
struct objects {
	u64 *address;
	size_t count;
};

static inline u64 kernel_symbol(const struct kernel *k, int symbol)
{
	return k->symbols.address[symbol];
}

static inline bool kernel_moving(const struct kernel *k)
{
	return k->vm.mem->moving;
}

/* Start an operation, with a fresh allowance of time for all that follows. */
void kernel_begin(struct kernel *k);

/**
 * kernel_retry() - give a running kernel time to finish what it is changing
 * @k: the kernel
 * @tries: the caller's count of attempts, starting at 0
 *
 * Return: false if another attempt is pointless, or the allowance is spent.
 */
bool kernel_retry(struct kernel *k, int *tries);

/* Those below return 0, or the result of fail(). */
int kernel_in_time(const struct kernel *k);
int kernel_read(struct kernel *k, u64 address, void *to, size_t size);

/* Read an integer or a pointer: of @size bytes, or a member of an object. */
int kernel_integer(struct kernel *k, u64 address, u32 size, u64 *value);
int kernel_get(struct kernel *k, u64 object, const struct member *member, u64 *value);

/* The same for several members of one object. A system call gets them all, in no known order. */
int kernel_get_all(struct kernel *k, u64 object, const struct member *members, size_t nr,
		   u64 *values);

/* The highest value that a rising member of a per-CPU variable has on any CPU. */
int kernel_highest(struct kernel *k, int variable, const struct member *member, u64 *value);

/* Read a string of less than @size bytes, or that much of a longer one. */
int kernel_string(struct kernel *k, u64 address, char *to, size_t size);

/* Replace @objects, zeroed or used before, by those that @node links. Free its array. */
int kernel_list(struct kernel *k, u64 head, const struct member *node, struct objects *objects);

#endif
