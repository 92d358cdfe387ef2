/* SPDX-License-Identifier: GPL-2.0 */
/* One build of a tree's PSI, as the rest of the kernel sees it: all that tests can reach. */
#ifndef HOSTED_TREE_H
#define HOSTED_TREE_H

#include "standin/cgroup.h"

/* A release series, as a number that grows. */
#define SERIES(major, minor)	((major) * 1000 + (minor))

enum resource { RES_IO, RES_MEMORY, RES_CPU, RES_IRQ, NR_RESOURCES };

/**
 * struct tree - the entry points, with the differences between versions taken out
 * @series: from the Makefile, or 0 if that does not say
 * @hz: CONFIG_HZ
 * @traced: every access to memory calls kernel/trace.c first
 * @irq_time: CONFIG_IRQ_TIME_ACCOUNTING, in a tree whose scheduler passes IRQ time to PSI
 * @irq_time_by_caller: the scheduler works out how much is new, as before ddae0ca2a8fe
 * @default_off: CONFIG_PSI_DEFAULT_DISABLED
 * @delayed_dequeue: the scheduler may leave a task that blocks on its run queue
 * @proxy_exec: the scheduler may block a task that is not on the CPU
 * @irq_time_switch: PSI can tell that IRQ time accounting is off
 * @unprivileged: there are triggers without CAP_SYS_RESOURCE
 * @cpu_full: the cpu file has a line "full"
 * @hiding: there is cgroup.pressure
 * @cgroup_switch: there is cgroup_disable=pressure
 * @percpu_start: the image of the per-CPU variables
 * @percpu_end: its end
 * @parameter: offer a word of the command line; false if it was not taken
 * @task_tick: NULL, unless the tick samples a running reclaimer, as in 5.10
 * @start_monitor: NULL where @trigger_create starts the thread by itself
 */
struct tree {
	int series, hz;
	bool traced, irq_time, irq_time_by_caller, default_off, delayed_dequeue, proxy_exec;
	bool irq_time_switch, unprivileged, cpu_full, hiding, cgroup_switch;
	char *percpu_start, *percpu_end;

	bool (*parameter)(char *word);
	void (*init)(void);
	void (*initcalls)(void);
	bool (*disabled)(void);

	void (*enqueue)(struct task_struct *task, int flags);
	void (*dequeue)(struct task_struct *task, int flags);
	void (*ttwu_dequeue)(struct task_struct *task);
	void (*sched_switch)(struct task_struct *prev, struct task_struct *next, bool sleep);
	void (*account_irqtime)(struct rq *rq, struct task_struct *curr, struct task_struct *next);
	void (*task_tick)(struct rq *rq);
	void (*memstall_enter)(unsigned long *flags);
	void (*memstall_leave)(unsigned long *flags);

	int (*cgroup_alloc)(struct cgroup *cgroup);
	void (*cgroup_free)(struct cgroup *cgroup);
	void (*cgroup_enable)(struct cgroup *cgroup, bool enable);
	void (*move_task)(struct task_struct *task, struct css_set *to);

	int (*show)(struct seq_file *seq, struct cgroup *cgroup, enum resource resource);
	void *(*trigger_create)(struct cgroup *cgroup, char *text, enum resource resource,
				struct kernfs_open_file *of, bool *needs_monitor);
	int (*start_monitor)(struct cgroup *cgroup);
	void (*trigger_destroy)(void *trigger);
	__poll_t (*trigger_poll)(void **trigger, struct file *file, poll_table *table);
};

/* The one symbol that a build exports. */
extern const struct tree hosted_tree ATTRIBUTE(visibility("default"));

#endif
