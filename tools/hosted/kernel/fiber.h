/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threads of control that take turns. The program's own stack is the main fiber,
 * and the others run only while it waits, so a run has no chance in it.
 */
#ifndef HOSTED_FIBER_H
#define HOSTED_FIBER_H

#include <ucontext.h>

#include "../standin/services.h"

/**
 * struct fiber - a thread of control
 * @run: NULL once it has ended, when the fiber is free to be used again
 * @task: what PSI sees as "current"
 * @cpu: where it runs
 * @atomic: how many sections without preemption it is in
 * @rcu: how many RCU read sections
 * @mutexes: how many it holds
 * @asleep: it does not run until someone clears this
 * @waits_for: in words, while it is in AWAIT()
 * @hold_here: asked at each interleave() whether to hold the fiber there
 */
struct fiber {
	void (*run)(void *argument);
	void *argument;
	struct task_struct *task;
	int cpu, atomic, rcu, mutexes;
	bool asleep;
	const char *waits_for;
	bool (*hold_here)(const char *where);
	struct fiber *next;
	ucontext_t context;
};

/* The fiber that runs, the first of the list of all, and the one that is held, if any. */
extern struct fiber *self, main_fiber, *held_fiber;

/* Called in a fiber that has come to its end, and when the held one is released. */
extern struct fiber_hooks {
	void (*ended)(void);
	void (*released)(void);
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
