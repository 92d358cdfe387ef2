/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threads of control that take turns. The program's own stack is the main fiber,
 * and the others run only while it waits, so a run has no chance in it.
 */
#ifndef HOSTED_FIBER_H
#define HOSTED_FIBER_H

#include <ucontext.h>

#include "../standin/services.h"

#define STACK_BYTES	(256 << 10)

/**
 * struct fiber - a thread of control, which lies just above its stack
 * @run: NULL once it has ended, when the fiber is free to be used again
 * @task: what PSI sees as "current"
 * @cpu: where it runs
 * @remote: it calls the scheduler's hooks from @cpu, not from their task's CPU
 * @atomic: how many sections without preemption it is in
 * @rcu: how many RCU read sections
 * @mutexes: how many it holds
 * @irq_locks: how many spinlocks it holds that an interrupt can take
 * @rq_locks: how many of those are a run queue's
 * @softirqs_off: how many local_bh_disable() are in force
 * @in_timer: it runs a timer's function
 * @records_stores: kernel/order.c is to record them, though it will not be held
 * @in_rmw: it is within an atomic read-modify-write
 * @before_rmw: smp_mb__before_atomic() waits for one
 * @after_rmw: it has stored nothing since one
 * @sequence_read: the seqcount that it found at @sequence, with no read barrier since
 * @begin_is_unordered: it has begun to read under a seqcount, with no barrier since
 * @odd_reads: how often in a row it has found a seqcount odd
 * @has_read_clock: it has read a clock at @clock_read, since it last locked a run queue
 * @entered_seqcount: when it last began to write under one
 * @asleep: it does not run until someone clears this
 * @waits_for: in words, while it is in AWAIT()
 * @hold_here: asked at each interleave() whether to hold the fiber there
 */
struct fiber {
	void (*run)(void *argument);
	void *argument;
	struct task_struct *task;
	int cpu, atomic, rcu, mutexes, irq_locks, rq_locks, softirqs_off;
	bool remote, irqs_off, in_timer;
	bool records_stores, in_rmw, before_rmw, after_rmw;
	const seqcount_t *sequence_read;
	unsigned int sequence, odd_reads;
	bool begin_is_unordered, has_read_clock;
	u64 clock_read, entered_seqcount;
	bool asleep;
	const char *waits_for;
	bool (*hold_here)(const char *where);
	struct fiber *next;
	ucontext_t context;
};

/* The fiber that runs, the first of the list of all, and the one that is held, if any. */
extern struct fiber *self, main_fiber, *held_fiber;

/* Called in a fiber that has come to its end or must wait, and when the held one is released. */
extern struct fiber_hooks {
	void (*ended)(void);
	void (*waits)(void);
	void (*released)(struct fiber *fiber);
} fiber_hooks;

/** fiber_start() - a fiber that will run once the main one waits */
struct fiber *fiber_start(void (*run)(void *argument), void *argument);

/** fiber_sleep() - stop until fiber_wake() */
void fiber_sleep(void);
void fiber_wake(struct fiber *fiber);

/** run_fibers() - from the main fiber, run the others until none can go on */
void run_fibers(void);

/** release_fiber() - let the held fiber go on; false if there is none */
bool release_fiber(void);

void fiber_wait(const char *what);
void fiber_waited(void);

/* Let the others run until a condition holds. A held fiber is released if it is in the way. */
#define AWAIT(condition, what) do {	\
	while (!(condition))		\
		fiber_wait(what);	\
	fiber_waited();			\
} while (0)

#endif
