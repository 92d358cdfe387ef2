// SPDX-License-Identifier: GPL-2.0
/* RCU. Whatever cannot be preempted counts as a reader. */
#include "kernel.h"

#define MAX_CALLBACKS	64

static struct callback {
	void (*function)(void *argument);
	void *argument;
} callbacks[MAX_CALLBACKS];
static int nr_callbacks;

void rcu_read_lock(void)
{
	self->rcu++;
}

void rcu_read_unlock(void)
{
	if (!self->rcu--)
		kernel_fault("an RCU read section is left that was not entered");
}

bool rcu_read_lock_held(void)
{
	return self->rcu || !preemptible();
}

static bool has_readers(void)
{
	for (const struct fiber *fiber = &main_fiber; fiber; fiber = fiber->next)
		if (fiber->rcu || !is_preemptible(fiber))
			return true;
	return false;
}

void synchronize_rcu(void)
{
	might_sleep();
	publish_stores();
	interleave("while it waits for an RCU grace period");
	reveal_stores();
	AWAIT(!has_readers(), "an RCU grace period");
}

static void after_rcu(void (*function)(void *), void *argument)
{
	if (nr_callbacks == MAX_CALLBACKS)
		kernel_fault("%d RCU callbacks are waiting", nr_callbacks);
	callbacks[nr_callbacks++] = (struct callback){ function, argument };
}

static void call_head(void *argument)
{
	struct rcu_head *head = argument;

	head->func(head);
}

void call_rcu(struct rcu_head *head, void (*func)(struct rcu_head *))
{
	head->func = func;
	after_rcu(call_head, head);
}

static void call_kfree(void *memory)
{
	kfree(memory);
}

void free_after_rcu(void *memory)
{
	after_rcu(call_kfree, memory);
}

void run_rcu_callbacks(void)
{
	while (nr_callbacks && !has_readers()) {
		struct callback callback = callbacks[--nr_callbacks];

		callback.function(callback.argument);
	}
}
