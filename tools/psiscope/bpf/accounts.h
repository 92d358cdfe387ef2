/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The accounts are an array that the reader maps, so that neither side calls the other. A key
 * has its account in one of a few slots that follow its hash. The programs take free slots, and
 * only the reader frees them.
 *
 * Functions that are not static are verified once, however often they are called. Before
 * Linux 5.12 those take only numbers, and so they pass an account's index.
 */
#ifndef PSISCOPE_BPF_ACCOUNTS_H
#define PSISCOPE_BPF_ACCOUNTS_H

#include "task.h"

/* libbpf takes a hidden function for a static one, which may have pointers as arguments. */
#pragma GCC visibility push(hidden)
#include "core/ledger.c"
#pragma GCC visibility pop

#define WAYS		16
/* 2^64 divided by the golden ratio, which spreads consecutive tids evenly. */
#define GOLDEN_RATIO	0x9e3779b97f4a7c15ULL

/* A power of two, which the loader sets. The account with this index is a spare one, for peek. */
const volatile u32 nr_slots = 1;

/* The stalls that found no free slot. */
u64 no_room;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, u32);
	__type(value, struct slot);
} slots SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, u32);
	__type(value, struct stall_account);
} accounts SEC(".maps");

static __always_inline struct slot *slot_at(u32 index)
{
	return bpf_map_lookup_elem(&slots, &index);
}

/* NULL for the -1 of a search that has failed. */
static __always_inline struct stall_account *account_at(u32 index)
{
	return bpf_map_lookup_elem(&accounts, &index);
}

/* A tid has 22 bits at most. The lower half of a cgroup's id is unique among living cgroups. */
static __always_inline u64 key_of(u64 cgroup, u32 tid, enum psiscope_wait wait)
{
	return cgroup << 32 | wait << 24 | tid;
}

static __always_inline u32 index_of(u64 key, u32 way)
{
	return ((key * GOLDEN_RATIO >> 40) + way) & (nr_slots - 1);
}

__noinline int search_other_ways(u64 key)
{
	for (u32 way = 1; way < WAYS; way++) {
		const struct slot *slot = slot_at(index_of(key, way));

		if (slot && slot->key == key)
			return index_of(key, way);
	}
	return -1;
}

/* Returns the index of the account of @key, or -1. */
static __always_inline int find_slot(u64 key)
{
	const struct slot *first = slot_at(index_of(key, 0));

	if (first && first->key == key)
		return index_of(key, 0);
	return search_other_ways(key);
}

/* Linux 5.10 has no compare-and-swap for BPF. Of two CPUs that both add, at most one reads 1. */
static __always_inline bool try_to_claim(struct slot *slot)
{
	if (slot->claims)
		return false;
	atomic_add(&slot->claims, 1);
	if (READ_ONCE(slot->claims) == 1)
		return true;
	atomic_add(&slot->claims, -1);
	return false;
}

/* Returns the index of a new, zeroed account, or -1. */
__noinline int take_slot(u64 key)
{
	for (u32 way = 0; way < WAYS; way++) {
		struct slot *slot = slot_at(index_of(key, way));

		if (slot && try_to_claim(slot)) {
			slot->key = key;
			return index_of(key, way);
		}
	}
	atomic_add(&no_room, 1);
	return -1;
}

static __always_inline void mark_changed(u32 index)
{
	struct slot *slot = slot_at(index);

	if (slot)
		WRITE_ONCE(slot->changed, 1);
}

/* "seed" holds no lock, and may meet a hook. Unlike two increments, these then still end even. */
static __always_inline void begin_change(struct stall_account *account)
{
	WRITE_ONCE(account->seq, account->seq | 1);
	barrier();
}

static __always_inline void end_change(struct stall_account *account)
{
	barrier();
	WRITE_ONCE(account->seq, (account->seq | 1) + 1);
}

#endif
