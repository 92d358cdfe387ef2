/* SPDX-License-Identifier: GPL-2.0 */
/* Linux's locks, seqcounts, RCU and guards, in terms of services.h. */
#ifndef STANDIN_LOCKS_H
#define STANDIN_LOCKS_H

#include "atomics.h"

#define CHECKED(holds, what)		((holds) ? (void)0 : kernel_fault("%s", what))

#define SEQCNT_ZERO(name)		{ 0 }
#define seqcount_init(count)		WRITE_ONCE((count)->sequence, 0)
#define raw_read_seqcount_begin		read_seqcount_begin
#define __read_seqcount_begin(count) \
	(TREE_SEQCOUNT_ACQUIRES ? read_seqcount_begin(count) : unordered_seqcount_begin(count))
#define raw_seqcount_begin(count)	(raw_read_seqcount(count) & ~1)
#define __read_seqcount_retry(count, start) (raw_read_seqcount(count) != (start))
#define raw_write_seqcount_begin	write_seqcount_begin
#define raw_write_seqcount_end		write_seqcount_end

#define rcu_access_pointer(p)		READ_ONCE(p)
#define rcu_dereference_raw(p)		READ_ONCE(p)
#define rcu_dereference_protected(p, safe) \
	(CHECKED(safe, #p " is used without the lock that protects it"), (p))
#define rcu_dereference_check(p, safe) \
	(CHECKED(rcu_read_lock_held() || (safe), #p " is used outside RCU"), READ_ONCE(p))
#define rcu_dereference(p)		rcu_dereference_check(p, false)
#define rcu_dereference_sched		rcu_dereference
#define rcu_dereference_bh		rcu_dereference
#define rcu_read_lock_sched		preempt_disable
#define rcu_read_unlock_sched		preempt_enable
#define rcu_read_lock_bh		local_bh_disable
#define rcu_read_unlock_bh		local_bh_enable
#define rcu_assign_pointer(p, value)	smp_store_release(&(p), value)
#define rcu_replace_pointer(p, value, safe) \
	({ __auto_type was_ = rcu_dereference_protected(p, safe); rcu_assign_pointer(p, value); was_; })
#define RCU_INIT_POINTER(p, value)	((p) = (value))
#define list_for_each_entry_rcu(at, head, member, ...) list_for_each_entry(at, head, member)
#define list_add_tail_rcu(node, head)	list_add_rcu(node, (head)->prev)
#define kfree_rcu(memory, member)	free_after_rcu(memory)
#define synchronize_rcu_expedited	synchronize_rcu

static inline void list_add_rcu(struct list_head *node, struct list_head *after)
{
	*node = (struct list_head){ after->next, after };
	rcu_assign_pointer(after->next, node);
	node->next->prev = node;
}

/* A reader that is at the node can still go on. */
static inline void list_del_rcu(struct list_head *node)
{
	node->prev->next = node->next;
	node->next->prev = node->prev;
	node->prev = NULL;
}

#define local_irq_save(flags)		(interleave("before it saves the flags"), (flags) = irq_save())
#define cond_resched()			(might_sleep(), barrier())
#define get_cpu()			(barrier(), preempt_disable(), smp_processor_id())
#define put_cpu				preempt_enable

#define DEFINE_SPINLOCK(name)		spinlock_t name = { .mark = INITIALISED }
#define spin_lock_init			lock_init
#define spin_lock_irq(lock)		(local_irq_disable(), spin_lock(lock))
#define spin_unlock_irq(lock)		(spin_unlock(lock), local_irq_enable())
#define spin_lock_irqsave(lock, flags)	(local_irq_save(flags), spin_lock(lock))
#define spin_unlock_irqrestore(lock, flags) (spin_unlock(lock), local_irq_restore(flags))
#define spin_lock_bh(lock)		(local_bh_disable(), spin_lock(lock))
#define spin_unlock_bh(lock)		(spin_unlock(lock), local_bh_enable())
#define DEFINE_RAW_SPINLOCK		DEFINE_SPINLOCK
#define raw_spin_lock_init		lock_init
#define raw_spin_lock			spin_lock
#define raw_spin_unlock			spin_unlock
#define raw_spin_lock_irq		spin_lock_irq
#define raw_spin_unlock_irq		spin_unlock_irq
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
#define lockdep_assert_not_held(lock)	CHECKED(!lockdep_is_held(lock), #lock " is held")
#define lockdep_assert_rq_held(rq)	CHECKED(lockdep_is_held(rq), "the run queue is not locked")
#define lockdep_assert_irqs_disabled()	CHECKED(irqs_disabled(), "interrupts are not off")
#define lockdep_assert_irqs_enabled()	CHECKED(!irqs_disabled(), "interrupts are not on")
#define lockdep_assert_preemption_disabled() CHECKED(!preemptible(), "preemption is not off")

#define rq_lockp(rq)			(&(rq)->lock)
#define __rq_lockp			rq_lockp
#define raw_spin_rq_lock(rq)		spin_lock(rq_lockp(rq))
#define raw_spin_rq_unlock(rq)		spin_unlock(rq_lockp(rq))
#define raw_spin_rq_lock_irq(rq)	spin_lock_irq(rq_lockp(rq))
#define raw_spin_rq_unlock_irq(rq)	spin_unlock_irq(rq_lockp(rq))
#define raw_spin_rq_lock_irqsave(rq, flags) spin_lock_irqsave(rq_lockp(rq), flags)
#define raw_spin_rq_unlock_irqrestore(rq, flags) spin_unlock_irqrestore(rq_lockp(rq), flags)
/* Only the irqsave forms leave anything in @rf that can be restored. */
#define rq_lock(rq, rf)			((rf)->flags = 0, raw_spin_rq_lock(rq))
#define rq_unlock(rq, ...)		raw_spin_rq_unlock(rq)
#define rq_lock_irq(rq, rf)		((rf)->flags = 0, raw_spin_rq_lock_irq(rq))
#define rq_unlock_irq(rq, rf)		raw_spin_rq_unlock_irq(rq)
#define rq_lock_irqsave(rq, rf)		raw_spin_rq_lock_irqsave(rq, (rf)->flags)
#define rq_unlock_irqrestore(rq, rf)	raw_spin_rq_unlock_irqrestore(rq, (rf)->flags)
#define this_rq_lock_irq(rf)		(local_irq_disable(), rq_lock(this_rq(), rf), this_rq())
#define __task_rq_lock(task, rf)	((rf)->flags = 0, lock_task_rq(task))
#define __task_rq_unlock		rq_unlock
#define task_rq_lock(task, rf) \
	(spin_lock_irqsave(&(task)->pi_lock, (rf)->flags), lock_task_rq(task))
#define task_rq_unlock(rq, task, rf) \
	(raw_spin_rq_unlock(rq), spin_unlock_irqrestore(&(task)->pi_lock, (rf)->flags))

struct guard {
	void *lock;
	struct rq *rq;
	struct rq_flags rf;
	bool done;
};

/* @enter and @leave are expressions that may use the struct guard *g. */
#define GUARD_FUNCTIONS(kind, parameter, value, enter, leave)		\
static inline struct guard enter_##kind(parameter)			\
{									\
	struct guard guard = { value }, *g = &guard;			\
									\
	enter;								\
	return guard;							\
}									\
static inline void leave_##kind(struct guard *g)			\
{									\
	leave;								\
}

#define PLAIN_GUARD(kind, enter, leave)	GUARD_FUNCTIONS(kind, void, NULL, enter, leave)
#define LOCK_GUARD(kind, enter, leave)	GUARD_FUNCTIONS(kind, void *lock, lock, enter, leave)
#define RQ_GUARD(kind, enter, leave) \
	LOCK_GUARD(kind, enter((g->rq = g->lock), &g->rf), leave(g->rq, &g->rf))
#define GUARDED_TASK			((struct task_struct *)g->lock)

PLAIN_GUARD(rcu, rcu_read_lock(), rcu_read_unlock())
PLAIN_GUARD(preempt, preempt_disable(), preempt_enable())
PLAIN_GUARD(irq, local_irq_disable(), local_irq_enable())
PLAIN_GUARD(irqsave, local_irq_save(g->rf.flags), local_irq_restore(g->rf.flags))
LOCK_GUARD(mutex, mutex_lock(g->lock), mutex_unlock(g->lock))
LOCK_GUARD(spinlock, spin_lock(g->lock), spin_unlock(g->lock))
LOCK_GUARD(spinlock_irq, spin_lock_irq(g->lock), spin_unlock_irq(g->lock))
LOCK_GUARD(spinlock_irqsave, spin_lock_irqsave(g->lock, g->rf.flags),
	   spin_unlock_irqrestore(g->lock, g->rf.flags))
RQ_GUARD(rq_lock, rq_lock, rq_unlock)
RQ_GUARD(rq_lock_irq, rq_lock_irq, rq_unlock_irq)
RQ_GUARD(rq_lock_irqsave, rq_lock_irqsave, rq_unlock_irqrestore)
LOCK_GUARD(task_rq_lock, g->rq = task_rq_lock(GUARDED_TASK, &g->rf),
	   task_rq_unlock(g->rq, GUARDED_TASK, &g->rf))
LOCK_GUARD(__task_rq_lock, g->rq = lock_task_rq(g->lock), rq_unlock(g->rq))

#define enter_raw_spinlock		enter_spinlock
#define leave_raw_spinlock		leave_spinlock
#define enter_raw_spinlock_irq		enter_spinlock_irq
#define leave_raw_spinlock_irq		leave_spinlock_irq
#define enter_raw_spinlock_irqsave	enter_spinlock_irqsave
#define leave_raw_spinlock_irqsave	leave_spinlock_irqsave

#define CLASS(kind, name)		struct guard name __cleanup(leave_##kind) = enter_##kind
#define guard(kind)			CLASS(kind, FRESH_NAME)
#define scoped_guard(kind, ...) \
	for (CLASS(kind, scope)(__VA_ARGS__); !scope.done; scope.done = true)

#endif
