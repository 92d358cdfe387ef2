// SPDX-License-Identifier: GPL-2.0
/* Wait queues, on which kernel threads sleep and pollers wait for POLLPRI. */
#include <stdlib.h>

#include "kernel.h"

/* Either a thread or a poller. */
struct waiter {
	wait_queue_head_t *queue;
	struct task_struct *thread;
	poll_table *poller;
	struct waiter *next;
};

static struct waiter *waiters;

void init_waitqueue_head(wait_queue_head_t *queue)
{
	expect_unpinned(queue, sizeof(*queue), "is set up anew");
	queue->mark = INITIALISED;
}

static void add_waiter(struct waiter waiter)
{
	interleave("before it joins a wait queue");
	publish_stores();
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

void wait_remove(void)
{
	remove_waiters((struct waiter){ .thread = self->task });
}

void wait_add(wait_queue_head_t *queue)
{
	wait_remove();
	add_waiter((struct waiter){ .queue = queue, .thread = self->task });
}

void wake_queue(wait_queue_head_t *queue, unsigned int states, __poll_t key)
{
	interleave("before it wakes a wait queue");
	publish_stores();
	expect_initialised(queue->mark, "a wait queue");
	for (struct waiter *waiter = waiters; waiter; waiter = waiter->next) {
		if (waiter->queue != queue)
			continue;
		expect_may_wake();
		if (waiter->thread)
			wake_thread(waiter->thread, states);
		else if (!key || (key & (EPOLLPRI | EPOLLERR | EPOLLHUP)))
			waiter->poller->woken = true;
	}
	interleave("after it has woken a wait queue");
}

void wake_up_pollfree(wait_queue_head_t *queue)
{
	wake_queue(queue, TASK_NORMAL, EPOLLHUP);
	remove_waiters((struct waiter){ .queue = queue });
}

/* It takes no lock, and so orders nothing. */
bool waitqueue_active(wait_queue_head_t *queue)
{
	struct waiter *waiter = waiters;
	bool active;

	while (waiter && waiter->queue != queue)
		waiter = waiter->next;
	active = waiter;
	interleave("after it has looked for waiters");
	return active;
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
