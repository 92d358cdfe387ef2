/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What /proc and the cgroups' files tell. A counter holds its change over a window.
 * Recordings go by the numbers of these enumerators, so add only at their ends.
 */
#ifndef PSISCOPE_COUNTERS_H
#define PSISCOPE_COUNTERS_H

#include "stall.h"

#define LIMIT_LEN	112
#define NO_LIMIT	U64_MAX

/* Those of a cgroup include its descendants, but for the hits of its own limits. */
enum counter {
	CPU_USAGE_US,
	CPU_PERIODS,
	CPU_THROTTLES,
	CPU_THROTTLED_US,
	HIGH_HITS,
	MAX_HITS,
	OOM_KILLS,
	PAGES_RECLAIMED,
	FILE_REFAULTS,
	ANON_REFAULTS,
	ZSWAP_INS,
	/* Only the machine has these. */
	ALLOC_STALLS,
	KSWAPD_SCANS,
	COMPACT_STALLS,
	READ_KIB,
	ALL_TICKS,
	BUSY_TICKS,
	NR_COUNTERS
};

/* Amounts at the end of the window, in bytes. */
enum gauge {
	MEMORY_USED,
	MEMORY_ANON,
	MEMORY_FILE,
	MEMORY_HIGH,
	MEMORY_MAX,
	/* Only the machine has these. Its MEMORY_MAX is all that it has. */
	MEMORY_AVAILABLE,
	SWAP_TOTAL,
	NR_GAUGES
};

/* In the order of io.max. */
enum io_rate { READ_BYTES, WRITE_BYTES, READS, WRITES, NR_IO_RATES };

/**
 * struct device - a disk, as one cgroup or the machine uses it
 * @number: "major:minor"
 * @name: for the machine: as in /dev
 * @busy: for the machine: how long it had a request, ns
 * @done: for a cgroup: its I/O
 * @limit: for a cgroup: its io.max, per second
 * @line: for a cgroup: its line of io.max, or ""
 */
struct device {
	char number[24];
	char name[32];
	u64 busy;
	u64 done[NR_IO_RATES];
	u64 limit[NR_IO_RATES];
	char line[LIMIT_LEN];
};

/**
 * struct usage - of a cgroup or, in the root's place, of the machine
 * @cgroup: the cgroup's id
 * @elapsed: the time that its counters cover, ns
 * @counter: see above
 * @gauge: see above
 * @grown: the change in MEMORY_USED, if that rose
 * @descendants: how many cgroups are below it
 * @has_memory: whether it has the memory controller
 * @idle: whether its cpu.idle is set
 * @cpu_max: its cpu.max if that is a limit, else ""
 * @cpu_period: the period in that, ns
 * @devices: those that it has used, or has a limit on
 * @nr_devices: their number
 */
struct usage {
	u64 cgroup;
	u64 elapsed;
	u64 counter[NR_COUNTERS];
	u64 gauge[NR_GAUGES];
	u64 grown;
	u64 descendants;
	bool has_memory;
	bool idle;
	char cpu_max[LIMIT_LEN];
	u64 cpu_period;
	struct device *devices;
	size_t nr_devices;
};

/**
 * struct thread - a task as /proc shows it
 * @who: which. The cgroup is 0 for one that has done nothing of interest.
 * @tgid: its process
 * @state: its letter, at the end
 * @kernel: whether it is a kernel thread
 * @background: whether it has SCHED_IDLE or nice 19
 * @realtime: whether its policy ranks above all weights
 * @blocked: whether it slept uninterruptibly, and never ran, throughout
 * @wchan: where, if so, or ""
 * @cpu: where it last ran
 * @moved: whether that was another CPU at the beginning
 * @start: when it began, in clock ticks since the boot
 * @memory: what a process has resident, in bytes; 0 for its other threads
 * @grown: the change in that, if it rose
 * @elapsed: the time that these cover, ns
 * @ran: its time on a CPU, ns
 * @waited: and waiting for one, ns
 * @turns: how often it got one
 */
struct thread {
	struct psiscope_who who;
	u32 tgid;
	char state;
	bool kernel;
	bool background;
	bool realtime;
	bool blocked;
	char wchan[SITE_LEN];
	u32 cpu;
	bool moved;
	u64 start;
	u64 memory;
	u64 grown;
	u64 elapsed;
	u64 ran;
	u64 waited;
	u64 turns;
};

#endif
