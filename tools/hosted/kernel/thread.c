// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel threads and wait queues. A thread that is woken preempts whatever its CPU
 * runs, as PSI is told, and takes no time unless it is held.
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
 * @woken: since it last prepared to wait
 */
struct thread {
	struct task task;
	int (*function)(void *data);
	void *data;
	struct fiber *fiber;
	struct task *preempted;
	struct thread *next;
	int waker_cpu, result;
	bool bound, woken, should_stop, ended;
};

/* Either a thread or a poller. */
struct waiter {
	wait_queue_head_t *queue;
	struct thread *thread;
	poll_table *poller;
	struct waiter *next;
};

bool (*hold_thread_here)(const char *where);

static struct thread *threads;
static struct waiter *waiters;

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
	sched_block(&thread->task, false, false);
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

	*thread = (struct thread){ .function = function, .data = data };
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

int wake_up_process(struct task_struct *task)
{
	struct thread *thread = as_thread(task);

	thread->woken = true;
	thread->waker_cpu = self->cpu;
	if (!thread->fiber)
		thread->fiber = fiber_start(thread_main, thread);
	else if (!thread->ended)
		fiber_wake(thread->fiber);
	return 1;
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

void init_waitqueue_head(wait_queue_head_t *queue)
{
	expect_unpinned(queue, sizeof(*queue), "is set up anew");
	queue->mark = INITIALISED;
}

static void add_waiter(struct waiter waiter)
{
	expect_initialised(waiter.queue->mark, "a wait queue");
	pin(waiter.queue, waiter.poller ? "a wait queue that epoll still holds" :
					  "a wait queue on which a thread sleeps");
	waiter.next = waiters;
	waiters = malloc(sizeof(waiter));
	*waiters = waiter;
}

/* Remove each waiter that has one of the members that are given. */
static void remove_waiters(struct waiter like)
{
	struct waiter **link = &waiters, *waiter;

	while ((waiter = *link)) {
		if (waiter->queue == like.queue || (like.thread && waiter->thread == like.thread) ||
		    (like.poller && waiter->poller == like.poller)) {
			*link = waiter->next;
			unpin(waiter->queue);
			free(waiter);
		} else {
			link = &waiter->next;
		}
	}
}

void wait_finish(void)
{
	remove_waiters((struct waiter){ .thread = as_thread(self->task) });
}

void wait_prepare(wait_queue_head_t *queue)
{
	struct thread *thread = as_thread(self->task);

	might_sleep();
	wait_finish();
	add_waiter((struct waiter){ .queue = queue, .thread = thread });
	thread->woken = false;
}

void wait_sleep(void)
{
	struct thread *thread = as_thread(self->task);

	if (thread->woken)
		return;
	give_cpu(thread);
	if (!thread->woken)
		fiber_sleep();
	take_cpu(thread);
}

void wake_up(wait_queue_head_t *queue)
{
	expect_initialised(queue->mark, "a wait queue");
	for (struct waiter *waiter = waiters; waiter; waiter = waiter->next) {
		if (waiter->queue != queue)
			continue;
		if (waiter->thread)
			wake_up_process(&waiter->thread->task.core);
		else
			waiter->poller->woken = true;
	}
}

void wake_up_pollfree(wait_queue_head_t *queue)
{
	wake_up(queue);
	remove_waiters((struct waiter){ .queue = queue });
}

bool wq_has_sleeper(wait_queue_head_t *queue)
{
	struct waiter *waiter = waiters;

	while (waiter && waiter->queue != queue)
		waiter = waiter->next;
	return waiter;
}

void poll_wait(struct file *file, wait_queue_head_t *queue, poll_table *table)
{
	if (table)
		add_waiter((struct waiter){ .queue = queue, .poller = table });
}

void poll_forget(poll_table *table)
{
	remove_waiters((struct waiter){ .poller = table });
}
