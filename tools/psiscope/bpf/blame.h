/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who had the CPU during a wait. As in the module, a CPU logs its turns, and a wait looks back
 * through them when it is over. The CPU also logs the throttles that have ended on it, since
 * nobody is to blame for the time in which cpu.max held the waiter back.
 */
#ifndef PSISCOPE_BPF_BLAME_H
#define PSISCOPE_BPF_BLAME_H

#include "accounts.h"
#include "cpu_log.h"

/* So many levels of cgroups above a task are searched for the one that was throttled. */
#define MAX_DEPTH	16

static __always_inline void log_turn(struct cpu_log *log, const struct task_struct *prev,
				     u64 cgroup, const struct task_struct *next, u64 now)
{
	struct turn *turn = &log->turns[log->nr_turns % NR_TURNS];

	identify(&turn->who, prev, cgroup);
	turn->from = log->switched;
	turn->until = now;
	barrier();
	log->switched = now;
	log->running = (u64)next;
	log->nr_turns++;
}

/* Blame the turn at @place for its part of the span. Returns whether it began before the span. */
__noinline int blame_turn(u32 index, u32 cpu, u64 place, u64 from, u64 until)
{
	struct stall_account *account = account_at(index);
	const struct cpu_log *log = log_of(cpu);
	const struct turn *turn;
	u64 begins, ends;

	if (!account || !log || place > RUNNING_FOR_PEEK)
		return true;
	turn = &log->turns[place];
	begins = max(from, turn->from);
	ends = min(until, turn->until);
	if (begins < ends && turn->who.tid && turn->who.tid != account->ledger.who.tid)
		psiscope_ledger_blame(&account->ledger, &turn->who, ends - begins, ends);
	return begins == from;
}

/* Blame the turns that have ended. The oldest is left out: under peek, it may be overwritten. */
__noinline int blame_turns(u32 index, u32 cpu, u64 from, u64 until)
{
	const struct cpu_log *log = log_of(cpu);
	struct stall_account *account;
	u32 latest;
	u64 oldest;

	if (!log || from >= until)
		return 0;
	latest = log->nr_turns - 1;
	for (u32 back = 0; back < NR_TURNS - 1; back++) {
		if (blame_turn(index, cpu, (latest - back) % NR_TURNS, from, until))
			return 0;
	}

	account = account_at(index);
	oldest = min(log->turns[(latest + 2) % NR_TURNS].from, until);
	if (account && oldest > from)
		account->ledger.unnamed_ns += oldest - from;
	return 0;
}

static __always_inline bool has_cpu_max(void)
{
	return bpf_core_field_exists(struct cfs_rq, throttled_clock);
}

/* Whether cpu.max holds back the runnable @task now. It does not bind real-time tasks. */
static __always_inline bool is_throttled(const struct task_struct *task)
{
	return has_cpu_max() && BPF_CORE_READ(task, prio) >= MAX_RT_PRIO &&
	       BPF_CORE_READ(task, se.cfs_rq, throttle_count);
}

/* Whether a throttle of the cfs_rq at @queue binds the task at @address. */
__noinline int is_under(u64 address, u64 queue)
{
	const struct task_struct *task = (const void *)address;
	const struct sched_entity *entity = &task->se;

	if (!has_cpu_max() || BPF_CORE_READ(task, prio) < MAX_RT_PRIO)
		return false;
	for (int depth = 0; entity && depth < MAX_DEPTH; depth++) {
		if ((u64)BPF_CORE_READ(entity, cfs_rq) == queue)
			return true;
		entity = BPF_CORE_READ(entity, parent);
	}
	return false;
}

/* Blame the turn under way, which is at @running unless that is 0, and those before it. */
__noinline int blame_span(u32 index, u32 cpu, u64 running, u64 from, u64 until)
{
	if (!running || !blame_turn(index, cpu, running, from, until))
		blame_turns(index, cpu, from, until);
	return 0;
}

/* The same, but for the throttles. For a time before all that are logged, nobody is blamed. */
__noinline int blame_unthrottled(u32 index, u32 cpu, u64 running, u64 from, u64 until)
{
	const struct stall_account *account = account_at(index);
	const struct cpu_log *log = log_of(cpu);

	for (u32 back = 1; account && log && back <= NR_THROTTLES; back++) {
		const struct throttle *throttle =
			&log->throttles[(log->nr_throttles - back) % NR_THROTTLES];

		if (throttle->until <= from)
			return blame_span(index, cpu, running, from, until);
		if (!is_under(account->task, throttle->queue))
			continue;
		blame_span(index, cpu, running, throttle->until, until);
		until = min(until, throttle->from);
	}
	return 0;
}

/* For a wait that ends as its task gets the CPU. */
static __always_inline void blame_ended(u32 index, const struct cpu_log *log, u32 cpu, u64 from,
					u64 until)
{
	u32 latest = (log->nr_turns - 1) % NR_TURNS;

	if (log->unthrottled > from)
		blame_unthrottled(index, cpu, 0, from, until);
	else if (log->turns[latest].from <= from)
		blame_turn(index, cpu, latest, from, until);
	else
		blame_turns(index, cpu, from, until);
}

/*
 * For a task that has not got the CPU. @running is a free place for the turn under way.
 * Returns false, and blames nobody, while the task is throttled.
 */
__noinline int blame_waiting(u32 index, u32 cpu, u64 running, u64 from, u64 until)
{
	const struct stall_account *account = account_at(index);
	struct cpu_log *log = log_of(cpu);
	struct turn *turn;

	if (!account || !log || running > RUNNING_FOR_PEEK || is_throttled((void *)account->task))
		return false;
	turn = &log->turns[running];
	probe_identity(&turn->who, (void *)log->running);
	turn->from = log->switched;
	turn->until = until;
	blame_unthrottled(index, cpu, running, from, until);
	return true;
}

/* The function clears throttled_clock, in some kernels. Where that is 0, no task was held. */
SEC("fentry/unthrottle_cfs_rq")
int BPF_PROG(before_unthrottle, struct cfs_rq *queue)
{
	struct cpu_log *log = log_of(queue->rq->cpu);

	if (!log)
		return 0;
	log->ending = (u64)queue;
	log->throttled_clock = queue->throttled_clock;
	return 0;
}

/* That function calls this one, unless it gives up; and by then the run queue's clock is set. */
SEC("fentry/tg_unthrottle_up")
int BPF_PROG(on_unthrottle, void *group, void *data)
{
	const struct rq *rq = data;
	struct cpu_log *log = log_of(BPF_CORE_READ(rq, cpu));
	struct throttle *throttle;
	u64 now;

	if (!log || !log->throttled_clock)
		return 0;
	now = bpf_ktime_get_ns();
	throttle = &log->throttles[log->nr_throttles % NR_THROTTLES];
	throttle->queue = log->ending;
	throttle->from = now - min(now, BPF_CORE_READ(rq, clock) - log->throttled_clock);
	throttle->until = now;
	log->throttled_clock = 0;
	log->unthrottled = now;
	log->nr_throttles++;
	return 0;
}

#endif
