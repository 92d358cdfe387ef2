/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fact is what analysis has found, as a kind and some typed values. Each kind has its
 * sentence in view/sentences.c, whose blanks take the values in order.
 */
#ifndef PSISCOPE_FACTS_H
#define PSISCOPE_FACTS_H

#include "cgroup.h"

enum fact_kind {
	/* What held the tasks of a reason. */
	HELD_UNDER_LIMIT,
	HELD_PUSHED_OUT,
	HELD_BEHIND,
	HELD_IN_SITE,
	HELD_BY_WRITEBACK,
	HELD_FOR_OTHER,
	HELD_BY_COST,

	/* The evidence for a reason. */
	FACT_THROTTLED,
	FACT_NOT_THROTTLED,
	FACT_NOT_THROTTLED_MORE,
	FACT_THROTTLED_ABOVE,
	FACT_HOLDERS,
	FACT_USERS_OF_CPU,
	FACT_OUTWEIGHED,
	FACT_BOUND,
	FACT_SOME_BOUND,
	FACT_ISOLATED,
	FACT_DEADLINE,
	FACT_RT_RUNTIME,
	FACT_REALTIME_WAITS,
	FACT_RECLAIMED,
	FACT_NOTHING_TO_RECLAIM,
	FACT_NOTHING_BUT_SHARED,
	FACT_OVER_SWAP,
	FACT_HELD_BY,
	FACT_RECLAIMED_UNASKED,
	FACT_LIMITS_HIDDEN,
	FACT_OUT_OF_MEMORY,
	FACT_SHORTAGE,
	FACT_REFAULTED,
	FACT_SWAPPED_IN,
	FACT_COMPACTED,
	FACT_NO_LIMIT_HIT,
	FACT_BYTES_READ,
	FACT_BYTES_WRITTEN,
	FACT_READS,
	FACT_WRITES,
	FACT_HELD_BACK,
	FACT_LATENCY,
	FACT_COST,
	FACT_FILLS_DISK,
	FACT_FULL_LAYER,
	FACT_DIRTY,
	FACT_DIRTY_UNREAD,
	FACT_DIRTY_UNDER_LIMIT,
	FACT_OWN_DISK,
	FACT_BUSIEST_DISK,
	FACT_NO_BUSY_DISK,
	FACT_SITE,
	FACT_NOT_DIVIDED,
	FACT_TASK_LOST,
	FACT_NAMESAKES_LOST,
	FACT_FOLLOWED_FOR,

	/* Why the cause of a reason is unknown. */
	UNKNOWN_CPU_LEFT_IDLE,
	UNKNOWN_NO_COUNTERS,
	UNKNOWN_COUNTERS_UNREAD,
	UNKNOWN_OUT_OF_VIEW,
	UNKNOWN_USERS_OF_DISK,
	UNKNOWN_HIDDEN_CGROUP,
	UNKNOWN_SHORT_WAITS,
	UNKNOWN_TO_COUNTERS,
	UNKNOWN_NO_STALL,
	UNKNOWN_NO_ROOM,
	UNKNOWN_NO_HOLDER,
	UNKNOWN_TO_SITE,

	/* What to change. */
	ADVICE_RAISE_LIMIT,
	ADVICE_RAISE_UNSEEN_LIMIT,
	ADVICE_RAISE_HIDDEN_LIMIT,
	ADVICE_THROUGH_RUNTIME,
	ADVICE_ONCE_THERE_IS_ROOM,
	ADVICE_ASK_LESS,
	ADVICE_END_REALTIME,
	ADVICE_LOWER_WEIGHT,
	ADVICE_RAISE_WEIGHT,
	ADVICE_WIDEN_CPUSET,
	ADVICE_WIDEN_MASK,
	ADVICE_WIDEN_UNSEEN,
	ADVICE_SPREAD_BY_HAND,
	ADVICE_RAISE_RUNTIME,
	ADVICE_RAISE_RT_RUNTIME,
	ADVICE_SLEEP_MORE,
	ADVICE_SEPARATE,
	ADVICE_MORE_CPUS,
	ADVICE_ADD_MEMORY,
	ADVICE_PROTECT,
	ADVICE_CONFINE,
	ADVICE_KEEP_CACHE,
	ADVICE_END_RECLAIM,
	ADVICE_SWAP_LESS,
	ADVICE_DELETE_FILES,
	ADVICE_FREE_UNOWNED,
	ADVICE_USE_LESS,
	ADVICE_SHRINK,
	ADVICE_BOUND_MEMORY,
	ADVICE_FEWER_TASKS,
	ADVICE_FEWER_HUGE_PAGES,
	ADVICE_IO_WEIGHT,
	ADVICE_CAP,
	ADVICE_CAP_APART,
	ADVICE_END_COST,
	ADVICE_CORRECT_COST,
	ADVICE_RAISE_DIRTY,
	ADVICE_WRITE_LESS,
	ADVICE_LESS_IO,
	ADVICE_FREE_CACHE,
	ADVICE_FASTER_IO,

	/* What a note says. */
	SEEN_BLOCKED,
	SEEN_BLOCKED_PARTLY,
	SEEN_BLOCKED_AT_LOOKS,
	SEEN_STOLEN,
	SEEN_BACKGROUND,
	SEEN_MIGRATING,
	SEEN_DILUTED_CPU,
	SEEN_DILUTED_CGROUP,
	SEEN_BUSY_MACHINE,
	SEEN_BUSY_CGROUP,
	SEEN_FULL_MACHINE,
	SEEN_FULL_CGROUP,

	/* How the CPUs and the averages make a pressure. */
	MEAN_HIDDEN_FULL,
	MEAN_OF_ONE_CPU,
	MEAN_DILUTED,
	MEAN_OF_SEVERAL,
	AVERAGE_TRAILS,
	AVERAGE_HAS_PASSED,
	AVERAGE_ALONE,

	/* What an answer had to do without. */
	LACK_STALLS,
	LACK_ROOM,
	LACK_BPF_ROOM,
	LACK_SOME_STALLS,
	LACK_EARLIER_TIME,
	LACK_SHORT_STALLS,
	LACK_THREADS,
	LACK_CGROUPS,

	NR_FACT_KINDS
};

enum unit {
	UNIT_ABSENT,
	UNIT_TEXT,
	UNIT_COUNT,
	UNIT_TIME,
	UNIT_BYTES,
	UNIT_PERCENT,	/* in hundredths */
	UNIT_TASK,	/* its name in @text, and its tid or 0 in @number */
	UNIT_CGROUP,	/* its path; or with no @cgroup, the kernel's id in @number */
	UNIT_GROUP,	/* the same, but the root stands for the whole system */
	UNIT_USE,	/* an enum use */
};

struct value {
	enum unit unit;
	u64 number;
	const char *text;
	struct cgroup *cgroup;
};

#define ABSENT		((struct value){})
#define TEXT(string)	((struct value){ .unit = UNIT_TEXT, .text = (string) })
#define COUNT(n)	((struct value){ .unit = UNIT_COUNT, .number = (n) })
#define TIME(ns)	((struct value){ .unit = UNIT_TIME, .number = (ns) })
#define BYTES(n)	((struct value){ .unit = UNIT_BYTES, .number = (n) })
#define PERCENT(n)	((struct value){ .unit = UNIT_PERCENT, .number = (n) })
#define TASK(tid, comm)	((struct value){ .unit = UNIT_TASK, .number = (tid), .text = (comm) })
#define CGROUP(entry)	((struct value){ .unit = UNIT_CGROUP, .cgroup = (entry) })
#define GROUP(entry)	((struct value){ .unit = UNIT_GROUP, .cgroup = (entry) })
#define USE(use)	((struct value){ .unit = UNIT_USE, .number = (use) })

struct fact {
	enum fact_kind kind;
	struct value *values;
	size_t nr;
};

/* Start it zeroed. */
struct facts {
	struct fact *list;
	size_t nr;
};

/* The fact gets copies of the values' texts, and holds their cgroups. */
void facts_add(struct facts *facts, enum fact_kind kind, const struct value *values, size_t nr);

#define ADD_FACT(facts, kind, ...)						\
	facts_add(facts, kind, (const struct value[]){ __VA_ARGS__ },		\
		  sizeof((const struct value[]){ __VA_ARGS__ }) / sizeof(struct value))
#define ADD_PLAIN_FACT(facts, kind)	facts_add(facts, kind, NULL, 0)

#endif
