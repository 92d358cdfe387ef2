// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "steps.h"

#define NAME(task)	((task)->core.comm)
#define CPU(task)	((task)->core.cpu)

struct task *task_make(struct group *group, int cpu)
{
	static int count;
	char name[16];

	snprintf(name, sizeof(name), "t%d", ++count);
	return task_create(group, cpu, name);
}

/* The functions without task_ in their names run under the caller's claim(). */
static void wake(struct task *task, int cpu)
{
	if (task->runnable)
		return;
	if (task->core.se.sched_delayed)
		cpu = CPU(task);
	say("%s of %s %s on CPU %d", NAME(task), task->group->path,
	    task->started ? "is woken" : "is forked", cpu);
	sched_wake(task, cpu);
}

static void run(struct task *task)
{
	struct task *before;

	wake(task, CPU(task));
	before = running_on(CPU(task));
	if (before == task) {
		/* It has given up any sleep that it had prepared. */
		task->core.in_iowait = false;
		task->core.__state = TASK_RUNNING;
		return;
	}
	say("%s runs%s%s", NAME(task), before ? ", and preempts " : "", before ? NAME(before) : "");
	sched_switch(CPU(task), task);
}

static void throttle(struct task *task)
{
	if (running_on(CPU(task)) != task)
		return;
	say("%s leaves CPU %d but stays runnable, as when throttled", NAME(task), CPU(task));
	sched_switch(CPU(task), NULL);
}

static void move(struct task *task, struct group *group, const char *when)
{
	if (task->group == group)
		return;
	say("%s is moved to %s%s", NAME(task), group->path, when);
	cgroup_attach(task, group);
}

void task_wake(struct task *task, int cpu)
{
	claim(task, cpu);
	wake(task, cpu);
	end_step();
}

void task_run(struct task *task)
{
	claim(task, -1);
	run(task);
	end_step();
}

void task_throttle(struct task *task)
{
	claim(task, -1);
	throttle(task);
	end_step();
}

static struct task *another_runnable(const struct task *task)
{
	struct task *other = tasks;

	while (other && (other == task || !other->runnable || CPU(other) != CPU(task)))
		other = other->next;
	return other;
}

void task_block(struct task *task, struct blocking how)
{
	bool delayed = how.delayed && !how.special && tree->delayed_dequeue;
	struct task *next;

	claim(task, -1);
	run(task);
	next = how.idle ? NULL : another_runnable(task);
	say("%s %s%s%s%s", NAME(task), how.iowait ? "blocks on I/O" : "goes to sleep",
	    delayed ? ", with its dequeue delayed" : "", next ? "; next is " : "",
	    next ? NAME(next) : "");
	sched_block(task, (struct sleep){ how.iowait, delayed, how.special });
	if (how.moved_to)
		move(task, how.moved_to, " between its dequeue and the switch");
	if (how.woken && delayed) {
		say("%s is woken between its dequeue and the switch%s", NAME(task),
		    how.stays ? ", and picked again" : "");
		sched_wake(task, CPU(task));
		if (how.stays)
			next = task;
	} else if (how.finished && delayed) {
		say("%s leaves the fair class between its dequeue and the switch", NAME(task));
		sched_finish_dequeue(task, BY_CLASS_CHANGE);
	}
	sched_switch(CPU(task), next);
	end_step();
}

void task_block_off_cpu(struct task *task)
{
	claim(task, -1);
	if (tree->proxy_exec && task->runnable && running_on(CPU(task)) != task) {
		say("%s is blocked while off the CPU, as by proxy execution", NAME(task));
		sched_block(task, (struct sleep){ .iowait = task->core.in_iowait });
	}
	end_step();
}

void task_prepare_to_block(struct task *task, bool iowait)
{
	claim(task, -1);
	run(task);
	say("%s is about to %s, and has set its state", NAME(task),
	    iowait ? "block on I/O" : "sleep");
	sched_prepare_to_block(task, iowait);
	end_step();
}

void task_finish_dequeue(struct task *task, enum finisher by)
{
	static const char *const finishers[NR_FINISHERS] = {
		"the fair class", "wait_task_inactive()", "a change of its class",
	};

	claim(task, -1);
	if (task->core.se.sched_delayed) {
		say("the delayed dequeue of %s is ended by %s", NAME(task), finishers[by]);
		sched_finish_dequeue(task, by);
	}
	end_step();
}

void task_migrate(struct task *task, int cpu)
{
	claim(task, cpu);
	if (task->core.on_rq && CPU(task) != cpu) {
		throttle(task);
		say("%s migrates to CPU %d", NAME(task), cpu);
		sched_migrate(task, cpu);
	}
	end_step();
}

void task_requeue(struct task *task, enum change change)
{
	static const char *const changes[NR_CHANGES] = {
		"nice value", "NUMA node", "task group", "policy",
	};

	claim(task, -1);
	if (task->core.on_rq) {
		say("%s is requeued in place, as for a new %s", NAME(task), changes[change]);
		sched_requeue(task, change);
	}
	end_step();
}

void task_move(struct task *task, struct group *group)
{
	claim(task, -1);
	move(task, group, "");
	end_step();
}

void task_memstall(struct task *task, bool enter)
{
	claim(task, -1);
	if (enter ? task->memstalls < ARRAY_SIZE(task->memstall_flags) : task->memstalls) {
		run(task);
		say("%s %s a%s memory stall", NAME(task), enter ? "enters" : "leaves",
		    task->memstalls > !enter ? " nested" : "");
		sched_memstall(task, enter);
	}
	end_step();
}

void task_interrupt(struct task *task, u64 ns, struct task *next)
{
	/* A tick out of turn would be a sample too many. */
	if (tree->task_tick)
		return task_run(task);
	claim(task, -1);
	run(task);
	say("interrupts have taken %s from %s", duration(ns), NAME(task));
	sched_interrupt(CPU(task), ns);
	ledger_interrupt(task, ns);
	if (next && CPU(next) == CPU(task))
		run(next);
	say("CPU %d has a tick", CPU(task));
	sched_tick(CPU(task));
	end_step();
}

void stall_begin(struct task *task, enum state state)
{
	if (states[state].resource == RES_IO)
		BLOCK(task, .iowait = true);
	else if (states[state].resource == RES_MEMORY)
		task_memstall(task, true);
	else
		task_wake(task, CPU(task));
}

void stall_end(struct task *task)
{
	task_memstall(task, false);
	BLOCK(task);
}

/* A tick at a time. The last needs a weight too, so the task runs on for a jiffy. */
static void suffer_interrupts(struct task *task, u64 ns)
{
	task_run(task);
	for (u64 piece; ns; ns -= piece) {
		piece = min(ns, jiffy);
		pass(piece);
		task_interrupt(task, piece, NULL);
	}
	pass(jiffy);
}

void stall(struct task *task, enum state state, u64 ns)
{
	say("%s of %s is stalled in \"%s\" on CPU %d for %s, then sleeps", NAME(task),
	    task->group->path, states[state].name, CPU(task), duration(ns));
	muted++;
	if (state == IRQ_FULL) {
		suffer_interrupts(task, ns);
	} else {
		stall_begin(task, state);
		pass(ns);
	}
	stall_end(task);
	muted--;
}

void stall_often(struct task *task, enum state state, u64 on, u64 off, int count)
{
	say("%d times, %s of %s is stalled in \"%s\" for %s and sleeps for %s", count, NAME(task),
	    task->group->path, states[state].name, duration(on), duration(off));
	muted++;
	while (count--) {
		stall(task, state, on);
		pass(off);
	}
	muted--;
}
