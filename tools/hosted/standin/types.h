/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's objects, as far as PSI may look into them. Only members that we
 * keep true are here: a tree that wants another does not compile.
 */
#ifndef STANDIN_TYPES_H
#define STANDIN_TYPES_H

#include "compiler.h"

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef long long s64;
typedef __PTRDIFF_TYPE__ ssize_t;
typedef __INT64_TYPE__ loff_t;
typedef s64 ktime_t;
typedef unsigned int gfp_t, __poll_t;

#define NSEC_PER_USEC		1000L
#define NSEC_PER_MSEC		1000000L
#define NSEC_PER_SEC		1000000000L

/* Marks an object whose initialiser has run. */
#define INITIALISED		0x1a2b3c4d

/* Room in a task, a run queue and a cgroup for members that a user's header adds. */
#define SPARE_WORDS		16

struct fiber;
struct cgroup;

typedef struct {
	unsigned int sequence;
} seqcount_t;

/* @usage has the contexts in which a spinlock has been taken, and @held_as its owner's copy. */
struct lock {
	struct fiber *owner, *last_owner;
	u32 mark, usage, held_as;
};

typedef struct lock spinlock_t, raw_spinlock_t;

struct mutex {
	struct lock lock;
};

struct rcu_head {
	void (*func)(struct rcu_head *head);
};

/* Its waiters are kept apart from it. */
typedef struct wait_queue_head {
	u32 mark;
} wait_queue_head_t;

struct timer_list {
	void (*function)(struct timer_list *timer);
	unsigned long expires;
	u32 mark;
	bool pending, for_work;
};

struct work_struct;
typedef void (*work_func_t)(struct work_struct *work);

/* @owner is the cgroup that was being made when the work was set up. */
struct work_struct {
	work_func_t func;
	struct cgroup *owner;
	int cpu;
	u32 mark;
	bool pending, cancelling;
};

struct delayed_work {
	struct work_struct work;
	struct timer_list timer;
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

#define CAP_SYS_ADMIN		21
#define CAP_SYS_NICE		23
#define CAP_SYS_RESOURCE	24

typedef struct {
	unsigned int val;
} kuid_t;

struct user_namespace {
	struct user_namespace *parent;
	kuid_t owner;
};

struct cred {
	u64 cap_effective, cap_permitted;
	struct user_namespace *user_ns;
	kuid_t uid, euid, fsuid;
};

#define TASK_RUNNING		0
#define TASK_INTERRUPTIBLE	1
#define TASK_UNINTERRUPTIBLE	2
#define TASK_NORMAL		(TASK_INTERRUPTIBLE | TASK_UNINTERRUPTIBLE)
#define __TASK_STOPPED		4
#define TASK_WAKING		0x200
#define TASK_IDLE		(TASK_UNINTERRUPTIBLE | 0x400)
#define TASK_ON_RQ_QUEUED	1
#define TASK_ON_RQ_MIGRATING	2
#define PF_IDLE			0x2
#define PF_WQ_WORKER		0x20
#define PF_KTHREAD		0x200000

struct sched_entity {
	bool sched_delayed;
};

struct task_struct {
	int pid;
	char comm[16];
	unsigned int __state, flags, psi_flags;
	int cpu, on_cpu, on_rq;
	int policy, rt_priority;
	unsigned int in_iowait:1, in_memstall:1, sched_psi_wake_requeue:1;
	struct sched_entity se;
	struct sched_statistics { } stats;
	struct css_set *cgroups;
	const struct cred *cred;
	raw_spinlock_t pi_lock;
	u64 spare[SPARE_WORDS];
};

struct rq {
	raw_spinlock_t lock;
	struct task_struct *curr, *donor, *idle;
	u64 clock, psi_irq_time;
	int cpu;
	u64 spare[SPARE_WORDS];
};

struct rq_flags {
	unsigned long flags;
};

/* Why a task joins or leaves a run queue. The values are ours. */
enum {
	ENQUEUE_WAKEUP = 0x01,		DEQUEUE_SLEEP = 0x01,
	ENQUEUE_RESTORE = 0x02,		DEQUEUE_SAVE = 0x02,
	ENQUEUE_MOVE = 0x04,		DEQUEUE_MOVE = 0x04,
	ENQUEUE_NOCLOCK = 0x08,		DEQUEUE_NOCLOCK = 0x08,
	ENQUEUE_DELAYED = 0x10,		DEQUEUE_DELAYED = 0x10,
	ENQUEUE_CLASS = 0x20,		DEQUEUE_CLASS = 0x20,
	ENQUEUE_HEAD = 0x40,		DEQUEUE_SPECIAL = 0x40,
	ENQUEUE_MIGRATED = 0x80,
	ENQUEUE_INITIAL = 0x100,
	ENQUEUE_RQ_SELECTED = 0x200,
	/* These never reach PSI's hooks. */
	ENQUEUE_MIGRATING = 0x400,	DEQUEUE_MIGRATING = 0x400,
	DEQUEUE_THROTTLE = 0x800,
};

#define FMODE_READ		0x1
#define FMODE_WRITE		0x2

struct inode;

struct file {
	const struct cred *f_cred;
	unsigned int f_mode;
	void *private_data;
};

struct seq_file {
	struct mutex lock;
	void *private;
	int (*show)(struct seq_file *seq, void *unused);
	struct file *file;
	size_t count;
	char buf[512];
};

#define EPOLLIN			0x001
#define EPOLLPRI		0x002
#define EPOLLOUT		0x004
#define EPOLLERR		0x008
#define EPOLLHUP		0x010
#define EPOLLRDNORM		0x040
#define EPOLLWRNORM		0x100
#define DEFAULT_POLLMASK	(EPOLLIN | EPOLLRDNORM | EPOLLOUT | EPOLLWRNORM)

typedef struct poll_table_struct {
	bool woken;
} poll_table;

/* @event counts the notifications: all of a node's, and those up to a file's last read. */
struct kernfs_node {
	wait_queue_head_t pollers;
	int event;
};

struct kernfs_open_file {
	struct kernfs_node *kn;
	struct file *file;
	int event;
};

/* The second names are those of struct file_operations, which /proc took before 5.6. */
struct proc_ops {
	union {
		int (*proc_open)(struct inode *inode, struct file *file);
		void *open;
	};
	union {
		ssize_t (*proc_read)(struct file *file, char *to, size_t size, loff_t *position);
		void *read;
	};
	union {
		ssize_t (*proc_write)(struct file *file, const char *from, size_t size, loff_t *at);
		void *write;
	};
	union {
		loff_t (*proc_lseek)(struct file *file, loff_t offset, int whence);
		void *llseek;
	};
	union {
		__poll_t (*proc_poll)(struct file *file, poll_table *table);
		void *poll;
	};
	union {
		int (*proc_release)(struct inode *inode, struct file *file);
		void *release;
	};
};

static inline void *ERR_PTR(long error)
{
	return (void *)error;
}

static inline long PTR_ERR(const void *pointer)
{
	return (long)pointer;
}

static inline bool IS_ERR(const void *pointer)
{
	return (long)pointer < 0 && (long)pointer > -4096;
}

#endif
