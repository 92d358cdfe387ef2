// SPDX-License-Identifier: GPL-2.0
#include <time.h>

#include "kernel.h"

/* As long as the module waits for a lock. */
#define WAIT_BUDGET_NS	(400 * NSEC_PER_MSEC)
#define NAP_NS		(50 * NSEC_PER_USEC)
#define QUICK_TRIES	4
/* Whatever an image's pointers describe, an operation ends after this. */
#define CPU_SECONDS	10
#define READS_PER_CHECK	4096

void kernel_begin(struct kernel *k)
{
	k->reads = 0;
	k->deadline = 0;
	k->overdue = false;
	k->wait_budget = WAIT_BUDGET_NS;
	k->knows_clock_offset = false;
}

bool kernel_retry(struct kernel *k, int *tries)
{
	const struct timespec nap = { .tv_nsec = NAP_NS };
	s64 start;

	if (!kernel_moving(k) || k->overdue)
		return false;
	if (++*tries < QUICK_TRIES)
		return true;
	if (k->wait_budget <= 0)
		return false;
	start = (s64)clock_ns(CLOCK_MONOTONIC);
	nanosleep(&nap, NULL);
	k->wait_budget -= (s64)clock_ns(CLOCK_MONOTONIC) - start;
	return true;
}

static bool past_deadline(struct kernel *k)
{
	s64 now = (s64)clock_ns(CLOCK_PROCESS_CPUTIME_ID);

	if (!k->deadline)
		k->deadline = now + (s64)CPU_SECONDS * NSEC_PER_SEC;
	return now > k->deadline;
}

int kernel_in_time(const struct kernel *k)
{
	return k->overdue ? fail("gave up after following its pointers for %d s", CPU_SECONDS) : 0;
}

int kernel_read(struct kernel *k, u64 address, void *to, size_t size)
{
	if (++k->reads % READS_PER_CHECK == 0)
		k->overdue = past_deadline(k);
	return kernel_in_time(k) ?: vm_read(&k->vm, address, to, size);
}

int kernel_integer(struct kernel *k, u64 address, u32 size, u64 *value)
{
	*value = 0;
	if (kernel_read(k, address, value, size))
		return -1;
	*value = le64toh(*value);
	return 0;
}

int kernel_get(struct kernel *k, u64 object, const struct member *member, u64 *value)
{
	if (kernel_integer(k, object + member->offset, member->size, value))
		return -1;
	if (member->flag)
		*value = !!(*value & member->flag);
	return 0;
}

/* An image may lack a page between two members, and costs nothing to read in small pieces. */
int kernel_get_all(struct kernel *k, u64 object, const struct member *members, size_t nr,
		   u64 *values)
{
	u8 copy[OBJECT_MAX];
	u32 size = 0;

	for (size_t i = 0; i < nr; i++)
		size = MAX(size, members[i].offset + members[i].size);
	if (!k->vm.mem->virtual || size > sizeof(copy)) {
		for (size_t i = 0; i < nr; i++) {
			if (kernel_get(k, object, &members[i], &values[i]))
				return -1;
		}
		return 0;
	}
	if (kernel_read(k, object, copy, size))
		return -1;
	for (size_t i = 0; i < nr; i++)
		values[i] = member_value(&members[i], copy, 0);
	return 0;
}

int kernel_highest(struct kernel *k, int variable, const struct member *member, u64 *value)
{
	*value = 0;
	for (u32 i = 0; i < k->nr_cpus; i++) {
		u64 object = kernel_symbol(k, variable) + k->cpus[i].offset, own, again;

		if (kernel_get(k, object, member, &own))
			return -1;
		if (own <= *value)
			continue;
		/* A copy may go byte by byte, and so a carry can make one reading too high. */
		if (kernel_get(k, object, member, &again))
			return -1;
		*value = MAX(*value, MIN(own, again));
	}
	return 0;
}

int kernel_string(struct kernel *k, u64 address, char *to, size_t size)
{
	/* The page after the string's last need not exist. */
	size_t first = MIN(size - 1, MEMORY_PAGE - address % MEMORY_PAGE);

	to[size - 1] = '\0';
	if (kernel_read(k, address, to, first))
		return -1;
	if (memchr(to, '\0', first) || first == size - 1)
		return 0;
	return kernel_read(k, address + first, to + first, size - 1 - first);
}

static int follow(struct kernel *k, u64 head, u32 offset, struct objects *objects)
{
	u64 before = head, at = head, mark = head, next, back;

	for (objects->count = 0; objects->count < LIST_MAX; objects->count++) {
		if (kernel_get(k, at, &k->schema.list.next, &next) ||
		    kernel_get(k, next, &k->schema.list.prev, &back))
			return -1;
		/* Halfway through adding or removing @at, the link back skips it. */
		if (back != at && (back != before || next == at))
			return fail("a list is broken after %zu entries", objects->count);
		if (next == head)
			return 0;
		/* If the head is unlinked meanwhile, the rest closes up without it. */
		if (next == mark)
			return fail("a list is broken: it goes in a circle");
		/* Brent's method: the mark moves on at each power of two. */
		if (!(objects->count & (objects->count + 1)))
			mark = next;
		objects->address = xgrow(objects->address, objects->count, sizeof(u64));
		objects->address[objects->count] = next - offset;
		before = at;
		at = next;
	}
	return fail("a list has over %u entries", LIST_MAX);
}

int kernel_list(struct kernel *k, u64 head, const struct member *node, struct objects *objects)
{
	int ret, tries = 0;

	do {
		ret = follow(k, head, node->offset, objects);
	} while (ret && objects->count < LIST_MAX && tries < QUICK_TRIES - 1 &&
		 kernel_retry(k, &tries));
	return ret;
}
