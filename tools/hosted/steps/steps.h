/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps of which tests are made. Each acts on the stand-in kernel, tells the
 * oracle, and writes a line of the schedule. A step first takes those that it
 * needs, such as waking a task that is to run, so any order of steps is valid.
 */
#ifndef HOSTED_STEPS_H
#define HOSTED_STEPS_H

#include "../oracle/oracle.h"

#define ROOT		(&root_group)

/* machine.c */
/** boot_machine() - boot each build in turn; what is left 0 gives one CPU, a minute after reset */
void boot_machine(struct machine wanted);
#define BOOT(...)	boot_machine((struct machine){ __VA_ARGS__ })

/* While this is above 0, steps write no lines. */
extern int muted;

#define say(...)	(muted ? (void)0 : journal(now - machine.clock, __VA_ARGS__))

/** duration() - "1.5 ms" and the like, in one of a few buffers that take turns */
const char *duration(u64 ns);

/* While this is not negative, PSI may log errors, and they are counted here. */
extern int complaints;
extern int allocations_at_boot;

void end_step(void);
void pass(u64 ns);

/** idle_for() - let a time pass in which no task does anything, however long it is */
void idle_for(u64 ns);

/** freeze() - time passes, but no timer fires, as on a virtual machine that is paused */
void freeze(u64 ns);

/** need_32_bits() - skip a trial that is not built for them */
void need_32_bits(void);

/** need_traced_build() - before boot, leave the trial to the build that sees plain accesses */
void need_traced_build(void);

/** act_from() - system calls, wakeups, migrations and requeues are that CPU's from now on */
void act_from(int cpu);

/**
 * pass_until_timer_is_due() - stop just before PSI's next own timer fires, which pass(0) does
 *
 * Return: false, at once, if none is pending.
 */
bool pass_until_timer_is_due(void);

/* races.c */
#define EVERY_POINT	(-1)
/* The same, without the points before loads and stores. */
#define EVERY_CALL	(-2)
/* Each point at which some of its stores may be unseen by others, with those withheld. */
#define EVERY_WEAK_POINT (-3)

/**
 * start_racing() - take a step beside the next ones, and hold it on its way
 * @step: the step
 * @point: how many barriers and the like it passes first, or one of EVERY_* for a trial at each
 *
 * It goes on at stop_racing(), or as soon as another step has to wait for it.
 */
void start_racing(void (*step)(void), int point);

/** race_next_thread() - likewise hold the next of PSI's workers that gets that far */
void race_next_thread(int point);
void stop_racing(void);

/** stop_racing_before_stores_of() - take a step, whose unordered stores the held one will not see */
void stop_racing_before_stores_of(void (*step)(void));

/* tasks.c */
/** task_make() - it sleeps until a step needs it */
struct task *task_make(struct group *group, int cpu);

/** task_wake() - make it runnable, on that CPU if it was asleep; it does not run yet */
void task_wake(struct task *task, int cpu);
void task_run(struct task *task);

/** task_throttle() - leave its CPU idle, though it is runnable */
void task_throttle(struct task *task);

/**
 * struct blocking - how a task goes to sleep
 * @iowait: until I/O completes
 * @delayed: it stays on the run queue, if the tree can do that
 * @special: it stops or exits, which is never delayed
 * @woken: if delayed, it is woken while the run queue is unlocked before the switch
 * @stays: and it is then picked again, so there is no switch
 * @finished: if delayed and not woken, its class is changed at that same point
 * @moved_to: it is moved to this cgroup at that same point
 * @idle: nothing runs next, even if something could
 */
struct blocking {
	bool iowait, delayed, special, woken, stays, finished, idle;
	struct group *moved_to;
};

void task_block(struct task *task, struct blocking how);
#define BLOCK(task, ...)	task_block(task, (struct blocking){ __VA_ARGS__ })

/** task_block_off_cpu() - as proxy execution does to one that waits; else nothing */
void task_block_off_cpu(struct task *task);

/** task_prepare_to_block() - it runs and says that it will sleep, and may be preempted so */
void task_prepare_to_block(struct task *task, bool iowait);
void task_finish_dequeue(struct task *task, enum finisher by);
void task_migrate(struct task *task, int cpu);
void task_requeue(struct task *task, enum change change);
void task_move(struct task *task, struct group *group);
void task_memstall(struct task *task, bool enter);

/** task_interrupt() - it has lost @ns to interrupts; @next, if given, runs before the tick */
void task_interrupt(struct task *task, u64 ns, struct task *next);

/** stall_begin() - put a task that is alone on its CPU into that state, which is not IRQ_FULL */
void stall_begin(struct task *task, enum state state);

/** stall_end() - and to sleep again */
void stall_end(struct task *task);
void stall(struct task *task, enum state state, u64 ns);

/** stall_often() - @count times, stall for @on and then sleep for @off */
void stall_often(struct task *task, enum state state, u64 on, u64 off, int count);

/* groups.c */
struct group *group_make(struct group *parent, const char *name);

/** group_remove() - its tasks move to its parent first, and its children go too */
void group_remove(struct group *group);
void group_hide(struct group *group, bool hide);

/**
 * boot_with_task() - the usual machine, and a task on its CPU 0
 * @in_cgroup: the task is in /a, not in the root
 *
 * PSI's threads have CPU 1, so the averaging worker keeps pace with a lone task.
 */
struct task *boot_with_task(bool in_cgroup);

/** boot_with_clock_cost() - the same, where @ns pass after each reading of a clock */
struct task *boot_with_clock_cost(bool in_cgroup, u64 ns);

/**
 * boot_with_running_clock() - the same, where no two readings of a clock are equal
 * @in_cgroup: the task is in /a, not in the root
 *
 * A worker cannot see a state that has lasted for no time at all, and would stop.
 */
struct task *boot_with_running_clock(bool in_cgroup);

/** boot_with_delayed_dequeue() - two CPUs and a task on the first, or else skip the trial */
struct task *boot_with_delayed_dequeue(void);

/* files.c */
extern const struct cred privileged, unprivileged, in_user_namespace;

/** need_state() - skip the trial unless this build of the tree reports it */
void need_state(enum state state);

/** open_file() - a group's pressure file; that of the root is the one in /proc */
struct handle *open_file(struct group *group, enum resource resource, const struct cred *cred);

/** read_text() - read a pressure file, and leave its figures for the caller to judge */
void read_text(struct group *group, enum resource resource, char *text, size_t size);

/** read_unjudged() - read a state's line, and do not hold it to the oracle */
struct reading read_unjudged(struct group *group, enum state state);

/** read_total() - of that, the total in us */
u64 read_total(struct group *group, enum state state);

/** read_state() - read a line of a pressure file, and hold the file to the oracle */
struct reading read_state(struct group *group, enum state state);

/** read_group() - likewise all of its files, unless it has none */
void read_group(struct group *group);

/** expect_stall() - read it, and fail unless the total is @ns by the test's own reckoning */
void expect_stall(struct group *group, enum state state, u64 ns);

/** write_text() - write a string with its NUL; returns 0 or a negative error */
int write_text(struct handle *handle, const char *text);

/** arm() - open a file, make a trigger on it, and wait for events */
struct watch *arm(struct group *group, enum state state, u64 threshold, u64 window,
		  const struct cred *cred);

/** watch_file() - wait for the events of a trigger that has been written already */
struct watch *watch_file(struct handle *handle, struct watch trigger);
void disarm(struct watch *watch);
void expect_events(const struct watch *watch, int least, int most);

/* workers.c */
/** expect_worker_runs() - let @ns pass, in which the group's averaging worker must run so often */
void expect_worker_runs(struct group *group, u64 ns, int least, int most);

/** expect_polls() - let @ns pass, in which a timer must wake a monitor so often */
void expect_polls(u64 ns, int least, int most);

/* end.c */
void end_of_test(void);

#endif
