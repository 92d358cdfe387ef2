// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel threads. One that is woken preempts whatever its CPU runs, as PSI is told.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel.h"

/**
 * struct thread - a kernel thread
 * @preempted: who gets the CPU back
 * @waker_cpu: where it was last woken
 * @bound: it stays on its CPU, and is not PSI's
 * @sleep_state: the TASK_* state in which schedule() would leave it, until it is woken
 */
struct thread {
	struct task task;
	int (*function)(void *data);
	void *data;
	struct fiber *fiber;
	struct task *preempted;
	struct thread *next;
	int waker_cpu, result;
	unsigned int sleep_state;
	bool bound, should_stop, ended;
};

bool (*hold_thread_here)(const char *where);

static struct thread *threads;

static struct thread *as_thread(struct task_struct *task)
{
	if (!(task->flags & PF_KTHREAD))
		kernel_fault("%s is taken for a kernel thread", task->comm);
	return container_of(task, struct thread, task.core);
}

static void take_cpu(struct thread *thread)
{
	int cpu = thread->bound ? thread->task.core.cpu :
		  machine.housekeeping ? machine.cpus - 1 : thread->waker_cpu;

	claim(&thread->task, cpu);
	self->cpu = cpu;
	thread->preempted = running_on(cpu);
	sched_wake(&thread->task, cpu);
	sched_switch(cpu, &thread->task);
	observer->waking(&thread->task);
	self->hold_here = hold_thread_here;
}

static void give_cpu(struct thread *thread)
{
	self->hold_here = NULL;
	sched_block(&thread->task, (struct sleep){ });
	sched_switch(self->cpu, thread->preempted);
	unclaim();
}

static void thread_main(void *argument)
{
	struct thread *thread = argument;

	self->task = &thread->task.core;
	take_cpu(thread);
	thread->result = thread->should_stop ? -EINTR : thread->function(thread->data);
	give_cpu(thread);
	thread->ended = true;
}

static struct thread *new_thread(int (*function)(void *), void *data, int cpu, const char *name)
{
	struct thread *thread = malloc(sizeof(*thread));

	*thread = (struct thread){
		.function = function,
		.data = data,
		.sleep_state = TASK_UNINTERRUPTIBLE,
	};
	task_init(&thread->task, &root_group, cpu, name);
	thread->task.core.flags = PF_KTHREAD;
	return thread;
}

struct task *start_thread(int (*function)(void *), void *data, int cpu, const char *name)
{
	struct thread *thread = new_thread(function, data, cpu, name);

	thread->bound = true;
	wake_up_process(&thread->task.core);
	return &thread->task;
}

struct task_struct *kthread_create(int (*function)(void *), void *data, const char *name, ...)
{
	struct thread *thread;
	char comm[16];
	va_list args;

	might_sleep();
	if (tree->start_monitor && lock_is_held(&cgroup_mutex.lock))
		kernel_fault("a thread is forked under cgroup_mutex, which forks can wait for");
	publish_stores();
	interleave("while it forks a thread");
	if (allocation_fails())
		return ERR_PTR(-ENOMEM);
	va_start(args, name);
	vsnprintf(comm, sizeof(comm), name, args);
	va_end(args);
	thread = new_thread(function, data, self->cpu, comm);
	thread->next = threads;
	threads = thread;
	return &thread->task.core;
}

struct task *psi_thread(int n)
{
	struct thread *thread = threads;

	while (thread && n--)
		thread = thread->next;
	return thread ? &thread->task : NULL;
}

void expect_may_wake(void)
{
	if (self->rq_locks)
		kernel_fault("a task is woken under a run queue's lock, which the wakeup may need");
}

int wake_thread(struct task_struct *task, unsigned int states)
{
	struct thread *thread = as_thread(task);

	if (!(thread->sleep_state & states))
		return 0;
	thread->sleep_state = TASK_RUNNING;
	thread->waker_cpu = self->cpu;
	if (!thread->fiber)
		thread->fiber = fiber_start(thread_main, thread);
	else if (!thread->ended)
		fiber_wake(thread->fiber);
	return 1;
}

int wake_up_process(struct task_struct *task)
{
	expect_may_wake();
	publish_stores();
	return wake_thread(task, TASK_NORMAL);
}

bool kthread_should_stop(void)
{
	return as_thread(self->task)->should_stop;
}

int kthread_stop(struct task_struct *task)
{
	struct thread *thread = as_thread(task), **link = &threads;
	int result;

	might_sleep();
	interleave("before it stops a thread");
	if (thread->ended)
		kernel_fault("%s is stopped after it has exited by itself", task->comm);
	thread->should_stop = true;
	wake_up_process(task);
	AWAIT(thread->ended, "a kernel thread to stop");

	while (*link != thread)
		link = &(*link)->next;
	*link = thread->next;
	result = thread->result;
	free(thread);
	return result;
}

static struct thread *sleeping_thread(void)
{
	if (!(self->task->flags & PF_KTHREAD))
		unsupplied("sleeping in a system call");
	return as_thread(self->task);
}

void __set_current_state(unsigned int state)
{
	struct thread *thread = sleeping_thread();

	if (state != TASK_RUNNING)
		interleave("before it prepares to sleep");
	record_store(&thread->sleep_state, sizeof(thread->sleep_state));
	thread->sleep_state = state;
}

void schedule(void)
{
	struct thread *thread = sleeping_thread();

	might_sleep();
	interleave("before it sleeps");
	publish_stores();
	if (thread->sleep_state == TASK_RUNNING)
		return;
	give_cpu(thread);
	if (thread->sleep_state != TASK_RUNNING)
		fiber_sleep();
	take_cpu(thread);
}
