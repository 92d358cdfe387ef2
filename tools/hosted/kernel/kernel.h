/* SPDX-License-Identifier: GPL-2.0 */
/* The stand-in kernel as its users see it: a machine, its time, its tasks and its cgroups. */
#ifndef HOSTED_KERNEL_H
#define HOSTED_KERNEL_H

#include "../tree.h"
#include "fiber.h"

#define MAX_CPUS	128

/**
 * struct machine - what to boot
 * @cpus: possible CPUs, all online at first
 * @clock: sched_clock() at boot
 * @skew: each CPU's clock is this many ns ahead of the one before
 * @psi: the value of psi= on the command line; NULL to switch PSI on in the usual way
 * @no_cgroup_pressure: cgroup_disable=pressure
 * @no_irq_time: IRQ time accounting is switched off at run time
 * @housekeeping: kernel threads run on the last CPU, not where they were woken
 */
struct machine {
	int cpus;
	u64 clock, skew;
	const char *psi;
	bool no_cgroup_pressure, no_irq_time, housekeeping;
};

/**
 * struct group - a cgroup
 * @path: "/" for the root, which is the system
 * @files: its pressure files
 * @hidden: cgroup.pressure is 0
 * @ledger: the observer's
 */
struct group {
	struct cgroup cgroup;
	struct css_set set;
	struct group *parent, *next;
	char path[64];
	struct kernfs_node files[NR_RESOURCES];
	bool hidden;
	struct ledger *ledger;
};

/**
 * struct task - a task, with the scheduler's own knowledge of it
 * @core: what PSI sees, and may get wrong
 * @started: it has been woken once
 * @runnable: it is running or would like to
 * @iowait: it sleeps until I/O completes
 * @memstalls: how many memory stalls it is in
 * @memstall_flags: what PSI asked it to keep for each of those
 */
struct task {
	struct task_struct core;
	struct group *group;
	struct task *next;
	bool started, runnable, iowait;
	int memstalls;
	unsigned long memstall_flags[3];
};

struct handle;

/**
 * struct observer - who is told what happens
 * @elapse: time is about to pass, with every task as it is
 * @working: a work item that PSI set up for this group is about to run
 * @waking: a kernel thread has been woken, and is about to go on
 * @event: a poller has been woken, and found POLLPRI
 * @released: the held fiber goes on
 * @complaint: PSI has logged an error
 */
struct observer {
	void (*elapse)(u64 ns);
	void (*working)(struct group *group);
	void (*waking)(struct task *thread);
	void (*event)(struct handle *handle);
	void (*released)(void);
	void (*complaint)(const char *text);
};

/* boot.c */
extern const struct tree *tree;
extern const struct observer *observer, silent_observer;
extern struct machine machine;
extern struct task caller;
extern const struct cred all_capabilities;

/** load_build() - load what ../build has made, or exit */
const struct tree *load_build(const char *path);
void kernel_boot(const struct tree *build, const struct machine *wanted);

/** settle() - from the main fiber, let all happen that is due by now */
void settle(void);

/* clock.c */
extern u64 now, jiffy;
/* How often PSI's own timers have fired, which leaves out those of delayed work. */
extern unsigned long timer_interrupts;
extern unsigned long clock_reads;

void clock_boot(void);

/** advance() - let time pass; timers fire on time, unless the machine is @frozen */
void advance(u64 ns, bool frozen);

/* lock.c */
void expect_no_locks(void);
void run_rcu_callbacks(void);

/* memory.c */
/* The allocation that this counts down to 0 fails. */
extern int failing_allocation;

void memory_boot(void);
bool allocation_fails(void);
int live_allocations(void);

/** pin() - the kernel refers to this object, so it must not be freed or set up anew */
void pin(const void *object, const char *why);
void unpin(const void *object);
void expect_unpinned(const void *start, size_t size, const char *act);
void expect_initialised(u32 mark, const char *what);

/* sched.c */
extern struct task *tasks;

void sched_boot(void);
void task_init(struct task *task, struct group *group, int cpu, const char *name);
struct task *task_create(struct group *group, int cpu, const char *name);

/** running_on() - the task that is on that CPU, or NULL if it is idle */
struct task *running_on(int cpu);

/**
 * claim() - keep other fibers from scheduling on the task's CPU, and on another
 * @task: the task
 * @other_cpu: or -1
 *
 * The sched_*() calls need it. It stands in for the locks that PSI does not see.
 */
void claim(struct task *task, int other_cpu);
void unclaim(void);

void sched_wake(struct task *task, int cpu);

/** sched_block() - the first half of going to sleep; sched_switch() is the second */
void sched_block(struct task *task, bool iowait, bool delayed);

/** sched_switch() - put a task of that CPU on it, or NULL to leave it idle */
void sched_switch(int cpu, struct task *next);
void sched_finish_dequeue(struct task *task);
void sched_migrate(struct task *task, int cpu);
void sched_requeue(struct task *task);
void sched_memstall(struct task *task, bool enter);
void sched_interrupt(int cpu, u64 ns);
void sched_tick(int cpu);
void sched_set_online(int cpu, bool online);

/* thread.c */
/* Asked at each interleave() of a kernel thread that is in PSI's code. */
extern bool (*hold_thread_here)(const char *where);

/** start_thread() - a thread of the stand-in kernel's own, bound to a CPU */
struct task *start_thread(int (*function)(void *), void *data, int cpu, const char *name);

/** psi_thread() - the @n'th of the live threads that PSI has created, or NULL */
struct task *psi_thread(int n);

/** poll_forget() - take a poller off its wait queues */
void poll_forget(poll_table *table);

/* cgroup.c */
extern struct group root_group;
/* The group that PSI is setting up. */
extern struct group *new_group;
extern struct mutex cgroup_mutex;

/** is_within() - whether @group is @top or lies below it */
bool is_within(const struct group *group, const struct group *top);

/** cgroup_mkdir() - a new group, or an ERR_PTR() */
struct group *cgroup_mkdir(struct group *parent, const char *name);
void cgroup_rmdir(struct group *group);
void cgroup_set_pressure(struct group *group, bool enable);
void cgroup_attach(struct task *task, struct group *group);

#endif
