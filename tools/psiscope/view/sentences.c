// SPDX-License-Identifier: GPL-2.0
/*
 * What is said of each cause, note and fact.
 *
 * Each {blank} takes the fact's next value, in the form of that value's unit; its name is only for
 * the reader. A [part] is left out if its first value is absent. A few blanks take no value:
 * {s} is the plural of the count before it, {tasks} names a note's tasks, and {first} says
 * "the first " if there are several of those. Where a cgroup has just been named, it is "it",
 * and " of {cgroup}" is left out.
 */
#include "words.h"

const struct cause_words cause_words[NR_CAUSES] = {
	[CAUSE_UNKNOWN]		= { "unknown",		"stalled" },
	[CAUSE_CPU_LIMIT]	= { "cpu-limit",	"throttled" },
	[CAUSE_CPU_CONTENTION]	= { "cpu-contention",	"waiting for a CPU" },
	[CAUSE_MEMORY_HIGH]	= { "memory-high",	"reclaiming or throttled" },
	[CAUSE_MEMORY_MAX]	= { "memory-max",	"reclaiming" },
	[CAUSE_MEMORY_GLOBAL]	= { "memory-global",	"held up by the machine's lack of memory" },
	[CAUSE_SWAP_IN]		= { "swap-in",		"waiting for pages from swap" },
	[CAUSE_REFAULT]		= { "refault",		"reading evicted pages again" },
	[CAUSE_COMPACTION]	= { "compaction",	"waiting for memory to be defragmented" },
	[CAUSE_IO_LIMIT]	= { "io-limit",		"held back" },
	[CAUSE_IO_WAIT]		= { "io-wait",		"waiting for I/O" },
	[CAUSE_CPU_AFFINITY]	= { "cpu-affinity",	"waiting beside an idle CPU" },
	[CAUSE_CPU_REALTIME_LIMIT] = { "cpu-realtime-limit", "out of real-time runtime" },
	[CAUSE_IO_CONTENTION]	= { "io-contention",	"waiting for a disk" },
	[CAUSE_DIRTY_THROTTLE]	= { "dirty-throttle",	"held back from dirtying pages" },
	[CAUSE_SWAP_HIGH]	= { "swap-high",	"throttled" },
};

const struct use_words use_words[NR_UNOWNED] = {
	[USE_TMPFS]		= { "tmpfs",		"tmpfs" },
	[USE_SLAB]		= { "slab",		"the kernel's slab (see slabtop)" },
	[USE_PAGE_TABLES]	= { "page-tables",	"page tables" },
	[USE_SOCKETS]		= { "sockets",		"the buffers of sockets (see ss -m)" },
	[USE_HUGETLB]		= { "hugetlb",		"huge pages (vm.nr_hugepages)" },
	[USE_RAMFS]		= { "ramfs",		"ramfs" },
	[USE_ZSWAP]		= { "zswap",		"zswap" },
	[USE_KERNEL]		= { "kernel",		"the kernel (drivers, zram, pipes)" },
};

const char *const note_names[NR_NOTES] = {
	[NOTE_BLOCKED_NOT_COUNTED]	= "blocked-not-counted",
	[NOTE_IDLE_PRIORITY]		= "idle-priority",
	[NOTE_MIGRATING_WAITER]		= "migrating-waiter",
	[NOTE_DILUTED]			= "diluted",
	[NOTE_BUSY_NOT_STALLED]		= "busy-not-stalled",
	[NOTE_FULL_NOT_STALLED]		= "full-not-stalled",
	[NOTE_STOLEN]			= "stolen",
};

#define HOLDER		"{cgroup} for {percent}"
#define HOLDERS		HOLDER "[, " HOLDER "][, " HOLDER "] of the wait."
#define OUT_OF_VIEW	"out of view: above this cgroup namespace, or in cgroup version 1."
#define MEMORY_EVENTS	"{cgroup} has {bytes}, with {count} {limit} event{s}; "
#define IO_LIMIT	", {percent} of the limit[; {disk} was busy {percent} of the time]."
#define DISK_BUSY	"{disk} ({number}) was busy {percent} of the time, and no io.max was reached."
#define ONLY_IOWAIT	"\n  That adds to the load, but PSI counts only iowait and memory stalls."
#define DILUTES		" stalls {percent} of the time, yet {state} is {percent}.\n" \
			"  PSI is a mean over the busy CPUs, so work on the others dilutes it."
#define NEVER_WAITS	"\n  PSI counts the wait for a CPU, and a task that has one to itself never waits."
#define NOT_USE		", yet mem_some is {percent}.\n" \
			"  PSI counts time lost to reclaim and refaults, not how much is in use."
#define CPU_STALLED	"CPU {id} stalled [{percent} of the time][for {time}]"

const char *const fact_sentences[NR_FACT_KINDS] = {
	[HELD_UNDER_LIMIT] = " under {file} of {cgroup} ({limit})",
	[HELD_PUSHED_OUT] = ", pushed out by {file} of {cgroup} ({limit})",
	[HELD_BEHIND] = " behind [{task} in ]{cgroup}",
	[HELD_IN_SITE] = " in {function}()",
	[HELD_BY_WRITEBACK] = " by writeback that is under {file} of {cgroup} ({limit})",
	[HELD_FOR_OTHER] = " for the sake of {file} of {cgroup} ({limit})",
	[HELD_BY_COST] = " by {file} of {cgroup}, on {disk}",

	[FACT_THROTTLED] = "cpu.stat of {cgroup}: throttled in {count} of {count} periods, for {time}.",
	[FACT_NOT_THROTTLED] =
		"cpu.stat shows no throttling here or above; BPF or the module would name who had the CPU.",
	[FACT_NOT_THROTTLED_MORE] =
		"cpu.stat shows no more throttling here or above; BPF or the module would name who had the CPU.",
	[FACT_THROTTLED_ABOVE] =
		"cpu.stat.local: throttled for {time}, by a cpu.max that is set above what is in view.",
	[FACT_HOLDERS] = "Meanwhile the CPU ran " HOLDERS,
	[FACT_USERS_OF_CPU] = "By their use of it, the CPU ran " HOLDERS,
	[FACT_OUTWEIGHED] =
		"{cgroup} has a cpu.weight of {count}, against 100 for each kernel thread.",
	[FACT_BOUND] = "CPU {id} was idle, but the affinity mask of {name} is {cpus}.",
	[FACT_SOME_BOUND] = "A CPU was idle that is outside their affinity masks.",
	[FACT_ISOLATED] =
		"CPU {id} was idle, but no task is moved to or from isolated CPUs ({cpus}).",
	[FACT_DEADLINE] = "It has SCHED_DEADLINE, and waits for its next period.",
	[FACT_RT_RUNTIME] =
		"kernel.sched_rt_runtime_us lets real-time tasks run for {time} in {time}.",
	[FACT_REALTIME_WAITS] =
		"It is a real-time task, and waited with no other of those on its CPU.",
	[FACT_RECLAIMED] = MEMORY_EVENTS "{bytes} was reclaimed.",
	[FACT_NOTHING_TO_RECLAIM] = MEMORY_EVENTS "nothing to reclaim: {bytes} is anonymous, with no swap.",
	[FACT_NOTHING_BUT_SHARED] = MEMORY_EVENTS "nothing to reclaim: tmpfs stays, with no swap.",
	[FACT_OVER_SWAP] = "{cgroup} has {bytes} in swap, with {count} high event{s}.",
	[FACT_HELD_BY] = "{bytes} is held by {what}[, charged to {cgroup}].",
	[FACT_RECLAIMED_UNASKED] = "{bytes} was reclaimed that no limit or shortage asked for.",
	[FACT_LIMITS_HIDDEN] = "Its limits are " OUT_OF_VIEW,
	[FACT_OUT_OF_MEMORY] = "It ran out of memory altogether {count} time{s}.",
	[FACT_SHORTAGE] =
		"{bytes} of {bytes} is available; {count} direct reclaim{s}, and kswapd scanned {bytes}.",
	[FACT_REFAULTED] = "{group} got back {bytes} of file pages that it had lost.",
	[FACT_SWAPPED_IN] = "{group} got back {bytes} from swap[, {bytes} of it from compressed memory].",
	[FACT_COMPACTED] = "Allocations stalled for compaction {count} time{s}.",
	[FACT_NO_LIMIT_HIT] = "No limit in view was hit in this window.",
	[FACT_BYTES_READ] = "io.stat of {cgroup}: {bytes}/s read" IO_LIMIT,
	[FACT_BYTES_WRITTEN] = "io.stat of {cgroup}: {bytes}/s written" IO_LIMIT,
	[FACT_READS] = "io.stat of {cgroup}: {count} reads/s" IO_LIMIT,
	[FACT_WRITES] = "io.stat of {cgroup}: {count} writes/s" IO_LIMIT,
	[FACT_HELD_BACK] =
		"io.max held its requests back for {percent} of the time, before the disk had them.",
	[FACT_LATENCY] = "Requests on {disk} took {time} on average.",
	[FACT_COST] = "io.cost is on for {disk}, which was busy {percent} of the time.",
	[FACT_FILLS_DISK] =
		"{disk} was {percent} busy; that cgroup had {percent} of its bytes[ and {percent} of its requests].",
	[FACT_FULL_LAYER] = "{disk} is the layer that is full: {disk} below it was {percent} busy.",
	[FACT_DIRTY] = "{setting} is {value}, which lets {bytes} be dirty; up to {bytes} was.",
	[FACT_DIRTY_UNREAD] = "vm.dirty_bytes or vm.dirty_ratio sets how much may be dirty.",
	[FACT_DIRTY_UNDER_LIMIT] = "The memory limit of {cgroup} lets less be dirty there.",
	[FACT_OWN_DISK] = DISK_BUSY,
	[FACT_BUSIEST_DISK] = "The busiest disk, " DISK_BUSY,
	[FACT_NO_BUSY_DISK] = "No disk was busy: a wait in io_uring, or on a network, can be iowait too.",
	[FACT_SITE] = "The site with the most time is {function}().",
	[FACT_NOT_DIVIDED] =
		"Counters cannot divide the time; the sites of the tasks' stalls would.",
	[FACT_TASK_LOST] = "Task {name} lost {time} to this.",
	[FACT_NAMESAKES_LOST] = "The tasks named {name} lost {time} to this.",
	[FACT_FOLLOWED_FOR] = "The cgroup was followed for {time} of the window.",

	[UNKNOWN_CPU_LEFT_IDLE] =
		"It is runnable with nothing on the CPU, as under cpu.max; the source has no limits.",
	[UNKNOWN_NO_COUNTERS] = "The source has no limits or counters; explain on the machine itself would.",
	[UNKNOWN_COUNTERS_UNREAD] = "Its limits and counters could not be read; mount cgroup v2 in full.",
	[UNKNOWN_OUT_OF_VIEW] = "It may be a limit that is " OUT_OF_VIEW,
	[UNKNOWN_USERS_OF_DISK] =
		"A disk is full, but neither io.stat nor /proc tells who fills it; try as root, or with IOAccounting=.",
	[UNKNOWN_HIDDEN_CGROUP] = "It may be a limit of a cgroup below, whose own pressure was not read.",
	[UNKNOWN_SHORT_WAITS] =
		"The waits may be short ones, for an idle CPU to wake; BPF or the module would tell.",
	[UNKNOWN_TO_COUNTERS] =
		"No counter in view accounts for it; BPF or the module would say where tasks stall.",
	[UNKNOWN_NO_STALL] = "No task's stall was accounted for this time.",
	[UNKNOWN_NO_ROOM] =
		"No task's stall was accounted for this time, and some found no room.",
	[UNKNOWN_NO_HOLDER] =
		"No task had the CPU and no cpu.max in view throttled: an idle CPU may be slow to wake.",
	[UNKNOWN_TO_SITE] = "Neither the site nor a counter of the cgroup accounts for it.",

	[ADVICE_RAISE_LIMIT] = "raise {file} of {cgroup}",
	[ADVICE_RAISE_UNSEEN_LIMIT] = "raise that limit, here or in a cgroup above",
	[ADVICE_RAISE_HIDDEN_LIMIT] =
		"look for a limit on {what} where those are set, and raise it",
	[ADVICE_THROUGH_RUNTIME] = " through its runtime, which would overwrite the file",
	[ADVICE_ONCE_THERE_IS_ROOM] = " once the machine has memory to spare",
	[ADVICE_ASK_LESS] = "ask less of it",
	[ADVICE_END_REALTIME] = "take real-time priority from {task}",
	[ADVICE_LOWER_WEIGHT] = "lower {file} of {cgroup}",
	[ADVICE_RAISE_WEIGHT] = "raise {file} of {cgroup}",
	[ADVICE_WIDEN_CPUSET] = "widen cpuset.cpus of {cgroup}",
	[ADVICE_WIDEN_MASK] =
		"widen that mask (see taskset, CPUAffinity= and the program's settings)",
	[ADVICE_WIDEN_UNSEEN] = "widen that mask, or a cpuset that is out of view",
	[ADVICE_SPREAD_BY_HAND] = "bind each task to a CPU of its own, or isolate fewer CPUs",
	[ADVICE_RAISE_RUNTIME] = "give it more runtime (see chrt --sched-runtime)",
	[ADVICE_RAISE_RT_RUNTIME] = "raise kernel.sched_rt_runtime_us",
	[ADVICE_SLEEP_MORE] = "have it sleep more",
	[ADVICE_SEPARATE] = "give the two different CPUs",
	[ADVICE_MORE_CPUS] = "give these tasks more CPUs, or run fewer on those that they have",
	[ADVICE_ADD_MEMORY] = "add memory",
	[ADVICE_PROTECT] = "set {file} of {cgroup} at each level",
	[ADVICE_CONFINE] = "hold {cgroup} to {bytes} with memory.high",
	[ADVICE_KEEP_CACHE] = "find what evicted those pages, such as a write to drop_caches",
	[ADVICE_END_RECLAIM] = "stop whatever writes to memory.reclaim",
	[ADVICE_SWAP_LESS] = "give it more memory, so that it swaps less",
	[ADVICE_DELETE_FILES] = "delete files from {what} (see df)",
	[ADVICE_FREE_UNOWNED] = "free the memory in {what}",
	[ADVICE_USE_LESS] = "have {name} use less",
	[ADVICE_SHRINK] = "shrink [{task} in ]{cgroup}, which has {bytes}",
	[ADVICE_BOUND_MEMORY] = "have {cgroup} use less, and hold it to that with memory.max",
	[ADVICE_FEWER_TASKS] = "start fewer processes and threads",
	[ADVICE_FEWER_HUGE_PAGES] = "ask for fewer huge pages: see transparent_hugepage/defrag in sysfs",
	[ADVICE_IO_WEIGHT] = "raise its io.weight, or relax a sibling's io.latency",
	[ADVICE_CAP] = "cap the I/O of {cgroup}",
	[ADVICE_CAP_APART] = "give the culprit a cgroup of its own, and cap that with io.max",
	[ADVICE_END_COST] = "switch io.cost off for {disk}",
	[ADVICE_CORRECT_COST] = "correct io.cost.model and io.cost.qos",
	[ADVICE_RAISE_DIRTY] = "let the kernel's usual amount be dirty",
	[ADVICE_WRITE_LESS] = "write no faster than the disk can",
	[ADVICE_LESS_IO] = "do less I/O",
	[ADVICE_FREE_CACHE] = "free some memory: the cache is being reclaimed",
	[ADVICE_FASTER_IO] = "find what it waits for and make that faster",

	[SEEN_BLOCKED] = "{tasks} slept in state D throughout[, {first}in {function}()]." ONLY_IOWAIT,
	[SEEN_BLOCKED_PARTLY] =
		"{tasks} slept in state D for {percent} of the time or more[, {first}in {function}()]."
		ONLY_IOWAIT,
	[SEEN_BLOCKED_AT_LOOKS] =
		"{tasks} was seen in state D for about {percent} of the time[, {first}in {function}()]."
		ONLY_IOWAIT,
	[SEEN_STOLEN] =
		"the hypervisor kept the CPUs from this machine for {percent} of the time.\n"
		"  That lengthens every wait, and no setting in here can help it.",
	[SEEN_BACKGROUND] = "only background work waits: {tasks}.\n"
		"  SCHED_IDLE, nice 19 or cpu.idle has {percent} of the waiting; PSI counts it in full.",
	[SEEN_MIGRATING] = "{tasks} waits {percent} of the time, yet cpu_some of {cgroup} is {percent}.\n"
		"  It moves between CPUs, and PSI takes the mean of their parts, not the sum.",
	[SEEN_DILUTED_CPU] = "CPU {id}" DILUTES,
	[SEEN_DILUTED_CGROUP] = "{cgroup}" DILUTES,
	[SEEN_BUSY_MACHINE] =
		"the CPUs are {percent} busy, yet what fills them waits only {percent}." NEVER_WAITS,
	[SEEN_BUSY_CGROUP] = "{cgroup} uses {percent} of a CPU, yet cpu_some is {percent}." NEVER_WAITS,
	[SEEN_FULL_MACHINE] = "memory is {percent} full, with {bytes} available" NOT_USE,
	[SEEN_FULL_CGROUP] = "{cgroup} has {percent} of its memory limit" NOT_USE,

	[MEAN_HIDDEN_FULL] = "The raw cpu_full grew by {time}; /proc/pressure/cpu hides it as 0.",
	[MEAN_OF_ONE_CPU] = CPU_STALLED " and carries nearly all the weight, {percent}.\n"
		"  Idle CPUs have no weight, so this one speaks for all {count}.",
	[MEAN_DILUTED] = CPU_STALLED ", with {percent} of the weight.\n"
		"  Its share of the result is {percent}; other busy CPUs dilute its stall.",
	[MEAN_OF_SEVERAL] = CPU_STALLED ", with {percent} of the weight.\n"
		"  Its share of the result, {percent}, is the largest of {count} busy CPUs.",
	[AVERAGE_TRAILS] = "avg10 trails at {percent}[; the last sample was {percent}][; the backlog is {time}].\n"
		"  Each 2 s sample moves avg10 only 18% of the way.",
	[AVERAGE_HAS_PASSED] = "{state} is down to {percent}, from an avg10 of {percent}: that stall has passed.",
	[AVERAGE_ALONE] = "{state} has an avg10 of {percent}[: see {task}].",

	[LACK_STALLS] = "There are no tasks' stalls: {cause}.",
	[LACK_ROOM] = "The module had no room for {count} stall{s}; raise its stall_accounts.",
	[LACK_BPF_ROOM] =
		"BPF had no room for {count} stall{s}: too many tasks stalled or exited between two reads.",
	[LACK_SOME_STALLS] = "{count} stall{s} could not be accounted.",
	[LACK_EARLIER_TIME] =
		"That is the last {percent} of the recording's {time}; 'psiscope episodes' searches all of it.",
	[LACK_SHORT_STALLS] = "A short stall is lost in so long a mean; 'psiscope episodes' lists each.",
	[LACK_THREADS] = "There was no time for every task in /proc, so notes may be missing.",
	[LACK_CGROUPS] = "Of {count} cgroups, {count} were followed; 'psiscope check' would audit them all.",
};
