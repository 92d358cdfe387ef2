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
 * @unstable_clock: the kernel knows that, so cpu_clock() reads the clock of the CPU that
 *	it is asked for, not the caller's
 * @clock_cost: the time that passes after each reading of a clock
 * @psi: the value of psi= on the command line; NULL to switch PSI on in the usual way
 * @no_cgroup_pressure: cgroup_disable=pressure
 * @no_irq_time: IRQ time accounting is switched off at run time
 * @housekeeping: kernel threads run on the last CPU, not where they were woken
 */
struct machine {
	int cpus;
	u64 clock, skew, clock_cost;
	const char *psi;
	bool unstable_clock, no_cgroup_pressure, no_irq_time, housekeeping;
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
 * @tick: a tick has sampled this reclaimer; @whole if nothing has changed since the last
 * @working: a work item that PSI set up for this group is about to run
 * @waking: a kernel thread has been woken, and is about to go on
 * @event: a poller has been woken, and found POLLPRI
 * @released: the held fiber goes on
 * @complaint: PSI has logged an error
 */
struct observer {
	void (*elapse)(u64 ns);
	void (*tick)(struct task *task, bool whole);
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
/* The time that passes now is a clock_cost, in the middle of some operation. */
extern bool kernel_is_busy;

void clock_boot(void);

/** advance() - let time pass; timers fire on time, unless the machine is @frozen */
void advance(u64 ns, bool frozen);

/** next_own_timer() - when the first of PSI's own timers is due, or 0 if none is pending */
u64 next_own_timer(void);

/** fire_next_timer() - run the timer that is due first; there must be one */
void fire_next_timer(void);

/* context.c */
bool is_preemptible(const struct fiber *fiber);
void expect_no_locks(void);

/* cred.c */
extern const struct cred all_capabilities;

/* lock.c: the bits of a lock's usage */
enum {
	USED_FOR_RQ		= 0x01,
	USED_IN_IRQ		= 0x02,
	USED_IN_TIMER		= 0x04,
	USED_WITH_IRQS_ON	= 0x08,
	USED_WITH_TIMERS_ON	= 0x10,
};

/* seqcount.c */
/* A writer has entered a seqcount later than the last time that it read the clock. */
extern bool stale_clock_written;

/* rcu.c */
void run_rcu_callbacks(void);

/* order.c */
/* Which of a fiber's stores others do not see: any since a full barrier, or all but the newest. */
enum delay { DELAY_ALL, DELAY_ALL_BUT_LAST, NR_DELAYS };

/** is_recording() - whether some of the running fiber's stores may come to be withheld */
bool is_recording(void);

/** record_store() - the running fiber is about to write there */
void record_store(void *address, size_t size);

/** publish_stores() - all that the running fiber has written can be seen by others */
void publish_stores(void);

/** stores_to_withhold() - how many of the running fiber's stores may be delayed in that way */
int stores_to_withhold(enum delay delay);

/** withhold_stores() - take them out of memory, just before the fiber is held */
void withhold_stores(enum delay delay);

/** reveal_stores() - put them back, if any are withheld */
void reveal_stores(void);
void reveal_stores_of(const struct fiber *fiber);

/* trace.c: what it gives to interleave() */
extern const char *const before_a_load, *const before_a_store;

/* memory.c */
/* The allocation that this counts down to 0 fails. */
extern int failing_allocation;
/* The byte that fills memory which is not zeroed. */
extern u8 garbage;

void memory_boot(void);
bool allocation_fails(void);
int live_allocations(void);

/** pin() - the kernel refers to this object, so it must not be freed or set up anew */
void pin(const void *object, const char *why);
void unpin(const void *object);
void expect_unpinned(const void *start, size_t size, const char *act);
void expect_initialised(u32 mark, const char *what);

/* cpu.c */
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
bool is_claimed(int cpu);
void sched_interrupt(int cpu, u64 ns);
void sched_set_online(int cpu, bool online);

/* sched.c */
void sched_wake(struct task *task, int cpu);

/** sched_prepare_to_block() - a running task has set its state, and has not called schedule() */
void sched_prepare_to_block(struct task *task, bool iowait);

/**
 * struct sleep - how a task leaves its run queue
 * @iowait: until I/O completes
 * @delayed: the fair class keeps it there for now
 * @special: it stops or exits
 */
struct sleep {
	bool iowait, delayed, special;
};

/** sched_block() - the first half of going to sleep; sched_switch() is the second */
void sched_block(struct task *task, struct sleep how);

/** sched_switch() - put a task of that CPU on it, or NULL to leave it idle */
void sched_switch(int cpu, struct task *next);

/* Who ends a delayed dequeue. The fair class tells PSI nothing; the others call dequeue_task(). */
enum finisher { BY_FAIR_CLASS, BY_WAIT_TASK_INACTIVE, BY_CLASS_CHANGE, NR_FINISHERS };

void sched_finish_dequeue(struct task *task, enum finisher by);
void sched_migrate(struct task *task, int cpu);

/* Why a task is taken off its run queue and put straight back. Each has flags of its own. */
enum change { NEW_NICE, NEW_NODE, NEW_GROUP, NEW_CLASS, NR_CHANGES };

void sched_requeue(struct task *task, enum change change);
void sched_memstall(struct task *task, bool enter);
void sched_tick(int cpu);

/* thread.c */
/* Asked at each interleave() of a kernel thread that is in PSI's code. */
extern bool (*hold_thread_here)(const char *where);

/** start_thread() - a thread of the stand-in kernel's own, bound to a CPU */
struct task *start_thread(int (*function)(void *), void *data, int cpu, const char *name);

/** psi_thread() - the @n'th of the live threads that PSI has created, or NULL */
struct task *psi_thread(int n);

/** wake_thread() - wake it if it sleeps in one of the @states; returns whether it did */
int wake_thread(struct task_struct *task, unsigned int states);
void expect_may_wake(void);

/* work.c */
extern unsigned long works_armed_by_themselves;

/* wait.c */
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
