// SPDX-License-Identifier: GPL-2.0
/*
 * A scheduler without a policy: its user says who runs. It calls PSI's hooks in
 * the order, under the locks and with the task in the state that core.c does.
 */
#include "kernel.h"

/* Where a fiber was before it went to act on a CPU, and the lock that it took there. */
struct visit {
	struct task_struct *task;
	int cpu;
	spinlock_t *lock;
	unsigned long irq_flags;
};

static struct visit enter(int cpu, spinlock_t *lock)
{
	struct visit visit = { self->task, self->cpu, lock };

	if (lock) {
		visit.irq_flags = irq_save();
		spin_lock(lock);
	}
	self->task = cpu_rq(cpu)->curr;
	self->cpu = cpu;
	return visit;
}

static struct visit enter_rq(int from, int cpu)
{
	struct visit visit = enter(from, &cpu_rq(cpu)->lock);

	cpu_rq(cpu)->clock = now + cpu * machine.skew;
	return visit;
}

static void leave(const struct visit *visit)
{
	if (visit->lock) {
		spin_unlock(visit->lock);
		local_irq_restore(visit->irq_flags);
	}
	self->task = visit->task;
	self->cpu = visit->cpu;
}

/* Wakeups, migrations and changes of priority may be done by any CPU. */
static int acting_cpu(const struct task_struct *p)
{
	return self->remote ? self->cpu : p->cpu;
}

/* Until the end of the block, act as a CPU, and hold a lock with interrupts off if one is given. */
#define ON_CPU(cpu, lock)	struct visit visit __maybe_unused __cleanup(leave) = enter(cpu, lock)
#define ON_RQ_FROM(cpu, from) \
	struct visit visit __maybe_unused __cleanup(leave) = enter_rq(from, cpu)
#define ON_RQ(cpu)		ON_RQ_FROM(cpu, cpu)
#define ON_TASK_RQ(p)		ON_RQ_FROM((p)->cpu, acting_cpu(p))

static void enqueue(struct task_struct *p, int flags)
{
	ON_TASK_RQ(p);

	if (flags & ENQUEUE_DELAYED)
		p->se.sched_delayed = false;
	tree->enqueue(p, flags);
	p->on_rq = TASK_ON_RQ_QUEUED;
}

static void leave_old_cpu(struct task_struct *p, int new_cpu)
{
	ON_CPU(self->remote ? self->cpu : new_cpu, &p->pi_lock);

	tree->ttwu_dequeue(p);
}

void sched_wake(struct task *task, int cpu)
{
	struct task_struct *p = &task->core;
	int flags = ENQUEUE_WAKEUP;

	if (p->se.sched_delayed) {
		flags = ENQUEUE_DELAYED;
	} else if (!task->started) {
		flags = ENQUEUE_INITIAL;
		p->__state = TASK_RUNNING;
	} else {
		p->__state = TASK_WAKING;
		if (cpu != p->cpu) {
			leave_old_cpu(p, cpu);
			flags |= ENQUEUE_MIGRATED | ENQUEUE_RQ_SELECTED;
		} else if (self->remote) {
			flags |= ENQUEUE_RQ_SELECTED;
		}
	}
	p->cpu = cpu;
	task->started = true;
	task->runnable = true;
	task->iowait = false;
	enqueue(p, flags | ENQUEUE_NOCLOCK);
	p->__state = TASK_RUNNING;
}

void sched_prepare_to_block(struct task *task, bool iowait)
{
	task->core.__state = iowait ? TASK_UNINTERRUPTIBLE : TASK_INTERRUPTIBLE;
	task->core.in_iowait = iowait;
}

void sched_block(struct task *task, struct sleep how)
{
	struct task_struct *p = &task->core;
	int flags = DEQUEUE_SLEEP | DEQUEUE_NOCLOCK;

	task->runnable = false;
	task->iowait = how.iowait;
	sched_prepare_to_block(task, how.iowait);
	if (how.special) {
		p->__state = __TASK_STOPPED;
		flags |= DEQUEUE_SPECIAL;
	}

	ON_RQ(p->cpu);

	tree->dequeue(p, flags);
	if (how.delayed)
		p->se.sched_delayed = true;
	else
		p->on_rq = 0;
}

void sched_switch(int cpu, struct task *task)
{
	ON_RQ(cpu);
	struct rq *rq = cpu_rq(cpu);
	struct task_struct *prev = rq->curr, *next = task ? &task->core : rq->idle;

	if (prev != next) {
		rq->curr = next;
		rq->donor = next;
		tree->account_irqtime(rq, prev, next);
		tree->sched_switch(prev, next, !prev->on_rq || prev->se.sched_delayed);
		prev->on_cpu = 0;
		next->on_cpu = 1;
	}
	/* A task that was woken from I/O clears this only once it runs. */
	next->in_iowait = false;
	next->__state = TASK_RUNNING;
}

void sched_finish_dequeue(struct task *task, enum finisher by)
{
	struct task_struct *p = &task->core;

	ON_TASK_RQ(p);

	if (by == BY_WAIT_TASK_INACTIVE)
		tree->dequeue(p, DEQUEUE_SLEEP | DEQUEUE_DELAYED);
	else if (by == BY_CLASS_CHANGE)
		tree->dequeue(p, DEQUEUE_SLEEP | DEQUEUE_DELAYED | DEQUEUE_NOCLOCK);
	p->se.sched_delayed = false;
	p->on_rq = 0;
}

static void deactivate(struct task_struct *p, int flags, int new_cpu)
{
	ON_TASK_RQ(p);

	p->on_rq = TASK_ON_RQ_MIGRATING;
	tree->dequeue(p, flags);
	p->cpu = new_cpu;
}

void sched_migrate(struct task *task, int cpu)
{
	/* The load balancer has updated the clocks, where a CPU that pushes a task has not. */
	deactivate(&task->core, self->remote ? DEQUEUE_NOCLOCK : 0, cpu);
	enqueue(&task->core, ENQUEUE_MIGRATED | (self->remote ? ENQUEUE_NOCLOCK : 0));
}

void sched_requeue(struct task *task, enum change change)
{
	static const int flags[NR_CHANGES][2] = {
		[NEW_NICE]	= { DEQUEUE_NOCLOCK, ENQUEUE_NOCLOCK },
		[NEW_NODE]	= { 0, ENQUEUE_NOCLOCK },
		[NEW_GROUP]	= { DEQUEUE_NOCLOCK | DEQUEUE_MOVE, ENQUEUE_NOCLOCK | ENQUEUE_MOVE },
		[NEW_CLASS]	= { DEQUEUE_NOCLOCK | DEQUEUE_MOVE | DEQUEUE_CLASS,
				    ENQUEUE_NOCLOCK | ENQUEUE_MOVE | ENQUEUE_CLASS | ENQUEUE_HEAD },
	};

	ON_TASK_RQ(&task->core);

	tree->dequeue(&task->core, DEQUEUE_SAVE | flags[change][0]);
	tree->enqueue(&task->core, ENQUEUE_RESTORE | flags[change][1]);
}

void sched_memstall(struct task *task, bool enter_stall)
{
	ON_CPU(task->core.cpu, NULL);

	if (enter_stall) {
		/* Callers do not initialise it, so give it the value that does most harm. */
		task->memstall_flags[task->memstalls] = !task->memstalls && !tree->disabled();
		tree->memstall_enter(&task->memstall_flags[task->memstalls++]);
	} else {
		tree->memstall_leave(&task->memstall_flags[--task->memstalls]);
	}
}

void sched_tick(int cpu)
{
	ON_RQ(cpu);

	tree->account_irqtime(cpu_rq(cpu), cpu_rq(cpu)->curr, NULL);
	if (tree->task_tick)
		tree->task_tick(cpu_rq(cpu));
}
