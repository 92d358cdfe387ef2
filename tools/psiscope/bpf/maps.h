/* SPDX-License-Identifier: GPL-2.0 */
/* What the BPF programs share with their reader. Times are in ns, by bpf_ktime_get_ns(). */
#ifndef PSISCOPE_BPF_MAPS_H
#define PSISCOPE_BPF_MAPS_H

#include "core/ledger.h"

/* No task has these keys. The programs close an account, and the reader retires one. */
#define KEY_CLOSED	U64_MAX
#define KEY_RETIRED	(U64_MAX - 1)

/**
 * struct slot - the state of the account that has the same index; all zeros while that is free
 * @key: whose it is
 * @claims: 1 while it is taken, and for a moment more while another CPU tries to take it
 * @changed: set when a stall begins and when the account is closed; the reader clears it
 */
struct slot {
	u64 key;
	u32 claims;
	u32 changed;
};

/**
 * struct stall_account - one task's stalls of one kind in one cgroup
 * @seq: odd while the rest is being changed
 * @wait: the kind
 * @task: the address of its task_struct, which may have been freed
 * @since: when the stall under way began, or 0
 * @site: the return address that names that stall, or 0
 * @carried: how long it had lasted before the task moved to its present CPU
 * @ledger: the stalls that are over. Its sites are such addresses too, and not yet names.
 */
struct stall_account {
	u32 seq;
	enum psiscope_wait wait;
	u64 task;
	u64 since;
	u64 site;
	u64 carried;
	struct psiscope_ledger ledger;
};

/* The arguments of the program "peek": an account's index, and a part of its stall under way. */
struct peek {
	u64 index;
	u64 from;
	u64 until;
};

/* What that program returns. */
enum peek_result {
	PEEK_OVER,	/* the task is not stalled so any more */
	PEEK_STALLED,
	PEEK_BLAMED,	/* it waits for a CPU, and the spare account has got the holders */
};

/* Addresses of the kernel's text: @from, and all below @until. */
struct text_range {
	u64 from;
	u64 until;
};

/* A process in a cgroup, and a whole disk as MKDEV() numbers it in the kernel. */
struct io_key {
	u64 cgroup;
	u32 pid;
	u32 disk;
};

#define DISK_MINOR_BITS	20

/* By direction, reading first: the bios of an io_key, and for how long io.max @held any back. */
struct io_counts {
	u64 bytes[2];
	u64 requests[2];
	u64 held[2];
	char comm[PSISCOPE_COMM_LEN];
};

/* The most keys that have I/O between two reads. The I/O of any more stays nobody's. */
#define NR_IO_KEYS	4096

#endif
