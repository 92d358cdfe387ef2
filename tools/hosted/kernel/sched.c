// SPDX-License-Identifier: GPL-2.0
/*
 * A scheduler without a policy: its user says who runs. It calls PSI's hooks in
 * the order, under the locks and with the task in the state that core.c does.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel.h"

struct task *tasks;

static struct cpu {
	struct rq rq;
	struct task idle;
	struct fiber *claimant;
	u64 irq_time;
	bool offline;
} cpus[MAX_CPUS];

void task_init(struct task *task, struct group *group, int cpu, const char *name)
{
	static int last_pid;

	*task = (struct task){
		.core = {
			.pid = ++last_pid,
			.__state = TASK_INTERRUPTIBLE,
			.cpu = cpu,
			.cgroups = &group->set,
			.cred = &all_capabilities,
		},
		.group = group,
	};
	snprintf(task->core.comm, sizeof(task->core.comm), "%s", name);
}

struct task *task_create(struct group *group, int cpu, const char *name)
{
	struct task *task = malloc(sizeof(*task));

	task_init(task, group, cpu, name);
	task->next = tasks;
	tasks = task;
	return task;
}

void sched_boot(void)
{
	for (int i = 0; i < machine.cpus; i++) {
		struct task_struct *idle = &cpus[i].idle.core;

		task_init(&cpus[i].idle, &root_group, i, "idle");
		idle->pid = 0;
		idle->flags = PF_IDLE | PF_KTHREAD;
		idle->__state = TASK_RUNNING;
		idle->on_rq = TASK_ON_RQ_QUEUED;
		idle->on_cpu = 1;
		cpus[i].rq = (struct rq){ .curr = idle, .idle = idle, .cpu = i };
		lock_init(&cpus[i].rq.lock);
	}
}

struct rq *cpu_rq(int cpu)
{
	if (cpu < 0 || cpu >= machine.cpus)
		kernel_fault("there is no CPU %d", cpu);
	return &cpus[cpu].rq;
}

bool cpu_online(int cpu)
{
	return !cpus[cpu].offline;
}

void sched_set_online(int cpu, bool online)
{
	cpus[cpu].offline = !online;
}

struct task *running_on(int cpu)
{
	struct rq *rq = cpu_rq(cpu);

	return rq->curr == rq->idle ? NULL : container_of(rq->curr, struct task, core);
}

static bool is_free(int cpu)
{
	return cpu < 0 || !cpus[cpu].claimant;
}

void claim(struct task *task, int other_cpu)
{
	AWAIT(is_free(task->core.cpu) && is_free(other_cpu), "a CPU");
	cpus[task->core.cpu].claimant = self;
	if (other_cpu >= 0)
		cpus[other_cpu].claimant = self;
}

void unclaim(void)
{
	for (int i = 0; i < machine.cpus; i++)
		if (cpus[i].claimant == self)
			cpus[i].claimant = NULL;
}

struct rq *lock_rq(struct rq *rq)
{
	spin_lock(&rq->lock);
	return rq;
}

/* Where a fiber was before it went to act on a CPU. */
struct visit {
	struct task_struct *task;
	struct rq *locked;
	int cpu;
};

static struct visit enter(int cpu, bool lock)
{
	struct visit visit = { self->task, lock ? lock_rq(cpu_rq(cpu)) : NULL, self->cpu };

	self->task = cpu_rq(cpu)->curr;
	self->cpu = cpu;
	if (lock)
		visit.locked->clock = now + cpu * machine.skew;
	return visit;
}

static void leave(const struct visit *visit)
{
	if (visit->locked)
		spin_unlock(&visit->locked->lock);
	self->task = visit->task;
	self->cpu = visit->cpu;
}

/* Act as that CPU until the end of the block, with or without its run queue's lock. */
#define ON_CPU(cpu)	struct visit visit __maybe_unused __cleanup(leave) = enter(cpu, false)
#define ON_RQ(cpu)	struct visit visit __maybe_unused __cleanup(leave) = enter(cpu, true)

static void enqueue(struct task_struct *p, int flags)
{
	ON_RQ(p->cpu);

	if (flags & ENQUEUE_DELAYED)
		p->se.sched_delayed = false;
	tree->enqueue(p, flags);
	p->on_rq = TASK_ON_RQ_QUEUED;
}

static void dequeue(struct task_struct *p, int flags)
{
	ON_RQ(p->cpu);

	tree->dequeue(p, flags);
}

void sched_wake(struct task *task, int cpu)
{
	struct task_struct *p = &task->core;
	int flags = task->started ? ENQUEUE_WAKEUP : ENQUEUE_INITIAL;

	if (p->se.sched_delayed) {
		flags = ENQUEUE_DELAYED;
	} else if (task->started && cpu != p->cpu) {
		preempt_disable();
		tree->ttwu_dequeue(p);
		preempt_enable();
		flags |= ENQUEUE_MIGRATED;
	}
	p->cpu = cpu;
	task->started = true;
	task->runnable = true;
	task->iowait = false;
	enqueue(p, flags | ENQUEUE_NOCLOCK);
	p->__state = TASK_RUNNING;
}

void sched_block(struct task *task, bool iowait, bool delayed)
{
	struct task_struct *p = &task->core;

	task->runnable = false;
	task->iowait = iowait;
	p->__state = TASK_INTERRUPTIBLE;
	p->in_iowait = iowait;
	dequeue(p, DEQUEUE_SLEEP | DEQUEUE_NOCLOCK);
	if (delayed)
		p->se.sched_delayed = true;
	else
		p->on_rq = 0;
}

void sched_switch(int cpu, struct task *task)
{
	ON_RQ(cpu);
	struct rq *rq = cpu_rq(cpu);
	struct task_struct *prev = rq->curr, *next = task ? &task->core : rq->idle;

	if (prev == next)
		return;
	rq->curr = next;
	tree->account_irqtime(rq, prev, next);
	tree->sched_switch(prev, next, !prev->on_rq || prev->se.sched_delayed);
	prev->on_cpu = 0;
	next->on_cpu = 1;
	/* A task that was woken from I/O clears this only once it runs. */
	next->in_iowait = false;
}

/* The fair class does this by itself, and PSI is not told. */
void sched_finish_dequeue(struct task *task)
{
	task->core.se.sched_delayed = false;
	task->core.on_rq = 0;
}

void sched_migrate(struct task *task, int cpu)
{
	task->core.on_rq = TASK_ON_RQ_MIGRATING;
	dequeue(&task->core, DEQUEUE_NOCLOCK);
	task->core.cpu = cpu;
	enqueue(&task->core, ENQUEUE_MIGRATED);
}

void sched_requeue(struct task *task)
{
	ON_RQ(task->core.cpu);

	tree->dequeue(&task->core, DEQUEUE_SAVE | DEQUEUE_MOVE | DEQUEUE_NOCLOCK);
	tree->enqueue(&task->core, ENQUEUE_RESTORE | ENQUEUE_MOVE | ENQUEUE_NOCLOCK);
}

void sched_memstall(struct task *task, bool enter_stall)
{
	ON_CPU(task->core.cpu);

	if (enter_stall) {
		/* Callers do not initialise it, so give it the value that does most harm. */
		task->memstall_flags[task->memstalls] = !task->memstalls && !tree->disabled();
		tree->memstall_enter(&task->memstall_flags[task->memstalls++]);
	} else {
		tree->memstall_leave(&task->memstall_flags[--task->memstalls]);
	}
}

bool irqtime_enabled(void)
{
	return !machine.no_irq_time;
}

u64 irq_time_read(int cpu)
{
	return cpus[cpu_rq(cpu)->cpu].irq_time;
}

void sched_interrupt(int cpu, u64 ns)
{
	if (irqtime_enabled())
		cpus[cpu].irq_time += ns;
}

void sched_tick(int cpu)
{
	ON_RQ(cpu);

	tree->account_irqtime(cpu_rq(cpu), cpu_rq(cpu)->curr, NULL);
}

bool capable(int capability)
{
	return self->task->cred->cap_effective >> capability & 1;
}

int set_policy(struct task_struct *task, int policy, int priority, bool check_permission)
{
	if (check_permission && priority && !capable(CAP_SYS_NICE))
		return -EPERM;
	task->policy = policy;
	task->rt_priority = priority;
	return 0;
}
