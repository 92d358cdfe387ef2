// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU's stores can reach the others late and out of order, unless a barrier forbids
 * it. Here they all go to memory at once, so the old bytes of those since the last full
 * barrier are recorded. When their fiber is held, some can be taken back out of memory,
 * and put in again when it goes on. To publish a store early is always allowed, so any
 * call whose ordering is not modelled publishes all.
 */
#include <string.h>

#include "kernel.h"

#define MAX_STORES	256
#define STORE_BYTES	8

struct store {
	char *address;
	size_t size;
	char old[STORE_BYTES], new[STORE_BYTES];
	bool withheld;
};

/**
 * struct store_buffer - the stores of one fiber that others need not see yet
 * @nr_ordered: so many of the first must be seen before any later one
 * @last: where the newest store starts, which may be in several pieces
 * @withheld: some are out of memory
 */
static struct store_buffer {
	struct fiber *owner;
	struct store all[MAX_STORES];
	int count, nr_ordered, last;
	bool withheld;
} buffer;

void publish_stores(void)
{
	if (buffer.owner == self && !buffer.withheld)
		buffer.owner = NULL;
}

bool is_recording(void)
{
	if (buffer.withheld)
		return false;
	return self->records_stores || (self->hold_here && !held_fiber);
}

void record_store(void *address, size_t size)
{
	if (!is_recording())
		return;
	if (buffer.owner != self || buffer.count + size / STORE_BYTES >= MAX_STORES) {
		buffer.owner = self;
		buffer.count = 0;
		buffer.nr_ordered = 0;
	}
	self->after_rmw = false;
	buffer.last = buffer.count;
	for (size_t done = 0; done < size && buffer.count < MAX_STORES; done += STORE_BYTES) {
		struct store *store = &buffer.all[buffer.count++];

		*store = (struct store){ (char *)address + done, min(size - done, STORE_BYTES) };
		memcpy(store->old, store->address, store->size);
	}
}

void order_stores(void)
{
	if (buffer.owner == self)
		buffer.nr_ordered = buffer.count;
}

/* Earlier stores are seen before later ones, but all may still be late. */
void smp_wmb(void)
{
	order_stores();
	interleave("at a barrier");
}

/* Loads are in order here, but for those of a seqcount: see seqcount.c. */
void smp_rmb(void)
{
	self->begin_is_unordered = false;
	self->sequence_read = NULL;
	interleave("at a barrier");
}

/* No later load passes an earlier store. */
void smp_mb(void)
{
	publish_stores();
	/* Nor an earlier load. */
	smp_rmb();
}

/* This orders nothing unless a read-modify-write follows. */
void smp_mb__before_atomic(void)
{
	self->before_rmw = true;
}

/* This orders nothing after atomic_set(), which is a plain store. */
void smp_mb__after_atomic(void)
{
	if (self->after_rmw)
		smp_mb(); /* as in Linux, a full barrier */
}

void rmw_begin(void)
{
	interleave("before an atomic operation");
	self->in_rmw = true;
}

/* One that writes back what it has read is no more than a load. */
void rmw_end(bool changed, bool full_barrier)
{
	if (changed || full_barrier || self->before_rmw) {
		publish_stores();
		self->sequence_read = NULL;
	}
	self->in_rmw = false;
	self->before_rmw = false;
	self->after_rmw = true;
	interleave("after an atomic operation");
}

/* Whoever spins is waiting for the fiber that is held. */
void cpu_relax(void)
{
	self->sequence_read = NULL;
	AWAIT(!held_fiber, "another CPU");
}

/* Stores to one place are seen in order. */
static bool is_overwritten_by_last(const struct store *store)
{
	const struct store *end = &buffer.all[buffer.count - 1];

	return store->address < end->address + end->size &&
	       store->address + store->size > buffer.all[buffer.last].address;
}

static bool may_withhold(int n, enum delay delay)
{
	if (delay == DELAY_ALL)
		return true;
	return n >= buffer.nr_ordered && n < buffer.last && !is_overwritten_by_last(&buffer.all[n]);
}

int stores_to_withhold(enum delay delay)
{
	int count = 0;

	for (int n = 0; buffer.owner == self && n < buffer.count; n++)
		count += may_withhold(n, delay);
	return count;
}

void withhold_stores(enum delay delay)
{
	if (buffer.owner != self)
		return;
	for (int n = buffer.count - 1; n >= 0; n--) {
		struct store *store = &buffer.all[n];

		store->withheld = may_withhold(n, delay);
		if (store->withheld) {
			memcpy(store->new, store->address, store->size);
			memcpy(store->address, store->old, store->size);
		}
	}
	buffer.withheld = true;
}

void reveal_stores(void)
{
	if (!buffer.withheld)
		return;
	for (const struct store *store = buffer.all; store < buffer.all + buffer.count; store++)
		if (store->withheld)
			memcpy(store->address, store->new, store->size);
	buffer.withheld = false;
	buffer.owner = NULL;
}

void reveal_stores_of(const struct fiber *fiber)
{
	if (buffer.owner == fiber)
		reveal_stores();
}
