/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of the kernel's types as the programs use. libbpf finds each member's place in the
 * running kernel's BTF. A suffix after three underscores names another shape of the same type.
 */
#ifndef PSISCOPE_BPF_KERNEL_H
#define PSISCOPE_BPF_KERNEL_H

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "core/types.h"

#define memcpy	__builtin_memcpy

/* The core compares nothing but tasks' names. Without branches, the verifier has one path. */
static __always_inline bool memcmp(const void *left, const void *right, size_t size)
{
	const u32 *a = left, *b = right;
	u32 differ = 0;

	for (size_t i = 0; i < size / sizeof(u32); i++)
		differ |= a[i] ^ b[i];
	return differ;
}

#define READ_ONCE(x)		(*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value)	(*(volatile typeof(x) *)&(x) = (value))
/* In any stricter order, a recent clang would emit an instruction that Linux 5.10 lacks. */
#define atomic_add(p, value)	((void)__atomic_fetch_add(p, value, __ATOMIC_RELAXED))

#define TASK_ON_RQ_MIGRATING	2
#define PF_WQ_WORKER		0x20
#define PF_KTHREAD		0x200000
#define MAX_RT_PRIO		100
#define REQ_OP_MASK		0xff
#define REQ_OP_WRITE		1

enum psi_task_count { NR_IOWAIT, NR_MEMSTALL, NR_RUNNING, NR_ONCPU, NR_PSI_TASK_COUNTS };

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kernfs_node {
	u64 id;
};

struct psi_group_cpu {
	u64 state_start;
};

struct psi_group {
	struct psi_group_cpu *pcpu;
};

struct cgroup {
	struct kernfs_node *kn;
	struct psi_group *psi;
};

/* Before "psi: dont alloc memory for psi by default". */
struct cgroup___embeds {
	struct psi_group psi;
};

struct bpf_array {
	u32 elem_size;
	void *pptrs[];
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct rq {
	u64 clock;
	int cpu;
};

struct cfs_rq {
	struct rq *rq;
	u64 throttled_clock;
	int throttle_count;
};

struct sched_entity {
	struct sched_entity *parent;
	struct cfs_rq *cfs_rq;
};

struct thread_info {
	u32 cpu;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int flags;
	unsigned int on_rq;
	int prio;
	struct sched_entity se;
	int exit_state;
	unsigned int in_memstall : 1;
	int pid;
	int tgid;
	struct task_struct *group_leader;
	char comm[16];
	unsigned int psi_flags;
	struct css_set *cgroups;
};

/* Before "sched: move CPU field back into thread_info if THREAD_INFO_IN_TASK=y". */
struct task_struct___cpu {
	unsigned int cpu;
};

struct bpf_iter__task {
	struct task_struct *task;
};

struct inode {
	unsigned long i_ino;
};

struct address_space {
	struct inode *host;
};

struct page {
	struct address_space *mapping;
};

struct bio_vec {
	struct page *bv_page;
};

struct bvec_iter {
	u64 bi_sector;
	unsigned int bi_size;
};

struct gendisk {
	int major;
	int first_minor;
};

struct block_device {
	struct gendisk *bd_disk;
};

struct bio {
	struct block_device *bi_bdev;
	unsigned int bi_opf;
	struct bvec_iter bi_iter;
	struct bio_vec *bi_io_vec;
};

/* Before "block: store a block_device pointer in struct bio". */
struct bio___disk {
	struct gendisk *bi_disk;
};

#pragma clang attribute pop

static __always_inline u64 min(u64 a, u64 b)
{
	if (a < b)
		return a;
	return b;
}

static __always_inline u64 max(u64 a, u64 b)
{
	if (a > b)
		return a;
	return b;
}

#endif
