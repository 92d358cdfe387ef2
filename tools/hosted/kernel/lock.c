// SPDX-License-Identifier: GPL-2.0
/* Spinlocks and mutexes, with the checks that lockdep would make. */
#include "kernel.h"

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
	reveal_stores_of(lock->last_owner);
	lock->owner = self;
	self->sequence_read = NULL;
}

static void release(struct lock *lock)
{
	interleave("before it drops a lock");
	if (!lock_is_held(lock))
		kernel_fault("a lock is dropped that is not held");
	lock->owner = NULL;
	lock->last_owner = self;
}

/* An interrupt or a timer that wants a lock which its own CPU holds waits for ever. */
static void check_usage(struct lock *lock)
{
	if (self->irq_locks)
		lock->usage |= USED_IN_IRQ;
	if (self->in_timer)
		lock->usage |= USED_IN_TIMER;
	if (!self->irqs_off)
		lock->usage |= USED_WITH_IRQS_ON;
	if (!self->irqs_off && !self->softirqs_off && !self->in_timer)
		lock->usage |= USED_WITH_TIMERS_ON;

	if ((lock->usage & USED_IN_IRQ) && (lock->usage & USED_WITH_IRQS_ON))
		kernel_fault("%s is taken with interrupts on, so a tick or a wakeup can deadlock",
			     lock->usage & USED_FOR_RQ ? "a run queue's lock" :
							 "a spinlock that the scheduler takes too");
	if ((lock->usage & USED_IN_TIMER) && (lock->usage & USED_WITH_TIMERS_ON))
		kernel_fault("a spinlock that a timer takes too is taken with softirqs on");
}

void spin_lock(spinlock_t *lock)
{
	check_usage(lock);
	preempt_disable();
	acquire(lock, "a spinlock");
	lock->held_as = lock->usage;
	self->irq_locks += !!(lock->held_as & USED_IN_IRQ);
	if (lock->usage & USED_FOR_RQ) {
		self->rq_locks++;
		self->has_read_clock = false;
	}
}

void spin_unlock(spinlock_t *lock)
{
	release(lock);
	self->irq_locks -= !!(lock->held_as & USED_IN_IRQ);
	self->rq_locks -= !!(lock->held_as & USED_FOR_RQ);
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
	interleave("before it tries a lock");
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
