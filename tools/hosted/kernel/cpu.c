// SPDX-License-Identifier: GPL-2.0
/* The CPUs with their run queues and IRQ time, and the tasks. */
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
			.pi_lock = { .mark = INITIALISED, .usage = USED_IN_IRQ },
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
		cpus[i].rq = (struct rq){ .curr = idle, .donor = idle, .idle = idle, .cpu = i };
		lock_init(&cpus[i].rq.lock);
		cpus[i].rq.lock.usage = USED_IN_IRQ | USED_FOR_RQ;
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

bool is_claimed(int cpu)
{
	return cpu >= 0 && cpus[cpu].claimant;
}

void claim(struct task *task, int other_cpu)
{
	AWAIT(!is_claimed(task->core.cpu) && !is_claimed(other_cpu), "a CPU");
	cpus[task->core.cpu].claimant = self;
	if (other_cpu >= 0)
		cpus[other_cpu].claimant = self;
}

void unclaim(void)
{
	publish_stores();
	for (int i = 0; i < machine.cpus; i++)
		if (cpus[i].claimant == self)
			cpus[i].claimant = NULL;
}

struct rq *lock_task_rq(struct task_struct *task)
{
	if (!lock_is_held(&task->pi_lock))
		kernel_fault("a task's run queue is locked without its pi_lock");
	for (;;) {
		struct rq *rq = cpu_rq(task->cpu);

		spin_lock(&rq->lock);
		if (rq->cpu == task->cpu)
			return rq;
		spin_unlock(&rq->lock);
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
