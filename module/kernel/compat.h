/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels. Stable series backport PSI changes, so
 * these go by what the headers and the configuration show, never by version.
 * PSISCOPE_HAVE_* come from ../compat.mk.
 */
#ifndef PSISCOPE_COMPAT_H
#define PSISCOPE_COMPAT_H

#include <linux/kallsyms.h>
#include <linux/mutex.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>
/* Last: it relies on others to have included what it needs. */
#include <linux/psi_types.h>

#include "../core/layout.h"

/*
 * "sched/psi: Optimize psi_group_change() cpu_clock() usage" replaced the
 * sequence counter at the head of psi_group_cpu with one per CPU, psi_seq.
 */
#define PSISCOPE_SEQ_IN_GROUP	(offsetof(struct psi_group_cpu, tasks) != 0)
static_assert(!PSISCOPE_SEQ_IN_GROUP ||
	      offsetof(struct psi_group_cpu, tasks) == sizeof(seqcount_t),
	      "struct psi_group_cpu begins with something unknown");

static inline seqcount_t __percpu *
psiscope_seq_of(struct psi_group *group, seqcount_t __percpu *psi_seq)
{
	if (PSISCOPE_SEQ_IN_GROUP)
		return (seqcount_t __percpu *)group->pcpu;
	return psi_seq;
}

/* Before "sched/psi: Rename existing poll members in preparation". */
#ifndef PSISCOPE_HAVE_RTPOLL
#define rtpoll_trigger_lock	trigger_lock
#define rtpoll_triggers		triggers
#define rtpoll_next_update	polling_next_update
#define rtpoll_until		polling_until
#endif

/*
 * An aggregator's triggers. PSI_AVGS has no list, and so gives NULL, before
 * "sched/psi: Allow unprivileged polling of N*2s period".
 */
static inline struct list_head *psiscope_triggers_of(struct psi_group *group, int aggregator)
{
#ifdef PSISCOPE_HAVE_AVG_TRIGGERS
	if (aggregator == PSI_AVGS)
		return &group->avg_triggers;
#endif
	return aggregator == PSI_POLL ? &group->rtpoll_triggers : NULL;
}

/*
 * What the seq_file of a trigger's open file points to. A cgroup's trigger does not
 * know that before "sched/psi: use kernfs polling functions for PSI trigger polling".
 */
static inline const void *psiscope_trigger_handle(const struct psi_trigger *trigger)
{
#ifdef PSISCOPE_HAVE_TRIGGER_FILE
	if (trigger->of)
		return trigger->of;
#endif
	return trigger;
}

#ifdef CONFIG_IRQ_TIME_ACCOUNTING
#define PSISCOPE_KERNEL_IRQ_FULL	PSI_IRQ_FULL
#else
#define PSISCOPE_KERNEL_IRQ_FULL	PSISCOPE_ABSENT
#endif

static const struct psiscope_layout psiscope_kernel_layout __maybe_unused = {
	.index = {
		PSI_IO_SOME, PSI_IO_FULL, PSI_MEM_SOME, PSI_MEM_FULL,
		PSI_CPU_SOME, PSI_CPU_FULL, PSISCOPE_KERNEL_IRQ_FULL, PSI_NONIDLE
	},
	.oncpu = NR_PSI_STATES,
};

/* These are copied as they are, so a kernel that moves them must not build. */
#define PSISCOPE_SAME(a, b)	static_assert((int)(a) == (int)(b))
PSISCOPE_SAME(PSI_ONCPU, BIT(NR_PSI_STATES));
PSISCOPE_SAME(PSI_NONIDLE, 6 + IS_ENABLED(CONFIG_IRQ_TIME_ACCOUNTING));
PSISCOPE_SAME(PSI_AVGS, PSISCOPE_AVGS);
PSISCOPE_SAME(PSI_POLL, PSISCOPE_POLL);
PSISCOPE_SAME(NR_PSI_TASK_COUNTS, PSISCOPE_NR_COUNTS);
PSISCOPE_SAME(TSK_IOWAIT, BIT(PSISCOPE_IOWAIT));
PSISCOPE_SAME(TSK_MEMSTALL, BIT(PSISCOPE_MEMSTALL));
PSISCOPE_SAME(TSK_RUNNING, BIT(PSISCOPE_RUNNING));
PSISCOPE_SAME(TSK_MEMSTALL_RUNNING, BIT(PSISCOPE_MEMSTALL_RUNNING));
PSISCOPE_SAME(TSK_ONCPU, BIT(PSISCOPE_TASK_ONCPU));

/*
 * A flag found by name may be an int, an int that Clang has shrunk to a byte,
 * or a static key (sched_clock_irqtime, in newer kernels), which begins with
 * an int. On a little-endian machine the first byte serves for all three.
 */
static inline enum psiscope_answer psiscope_read_flag(const void *flag)
{
	bool set;

	if (!flag)
		return PSISCOPE_UNKNOWN;
	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		set = READ_ONCE(*(const int *)flag);
	else
		set = READ_ONCE(*(const u8 *)flag);
	return set ? PSISCOPE_YES : PSISCOPE_NO;
}

/* The mutex that guards the rows of PSI_AVGS or of PSI_POLL. */
static inline struct mutex *psiscope_lock_of(struct psi_group *group, int aggregator)
{
	return aggregator == PSI_AVGS ? &group->avgs_lock : &group->rtpoll_trigger_lock;
}

/* Both kinds of mutex keep flags in the low bits of the owner's address. */
static inline struct task_struct *psiscope_mutex_owner(struct mutex *lock)
{
#ifdef CONFIG_PREEMPT_RT
	unsigned long owner = (unsigned long)READ_ONCE(lock->rtmutex.owner);
#else
	unsigned long owner = atomic_long_read(&lock->owner);
#endif

	return (struct task_struct *)(owner & ~7UL);
}

/*
 * The cfs_rq that @entity is on, which steps to its parent; or NULL at the top,
 * where cpu.max cannot be set. A task group is freed after a grace period.
 */
static inline const void *psiscope_limited_queue(const struct sched_entity **entity)
{
#ifdef CONFIG_CFS_BANDWIDTH
	const void *queue = READ_ONCE((*entity)->cfs_rq);

	*entity = READ_ONCE((*entity)->parent);
	if (*entity)
		return queue;
#endif
	return NULL;
}

/*
 * Whether cpu.max holds back a runnable task now. Before "sched/fair: Switch to
 * task based throttle model", it is the task's group that leaves the queue.
 */
static inline bool psiscope_task_throttled(const struct task_struct *task)
{
#if defined(CONFIG_CFS_BANDWIDTH) && defined(PSISCOPE_HAVE_TASK_THROTTLE)
	return READ_ONCE(task->throttled);
#else
	const struct sched_entity *entity = &task->se;

	/* A real-time task's entity is on no queue. */
	while (READ_ONCE(task->se.on_rq) && psiscope_limited_queue(&entity)) {
		if (!READ_ONCE(entity->on_rq))
			return true;
	}
	return false;
#endif
}

/* The head of struct cgrp_cset_link, which is private, and the same in every kernel so far. */
struct psiscope_cset_link {
	struct cgroup *cgroup;
	struct css_set *cset;
	struct list_head node;
};

/*
 * Of two callbacks for kallsyms_on_each_symbol(), the one that it takes: "kallsyms:
 * Delete an unused parameter related to {module_}kallsyms_on_each_symbol()".
 */
#define psiscope_symbol_callback(plain, with_module)				\
	__builtin_choose_expr(__same_type(&kallsyms_on_each_symbol,		\
					  int (*)(typeof(plain) *, void *)),	\
			      plain, with_module)

/* UML, for one, can neither probe a function nor find its arguments. */
#if defined(CONFIG_KRETPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
#define PSISCOPE_CAN_PROBE	1
#define psiscope_argument	regs_get_kernel_argument
#else
#define PSISCOPE_CAN_PROBE	0
static inline unsigned long psiscope_argument(struct pt_regs *regs, int n)
{
	return 0;
}
#endif

#endif
