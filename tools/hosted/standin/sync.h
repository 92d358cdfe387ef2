/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Linux's atomics, barriers, locks and guards. One fiber runs at a time, so each
 * is a plain access, around which another may be interleaved.
 */
#ifndef STANDIN_SYNC_H
#define STANDIN_SYNC_H

#include "services.h"

#define ORDERED(name, access) ({			\
	interleave("before " name);			\
	__auto_type result_ = (access);			\
	interleave("after " name);			\
	result_;					\
})

#define barrier()			interleave("at a barrier")
#define smp_mb				barrier
#define smp_rmb				barrier
#define smp_wmb				barrier
#define smp_mb__before_atomic		barrier
#define smp_mb__after_atomic		barrier
#define cpu_relax			barrier
#define READ_ONCE(x)			ORDERED("a marked load", x)
#define WRITE_ONCE(x, value)		((void)ORDERED("a marked store", (x) = (value)))
#define smp_load_acquire(at)		READ_ONCE(*(at))
#define smp_store_release(at, value)	WRITE_ONCE(*(at), value)
#define xchg(at, value) \
	ORDERED("an exchange", __atomic_exchange_n(at, value, __ATOMIC_RELAXED))
#define cmpxchg(at, old, value) \
	ORDERED("a compare-and-exchange", __sync_val_compare_and_swap(at, old, value))
#define try_cmpxchg(at, old, value) \
	({ __auto_type wanted_ = *(old); (*(old) = cmpxchg(at, wanted_, value)) == wanted_; })

typedef struct { int counter; } atomic_t;
typedef struct { s64 counter; } atomic64_t;

#define ATOMIC_INIT(value)		{ value }
#define atomic_read(a)			READ_ONCE((a)->counter)
#define atomic_set(a, value)		WRITE_ONCE((a)->counter, value)
#define atomic_xchg(a, value)		xchg(&(a)->counter, value)
#define atomic_cmpxchg(a, old, value)	cmpxchg(&(a)->counter, old, value)
#define atomic_try_cmpxchg(a, old, value) try_cmpxchg(&(a)->counter, old, value)
#define atomic_add_return(n, a)		ORDERED("an atomic addition", (a)->counter += (n))
#define atomic_add(n, a)		((void)atomic_add_return(n, a))
#define atomic_sub(n, a)		atomic_add(-(n), a)
#define atomic_inc(a)			atomic_add(1, a)
#define atomic_dec(a)			atomic_add(-1, a)
#define atomic_inc_return(a)		atomic_add_return(1, a)
#define atomic_dec_return(a)		atomic_add_return(-1, a)
#define atomic_dec_and_test(a)		(!atomic_dec_return(a))
#define atomic64_read			atomic_read
#define atomic64_set			atomic_set
#define atomic64_add			atomic_add
#define atomic64_inc			atomic_inc

struct kref {
	atomic_t count;
};

#define kref_init(ref)			atomic_set(&(ref)->count, 1)
#define kref_get(ref)			atomic_inc(&(ref)->count)
#define kref_put(ref, release)		(atomic_dec_and_test(&(ref)->count) && (release(ref), 1))

#define SEQCNT_ZERO(name)		{ 0 }
#define seqcount_init(count)		WRITE_ONCE((count)->sequence, 0)
#define raw_read_seqcount(count)	READ_ONCE((count)->sequence)
#define raw_read_seqcount_begin		read_seqcount_begin
#define raw_write_seqcount_begin	write_seqcount_begin
#define raw_write_seqcount_end		write_seqcount_end

#define CHECKED(holds, what)		((holds) ? (void)0 : kernel_fault("%s", what))
#define rcu_access_pointer(p)		READ_ONCE(p)
#define rcu_dereference_raw(p)		READ_ONCE(p)
#define rcu_dereference_protected(p, safe) \
	(CHECKED(safe, #p " is used without the lock that protects it"), (p))
#define rcu_dereference_check(p, safe) \
	(CHECKED(rcu_read_lock_held() || (safe), #p " is used outside RCU"), READ_ONCE(p))
#define rcu_dereference(p)		rcu_dereference_check(p, false)
#define rcu_assign_pointer(p, value)	WRITE_ONCE(p, value)
#define RCU_INIT_POINTER(p, value)	((p) = (value))
#define kfree_rcu(memory, member)	free_after_rcu(memory)
#define synchronize_rcu_expedited	synchronize_rcu

#define local_irq_disable		preempt_disable
#define local_irq_enable		preempt_enable
#define local_irq_save(flags)		((flags) = 0, preempt_disable())
#define local_irq_restore(flags)	preempt_enable()
#define cond_resched()			(might_sleep(), barrier())

#define DEFINE_SPINLOCK(name)		spinlock_t name = { .mark = INITIALISED }
#define spin_lock_init			lock_init
#define spin_lock_irq			spin_lock
#define spin_unlock_irq			spin_unlock
#define spin_lock_irqsave(lock, flags)	((flags) = 0, spin_lock(lock))
#define spin_unlock_irqrestore(lock, flags) spin_unlock(lock)
#define DEFINE_RAW_SPINLOCK		DEFINE_SPINLOCK
#define raw_spin_lock_init		lock_init
#define raw_spin_lock			spin_lock
#define raw_spin_unlock			spin_unlock
#define raw_spin_lock_irq		spin_lock
#define raw_spin_unlock_irq		spin_unlock
#define raw_spin_lock_irqsave		spin_lock_irqsave
#define raw_spin_unlock_irqrestore	spin_unlock_irqrestore

#define DEFINE_MUTEX(name)		struct mutex name = { .lock.mark = INITIALISED }
#define mutex_init(mutex)		lock_init(&(mutex)->lock)
#define mutex_is_locked(mutex)		(!!(mutex)->lock.owner)
#define mutex_destroy(mutex)		CHECKED(!mutex_is_locked(mutex), #mutex " is still held")
#define mutex_lock_interruptible(mutex)	(mutex_lock(mutex), 0)
#define mutex_lock_killable(mutex)	(mutex_lock(mutex), 0)

#define lockdep_is_held(lock)		lock_is_held((const void *)(lock))
#define lockdep_assert_held(lock)	CHECKED(lockdep_is_held(lock), #lock " is not held")
#define lockdep_assert_rq_held(rq)	CHECKED(lockdep_is_held(rq), "the run queue is not locked")

#define rq_lock(rq, flags)		((void)lock_rq(rq))
#define rq_unlock(rq, ...)		spin_unlock(&(rq)->lock)
#define rq_lock_irq			rq_lock
#define rq_lock_irqsave			rq_lock
#define rq_unlock_irq			rq_unlock
#define rq_unlock_irqrestore		rq_unlock
#define this_rq_lock_irq(flags)		lock_rq(this_rq())
#define task_rq_lock(task, flags)	lock_rq(task_rq(task))
#define task_rq_unlock			rq_unlock
#define __task_rq_lock			task_rq_lock
#define __task_rq_unlock		rq_unlock

struct guard {
	void (*leave)(void *lock);
	void *lock;
	struct rq *rq;
	bool done;
};

static inline void guard_leave(struct guard *guard)
{
	guard->leave(guard->lock);
}

/* The casts lose an argument's type, or add an argument that is ignored. */
#define GUARD(enter, leave, ...) \
	({ void *lock_ = (void *)(__VA_ARGS__ + 0); ((void (*)(void *))(void *)enter)(lock_); \
	   (struct guard){ (void *)leave, lock_, lock_ }; })
#define guard_mutex(lock)		GUARD(mutex_lock, mutex_unlock, lock)
#define guard_spinlock(lock)		GUARD(spin_lock, spin_unlock, lock)
#define guard_spinlock_irq		guard_spinlock
#define guard_spinlock_irqsave		guard_spinlock
#define guard_raw_spinlock		guard_spinlock
#define guard_raw_spinlock_irq		guard_spinlock
#define guard_raw_spinlock_irqsave	guard_spinlock
#define guard_rq_lock(rq)		GUARD(lock_rq, spin_unlock, rq)
#define guard_rq_lock_irq		guard_rq_lock
#define guard_rq_lock_irqsave		guard_rq_lock
#define guard_task_rq_lock(task)	guard_rq_lock(task_rq(task))
#define guard___task_rq_lock		guard_task_rq_lock
#define guard_rcu()			GUARD(rcu_read_lock, rcu_read_unlock)
#define guard_preempt()			GUARD(preempt_disable, preempt_enable)
#define guard_irq			guard_preempt
#define guard_irqsave			guard_preempt

#define CLASS(kind, name)		struct guard name __cleanup(guard_leave) = guard_##kind
#define guard(kind)			CLASS(kind, FRESH_NAME)
#define scoped_guard(kind, ...) \
	for (CLASS(kind, scope)(__VA_ARGS__); !scope.done; scope.done = true)

#endif
