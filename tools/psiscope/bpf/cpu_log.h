/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs keep for each CPU. */
#ifndef PSISCOPE_BPF_CPU_LOG_H
#define PSISCOPE_BPF_CPU_LOG_H

#include "task.h"

/* These also bound the work that one wait does under the run queue's lock. */
#define NR_TURNS	64
#define NR_THROTTLES	32

/* Two more places in a log's turns, for the turn under way: one for hooks, and one for peek. */
#define RUNNING_FOR_HOOK	NR_TURNS
#define RUNNING_FOR_PEEK	(NR_TURNS + 1)

/* The idle task has no tid. A turn that has not been logged yet is all zeros. */
struct turn {
	struct psiscope_who who;
	u64 from;
	u64 until;
};

/* @queue is the address of a cfs_rq. */
struct throttle {
	u64 queue;
	u64 from;
	u64 until;
};

/**
 * struct psi_clock - PSI's clock on one CPU, which is cpu_clock()
 * @per_cpu_offset: what the kernel adds to a per-CPU pointer for this CPU, or 0 until it is known
 * @address: room to turn a pointer into a number, on which the verifier allows arithmetic
 * @latest: the latest reading
 * @synced: the reading at which @lead was measured
 * @lead: by how much bpf_ktime_get_ns() is ahead
 */
struct psi_clock {
	u64 per_cpu_offset;
	u64 address;
	u64 latest;
	u64 synced;
	u64 lead;
};

/**
 * struct cpu_log - written under its run queue's lock
 * @clock: for the times of its changes
 * @nr_turns: how many turns have ended; it may wrap
 * @nr_throttles: and how many throttles
 * @switched: when the turn under way began, or 0
 * @running: the address of the task whose turn that is, or 0
 * @unthrottled: when the latest throttle ended
 * @ending: the address of the cfs_rq that is about to be unthrottled
 * @throttled_clock: and its member of that name, or 0 once the throttle has been logged
 * @turns: the last of those that have ended
 * @throttles: likewise
 */
struct cpu_log {
	struct psi_clock clock;
	u32 nr_turns;
	u32 nr_throttles;
	u64 switched;
	u64 running;
	u64 unthrottled;
	u64 ending;
	u64 throttled_clock;
	struct turn turns[NR_TURNS + 2];
	struct throttle throttles[NR_THROTTLES];
};

/* Not a per-CPU map, since a wake-up changes the flags of a task on another CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, u32);
	__type(value, struct cpu_log);
} logs SEC(".maps");

static __always_inline struct cpu_log *log_of(u32 cpu)
{
	return bpf_map_lookup_elem(&logs, &cpu);
}

#endif
