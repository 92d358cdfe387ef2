/* SPDX-License-Identifier: GPL-2.0 */
/* One psi_group at one moment, in a form that no kernel version shapes. */
#ifndef PSISCOPE_CORE_SNAPSHOT_H
#define PSISCOPE_CORE_SNAPSHOT_H

#include "types.h"

/* The version of the text and of the binary form. */
#define PSISCOPE_FORMAT		1
/* The id of the root cgroup, whose group is psi_system. */
#define PSISCOPE_ROOT_CGROUP	1
/* The largest NR_CPUS of any architecture. */
#define PSISCOPE_MAX_CPUS	8192

/* The values of these enums are part of the binary form. */
enum psiscope_state {
	PSISCOPE_IO_SOME,
	PSISCOPE_IO_FULL,
	PSISCOPE_MEM_SOME,
	PSISCOPE_MEM_FULL,
	PSISCOPE_CPU_SOME,
	PSISCOPE_CPU_FULL,
	PSISCOPE_IRQ_FULL,
	PSISCOPE_NONIDLE,
	PSISCOPE_NR_STATES,
};

/* Only the stalls have totals and averages; nonidle is their weight. */
#define PSISCOPE_NR_STALLS	PSISCOPE_NONIDLE
/* In psiscope_cpu.active: a task of the group is on the CPU. */
#define PSISCOPE_ONCPU		PSISCOPE_NR_STATES

enum psiscope_aggregator {
	PSISCOPE_AVGS,
	PSISCOPE_POLL,
	PSISCOPE_NR_AGGREGATORS,
};

enum psiscope_window {
	PSISCOPE_AVG10,
	PSISCOPE_AVG60,
	PSISCOPE_AVG300,
	PSISCOPE_NR_WINDOWS,
};

enum psiscope_count {
	PSISCOPE_IOWAIT,
	PSISCOPE_MEMSTALL,
	PSISCOPE_RUNNING,
	PSISCOPE_MEMSTALL_RUNNING,
	PSISCOPE_NR_COUNTS,
};

/* A task's flags are a bit per count, and this one. */
#define PSISCOPE_TASK_ONCPU	PSISCOPE_NR_COUNTS

enum psiscope_answer {
	PSISCOPE_UNKNOWN,
	PSISCOPE_NO,
	PSISCOPE_YES,
	PSISCOPE_NR_ANSWERS,
};

/**
 * enum psiscope_clock - where a snapshot's "now" values come from
 * @PSISCOPE_CLOCK_KERNEL: read in the kernel, during the capture
 * @PSISCOPE_CLOCK_STORED: the latest times that the kernel left in memory,
 *	which is all that an image offers. They may trail the true time.
 * @PSISCOPE_NR_CLOCKS: the number of these
 */
enum psiscope_clock {
	PSISCOPE_CLOCK_KERNEL,
	PSISCOPE_CLOCK_STORED,
	PSISCOPE_NR_CLOCKS,
};

/**
 * struct psiscope_cpu - one psi_group_cpu
 * @now: cpu_clock() of this CPU, ns
 * @state_start: when the active states were last accounted, ns
 * @id: the CPU's number
 * @mask: the kernel's state_mask, whose bits depend on its configuration
 * @active: @mask as a bit per psiscope_state, and PSISCOPE_ONCPU
 * @online: whether the CPU was online
 * @coherent: whether the copy fell between two of the scheduler's updates
 * @stuck: if not, whether the sequence counter was shown to stay odd
 * @times: concluded time per state, ns, wrapping
 * @times_prev: what each aggregator last sampled
 * @tasks: tasks per psiscope_count
 */
struct psiscope_cpu {
	u64 now;
	u64 state_start;
	u32 id;
	u32 mask;
	u32 active;
	bool online;
	bool coherent;
	bool stuck;
	u32 times[PSISCOPE_NR_STATES];
	u32 times_prev[PSISCOPE_NR_AGGREGATORS][PSISCOPE_NR_STATES];
	u32 tasks[PSISCOPE_NR_COUNTS];
};

/**
 * struct psiscope_snapshot - one psi_group
 * @hz: the kernel's HZ, not 0
 * @states: a bit per psiscope_state that the kernel has. The slots of the
 *	others hold 0 and mean nothing.
 * @period_ns: psi_period, not 0
 * @kernel_clamp: whether the kernel clamps deltas
 * @clock: the source of @now and of each CPU's
 * @enabled: false once cgroup.pressure has switched accounting off
 * @unlocked: a bit per aggregator whose rows were copied without its lock
 * @stuck: those of @unlocked whose lock was shown to stay held. For the
 *	others, the capture only gave up.
 * @now: sched_clock(), ns
 * @last_update: avg_last_update
 * @next_update: avg_next_update
 * @poll_next_update: rtpoll_next_update
 * @poll_until: rtpoll_until
 * @total: stall time per aggregator, ns
 * @avg: the moving averages, percent * 2048
 * @avg_total: how much of @total the averages have consumed
 * @nr_cpus: the number of possible CPUs
 * @cpu: each of them, by rising id
 */
struct psiscope_snapshot {
	u32 hz;
	u32 states;
	u64 period_ns;
	enum psiscope_answer kernel_clamp;
	enum psiscope_clock clock;
	bool enabled;
	u8 unlocked;
	u8 stuck;
	u64 now;
	u64 last_update;
	u64 next_update;
	u64 poll_next_update;
	u64 poll_until;
	u64 total[PSISCOPE_NR_AGGREGATORS][PSISCOPE_NR_STALLS];
	u64 avg[PSISCOPE_NR_WINDOWS][PSISCOPE_NR_STALLS];
	u64 avg_total[PSISCOPE_NR_STALLS];
	u32 nr_cpus;
	struct psiscope_cpu cpu[];
};

static inline size_t psiscope_snapshot_size(u32 nr_cpus)
{
	return sizeof(struct psiscope_snapshot) +
	       nr_cpus * sizeof(struct psiscope_cpu);
}

/**
 * psiscope_snapshot_valid() - whether a snapshot from outside is safe to use
 * @snap: the snapshot
 *
 * Return: false if a field is one that no capture gives, however broken the
 * kernel. The rest of the core relies on this.
 */
bool psiscope_snapshot_valid(const struct psiscope_snapshot *snap);

#define psiscope_for_each_cpu(c, snap) \
	for ((c) = (snap)->cpu; (c) < (snap)->cpu + (snap)->nr_cpus; (c)++)

#endif
