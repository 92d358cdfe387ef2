// SPDX-License-Identifier: GPL-2.0
/* Locks, seqcounts and RCU, with the checks that a debugging kernel would make. */
#include "kernel.h"

#define MAX_CALLBACKS	64

static struct callback {
	void (*function)(void *argument);
	void *argument;
} callbacks[MAX_CALLBACKS];
static int nr_callbacks;

void preempt_disable(void)
{
	self->atomic++;
}

void preempt_enable(void)
{
	if (!self->atomic--)
		kernel_fault("preemption is enabled once too often");
}

void might_sleep(void)
{
	if (self->atomic || self->rcu)
		kernel_fault("a function that may sleep is called in atomic context");
}

void expect_no_locks(void)
{
	if (self->atomic || self->rcu || self->mutexes)
		kernel_fault("PSI returns with %s", self->mutexes ? "a mutex held" :
			     self->rcu ? "an RCU read section open" : "a spinlock held");
}

void lock_init(struct lock *lock)
{
	expect_unpinned(lock, sizeof(*lock), "is set up anew");
	*lock = (struct lock){ .mark = INITIALISED };
}

bool lock_is_held(const struct lock *lock)
{
	return lock->owner == self;
}

static void acquire(struct lock *lock, const char *what)
{
	expect_initialised(lock->mark, what);
	interleave("before it takes a lock");
	AWAIT(!lock->owner, what);
	lock->owner = self;
}

static void release(struct lock *lock)
{
	interleave("before it drops a lock");
	if (!lock_is_held(lock))
		kernel_fault("a lock is dropped that is not held");
	lock->owner = NULL;
}

void spin_lock(spinlock_t *lock)
{
	preempt_disable();
	acquire(lock, "a spinlock");
}

void spin_unlock(spinlock_t *lock)
{
	release(lock);
	preempt_enable();
}

void mutex_lock(struct mutex *mutex)
{
	might_sleep();
	acquire(&mutex->lock, "a mutex");
	self->mutexes++;
	pin(mutex, "a mutex that is held");
}

int mutex_trylock(struct mutex *mutex)
{
	if (mutex->lock.owner)
		return 0;
	mutex_lock(mutex);
	return 1;
}

void mutex_unlock(struct mutex *mutex)
{
	release(&mutex->lock);
	self->mutexes--;
	unpin(mutex);
	interleave("after it has dropped a mutex");
}

void write_seqcount_begin(seqcount_t *count)
{
	if (!self->atomic)
		kernel_fault("a seqcount is written while preemption is on");
	interleave("before it enters the seqcount");
	count->sequence++;
}

void write_seqcount_end(seqcount_t *count)
{
	interleave("before it leaves the seqcount");
	count->sequence++;
	interleave("after it has left the seqcount");
}

unsigned int read_seqcount_begin(const seqcount_t *count)
{
	AWAIT(!(count->sequence & 1), "a seqcount that stays odd");
	return count->sequence;
}

int read_seqcount_retry(const seqcount_t *count, unsigned int start)
{
	interleave("before it checks the seqcount");
	return count->sequence != start;
}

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
	return self->rcu || self->atomic;
}

static bool has_readers(void)
{
	for (const struct fiber *fiber = &main_fiber; fiber; fiber = fiber->next)
		if (fiber->rcu || fiber->atomic)
			return true;
	return false;
}

void synchronize_rcu(void)
{
	might_sleep();
	interleave("while it waits for an RCU grace period");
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
