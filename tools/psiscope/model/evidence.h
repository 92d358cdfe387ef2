/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of some time besides its pressure. Times are in ns. Recordings go by
 * the numbers of these enumerators, so add only at their ends.
 */
#ifndef PSISCOPE_EVIDENCE_H
#define PSISCOPE_EVIDENCE_H

#include "core/ledger.h"
#include "util/cpu_list.h"

/* The kinds of evidence that a frame or a summary can have. */
enum {
	HAS_STALLS	= BIT(0),	/* each task's stalls */
	HAS_COUNTERS	= BIT(1),	/* the cgroups' limits and counters, and the machine's */
	HAS_ALL_LIMITS	= BIT(2),	/* no cpu.max lies outside the cgroups that are in view */
	HAS_CPUS	= BIT(3),	/* the CPUs on which each cgroup stalled most */
	HAS_WAITERS	= BIT(4),	/* the threads that waited for a CPU, the root's too */
	HAS_CGROUPS	= BIT(5),	/* other cgroups than the chosen one */
	HAS_PROCESS_IO	= BIT(6),	/* the I/O of all processes, while a disk has a queue */
	HAS_BPF_STALLS	= BIT(7),	/* BPF accounted those stalls, and not the module */
	HAS_TRAFFIC	= BIT(8),	/* whose each bio was, and how long io.max held it */
	HAS_KILLS	= BIT(9),	/* the counters of kills and of refused forks */
};

/* Who accounts stalls to tasks. The others are tried in this order. */
enum stalls_via { STALLS_BY_NONE, STALLS_BY_MODULE, STALLS_BY_BPF, NR_STALLS_VIAS };

extern const char *const stalls_via_names[NR_STALLS_VIAS + 1];

#define LIMIT_LEN	112
#define SITE_LEN	64
#define DEVICE_LEN	24
#define NO_LIMIT	U64_MAX

/* Amounts over the time. A cgroup's include its descendants', but for the hits of its limits. */
enum counter {
	CPU_USAGE_US,
	CPU_PERIODS,
	CPU_THROTTLES,
	CPU_THROTTLED_US,
	HIGH_HITS,
	MAX_HITS,
	OOM_HITS,	/* how often memory.max left nothing but to call the OOM killer */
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
	STOLEN_TICKS,
	PAGES_DIRTIED,
	/* And only a cgroup these. */
	CPU_HELD_US,	/* by any cpu.max, in view or not; read only where one may be out of view */
	SWAP_HIGH_HITS,
	PIDS_HITS,
	/* The machine has all of these, and a cgroup those of its own tasks. */
	TASKS_KILLED,
	NR_COUNTERS
};

/* Sizes in bytes: at the end of a frame, and in a summary when the memory was at its fullest. */
enum gauge {
	MEMORY_USED,
	MEMORY_ANON,
	MEMORY_FILE,
	MEMORY_HIGH,
	MEMORY_MAX,
	/* Only the machine has these. Its MEMORY_MAX is all that it has. */
	MEMORY_AVAILABLE,
	SWAP_TOTAL,
	/* Only a cgroup has these, and both are NO_LIMIT unless it has that limit. */
	SWAP_USED,
	SWAP_HIGH,
	NR_GAUGES
};

/*
 * What the memory is used for, in bytes: read while it or the I/O
 * stalls. A summary has the most.
 */
enum use {
	/* No task owns these. */
	USE_TMPFS,		/* what no process has mapped of USE_SHARED */
	USE_SLAB,
	USE_PAGE_TABLES,
	USE_SOCKETS,
	USE_HUGETLB,
	USE_RAMFS,
	USE_ZSWAP,
	USE_KERNEL,		/* all that is left: drivers, a balloon, zram, pipes, vmalloc() */
	NR_UNOWNED,
	USE_SHARED = 16,	/* tmpfs and shared memory */
	USE_CACHE,		/* the pages of other files */
	USE_DIRTY,		/* those of them that have yet to reach the disk */
	USE_DIRTY_ALLOWED,	/* for the machine: from how many of those it holds writers back */
	NR_USES
};

/* In the order of io.max. */
enum io_rate { READ_BYTES, WRITE_BYTES, READS, WRITES, NR_IO_RATES };

/**
 * struct device - a disk, as one cgroup or the machine uses it
 * @number: "major:minor"
 * @name: for the machine: its name in /dev
 * @busy: for the machine: how long it had a request
 * @queued: for the machine: the sum of its requests' times
 * @done: its I/O
 * @limit: for a cgroup: its io.max, per second
 * @line: for a cgroup: its line of io.max, or ""
 * @limited: in a summary: the length of the frames that had such a line
 * @passed: and the I/O in those frames
 */
struct device {
	char number[DEVICE_LEN];
	char name[32];
	u64 busy;
	u64 queued;
	u64 done[NR_IO_RATES];
	u64 limit[NR_IO_RATES];
	char line[LIMIT_LEN];
	u64 limited;
	u64 passed[NR_IO_RATES];
};

/**
 * struct usage - the limits and counters of a cgroup; for the root, those of the machine
 * @known: whether they could be read
 * @counter: by enum counter
 * @gauge: by enum gauge
 * @use: by enum use
 * @grown: the rise of MEMORY_USED
 * @descendants: how many cgroups are below it
 * @has_memory: whether it has the memory controller
 * @idle: whether its cpu.idle is set
 * @cpu_max: its cpu.max if that is a limit, or has throttled it; else ""
 * @cpu_period: the period in @cpu_max
 * @devices: the disks that it has used, or has a limit on
 * @nr_devices: their number
 */
struct usage {
	bool known;
	u64 counter[NR_COUNTERS];
	u64 gauge[NR_GAUGES];
	u64 use[NR_USES];
	u64 grown;
	u64 descendants;
	bool has_memory;
	bool idle;
	char cpu_max[LIMIT_LEN];
	u64 cpu_period;
	struct device *devices;
	size_t nr_devices;
};

/* The device with this "major:minor", or NULL. */
struct device *usage_device(const struct usage *usage, const char *number);
/*
 * A disk that serves many requests at once is always busy and yet has room. It is taken to have
 * a queue only if its requests take this long on average.
 */
#define QUEUEING_NS	(2 * NSEC_PER_MSEC)

/* The bytes and the requests on @device, in both directions. */
static inline u64 device_bytes(const struct device *device)
{
	return device->done[READ_BYTES] + device->done[WRITE_BYTES];
}

static inline u64 device_requests(const struct device *device)
{
	return device->done[READS] + device->done[WRITES];
}

static inline u64 usage_cpu_time(const struct usage *usage)
{
	return usage->counter[CPU_USAGE_US] * NSEC_PER_USEC;
}

/* Whether @usage has a sixteenth of the bytes or requests of some disk of the @machine. */
bool usage_does_much_io(const struct usage *usage, const struct usage *machine);
/* Whether it has a sixteenth of the machine's dirty pages, and those are many. */
bool usage_has_much_dirty(const struct usage *usage, const struct usage *machine);
bool usage_was_throttled(const struct usage *usage);
/* Whether less than an eighth of the memory of @machine is available. */
bool usage_memory_is_scarce(const struct usage *machine);
/*
 * Add the @usage of a later frame, which is @length long, to @sum.
 * A limit that was hit gives way only to one that is hit too.
 */
void usage_add(struct usage *sum, const struct usage *usage, u64 length);

/* Reading and writing, in the order of enum io_rate. */
#define NR_DIRECTIONS	2

/**
 * struct traffic - the bios that some tasks asked for on one disk, whoever submitted them
 * @number: the disk's "major:minor"
 * @done: their bytes and their number
 * @held: by direction, the time for which io.max held back any of them
 */
struct traffic {
	char number[DEVICE_LEN];
	u64 done[NR_IO_RATES];
	u64 held[NR_DIRECTIONS];
};

/* Start it zeroed, and free @list. */
struct traffics {
	struct traffic *list;
	size_t nr;
};

static inline u64 traffic_bytes(const struct traffic *traffic)
{
	return traffic->done[READ_BYTES] + traffic->done[WRITE_BYTES];
}

/* That on the disk with this "major:minor", or NULL. */
struct traffic *traffics_find(const struct traffics *traffics, const char *number);
void traffics_add(struct traffics *traffics, const struct traffic *traffic);

enum {
	THREAD_KERNEL		= BIT(0),
	THREAD_BACKGROUND	= BIT(1),	/* it has SCHED_IDLE or nice 19 */
	THREAD_REALTIME		= BIT(2),	/* its policy ranks above all weights */
	THREAD_MOVED		= BIT(3),	/* it was seen on more than one CPU */
	THREAD_DEADLINE		= BIT(4),	/* its policy is SCHED_DEADLINE */
	THREAD_ISOLATED		= BIT(5),	/* its CPU or its @idle_cpu is isolated */
};

/**
 * struct thread - what /proc tells of a task
 * @who: the task
 * @process: the pid of its process, if that has other threads; or 0
 * @flags: THREAD_KERNEL and its like
 * @cpu: where it last ran
 * @memory: the resident bytes of its process, if it is among the largest
 * @grown: the rise of @memory
 * @waited: its time waiting for a CPU
 * @turns: how often it got one
 * @ran: its time on one
 * @beside_idle: how long it waited while a CPU was idle that it cannot get to. That may
 *	include the waits of its cgroup's short-lived tasks, for which it then stands.
 * @idle_cpu: that CPU
 * @allowed: and the CPUs that it may use, as a list; or ""
 * @blocked: for how long it is known to have slept in state D without running
 * @looks: how often its state was looked at
 * @seen_blocked: its time in state D, by those looks
 * @wchan: the function in which it slept so, or ""
 * @wchan_lead: in a sum, by how much time that function leads all others
 * @read: the bytes that its process read from disks, if it is among the busiest
 * @written: and those that it wrote to them, or left for writeback
 * @calls: its system calls for any reading and writing
 */
struct thread {
	struct psiscope_who who;
	u64 process;
	u64 flags;
	u64 cpu;
	u64 memory;
	u64 grown;
	u64 waited;
	u64 turns;
	u64 ran;
	u64 beside_idle;
	u64 idle_cpu;
	char allowed[CPUS_LEN];
	u64 blocked;
	u64 looks;
	u64 seen_blocked;
	char wchan[SITE_LEN];
	u64 wchan_lead;
	u64 read;
	u64 written;
	u64 calls;
};

/* By rising tid. Start it zeroed, and free @list. */
struct threads {
	struct thread *list;
	size_t nr;
};

/* The thread with this tid, or NULL. */
const struct thread *threads_find(const struct threads *threads, u32 tid);
/* Add the amounts of @thread to those that its tid has already. */
void threads_add(struct threads *threads, const struct thread *thread);
/* Drop all but the @nr that are largest, busiest or have waited most. */
void threads_keep(struct threads *threads, size_t nr);

/**
 * struct stall - time that a task lost; or a part of its wait for a CPU, with who had the CPU
 * @who: the task; or with no tid, all of one name that have exited
 * @tgid: its process; recordings leave this out
 * @wait: what it waited for
 * @site: the kernel function in which it waited, or "" if that is unknown
 * @behind: whether this is such a part
 * @holder: if so, who had the CPU; with no cgroup, tasks whose names were dropped
 * @ns: the time
 */
struct stall {
	struct psiscope_who who;
	u32 tgid;
	enum psiscope_wait wait;
	char site[SITE_LEN];
	bool behind;
	struct psiscope_who holder;
	u64 ns;
};

/* Start it zeroed, and free @lines. Once sorted, the parts of a wait follow that wait. */
struct stalls {
	struct stall *lines;
	size_t nr;
};

/* The stalls that are in no line: for lack of accounts, and for any other cause. */
struct lost_stalls {
	u64 no_room;
	u64 other;
};

/*
 * Add @line to sorted @stalls, and return whether it is new there. It is looked for first from
 * index *@next on, which is left just after it, since frame after frame has much the same lines.
 */
bool stalls_add(struct stalls *stalls, const struct stall *line, size_t *next);

/*
 * Sort them, and name only the @nr longest stalls and their main holders, if they reach
 * @least ns. The time of the rest stays, under the name PSISCOPE_UNNAMED.
 */
void stalls_keep(struct stalls *stalls, size_t nr, u64 least);

/* How many parts follow the wait at @line. */
size_t stalls_behind(const struct stalls *stalls, const struct stall *line);

/* A task, on the CPU where it was last seen, and in how many looks it was seen in each state. */
struct sighting {
	struct psiscope_who who;
	u32 cpu;
	u64 seen[PSISCOPE_NR_STALLS];
};

/* What @looks looks at the tasks' PSI flags found, by rising tid. Start it zeroed; free @list. */
struct sightings {
	struct sighting *list;
	size_t nr;
	u64 looks;
};

void sightings_add(struct sightings *sightings, const struct sighting *sighting);

enum kill_cause {
	KILL_UNEXPLAINED,
	KILL_AT_LIMIT,
	KILL_FOR_MACHINE,
	KILL_FOR_NODES,		/* those that a cpuset or a NUMA policy allows */
	KILL_BY_SYSRQ,
	NR_KILL_CAUSES
};

/**
 * struct kill - the OOM killer's work in one cgroup, which may never have had a track
 * @cause: why it was called
 * @path: of that cgroup, or "" if the log does not say
 * @limited: the path of the cgroup whose memory.max was hit, or ""
 * @limit: that limit in bytes, or 0
 * @victim: the first task that it killed, without a cgroup
 * @memory: the resident bytes of that task
 * @count: how many it killed
 */
struct kill {
	enum kill_cause cause;
	char *path;
	char *limited;
	u64 limit;
	struct psiscope_who victim;
	u64 memory;
	u64 count;
};

/**
 * struct logged - what the kernel's log tells; start it zeroed
 * @kills: the OOM kills
 * @nr_kills: their number
 * @refusals: the paths of the cgroups in which a pids.max has refused a fork for the first time
 * @nr_refusals: their number
 */
struct logged {
	struct kill *kills;
	size_t nr_kills;
	char **refusals;
	size_t nr_refusals;
};

/* Leaves it zeroed. */
void logged_free(struct logged *logged);

/* While a cgroup runs, its size is looked at in one frame of so many. */
#define SIZE_ROUND	4

/* Whether a size has changed by enough to be told: by a sixteenth, and by 1 MiB. */
bool size_has_moved(u64 before, u64 now);

/* One cgroup's stall for @wait on one CPU. */
struct hot_cpu {
	u32 cpu;
	enum psiscope_wait wait;
	u64 ns;
};

/* The CPUs on which a cgroup stalled most, and the @sum of its cpu_some over all CPUs. */
struct hot_cpus {
	struct hot_cpu *list;
	size_t nr;
	u64 sum;
};

/* One cgroup's time in each state on one CPU, and the weight that the CPU has in its pressure. */
struct cpu_times {
	u32 id;
	u64 time[PSISCOPE_NR_STATES];
	u64 weight;
};

/*
 * The longest non-idle time among @cpus. An instant's times are held against this, and not its
 * age, since a reader of a pressure file may have taken a part of them.
 */
u64 cpus_longest_busy(const struct cpu_times *cpus, size_t nr);

/**
 * struct averaging - how the kernel's averages of a cgroup are being fed
 * @sampled: whether they were seen to take a sample
 * @sample: that sample, in hundredths of a percent
 * @backlog: the stall time that was left over after it. Without a sample,
 *	all that the averages have yet to take.
 */
struct averaging {
	bool sampled;
	u32 sample[PSISCOPE_NR_STALLS];
	u64 backlog[PSISCOPE_NR_STALLS];
};

/* In hundredths of a percent: a pressure below this gets no reasons. */
#define NOTABLE		100

/* In hundredths of a percent: from this pressure on, whoever is in the way is searched for. */
#define SIZEABLE_STALL	500

/* The "some" state in which a wait counts. The "full" state is the one after it. */
static inline enum psiscope_state state_of_wait(enum psiscope_wait wait)
{
	static const enum psiscope_state states[PSISCOPE_NR_WAITS] = {
		PSISCOPE_CPU_SOME, PSISCOPE_IO_SOME, PSISCOPE_MEM_SOME
	};

	return states[wait];
}

/* The wait whose "some" state is @state, or else PSISCOPE_NR_WAITS. */
static inline enum psiscope_wait wait_of_state(enum psiscope_state state)
{
	enum psiscope_wait wait = 0;

	while (wait < PSISCOPE_NR_WAITS && state_of_wait(wait) != state)
		wait++;
	return wait;
}

#endif
