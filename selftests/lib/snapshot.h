/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A snapshot's text as numbers, and PSI's arithmetic on them. None of this comes
 * from module/core, since it is what module/core is compared with.
 */
#ifndef SELFTESTS_SNAPSHOT_H
#define SELFTESTS_SNAPSHOT_H

#include "group.h"

enum { IO_SOME, IO_FULL, MEM_SOME, MEM_FULL, CPU_SOME, CPU_FULL, IRQ_FULL, NONIDLE, ONCPU };
enum { AVGS, POLL };

#define NR_STALLS	NONIDLE
#define NR_STATES	ONCPU
#define U32_RANGE	(1LL << 32)

extern const char *const state_names[];

struct cpu {
	int id;
	s64 times[NR_STATES], prev[2][NR_STATES], tasks[4];
	s64 now, state_start, mask, online;
	u32 active;
};

/* A state that is absent reads as 0 here, and has no bit in @states. */
struct snapshot {
	const char *text;
	s64 hz, period, now, last_update, next_update, poll_next_update, poll_until;
	s64 total[2][NR_STALLS], avg[3][NR_STALLS], avg_total[NR_STALLS];
	bool clamps;
	u32 states;
	int nr_cpus;
	struct cpu cpu[];
};

/** group_text() - the group's snapshot, or NULL and errno */
char *group_text(const struct group *group);

/** parse() - read a whole snapshot, whose derived lines must follow from its raw ones */
struct snapshot *parse(const char *text);
struct snapshot *capture(const struct group *group);

/** sample() - a state's concluded time plus its live time */
u32 sample(const struct cpu *cpu, int state);
u32 pending(const struct cpu *cpu, int state);

/** taken() - what the aggregations between @a and @b took from @cpu, before any clamp */
u32 taken(const struct snapshot *a, const struct snapshot *b, int cpu, int state);

/** projected() - what an aggregation at the time of @snap would add to a total */
s64 projected(const struct snapshot *snap, int state);

/** added() - what one aggregation between @a and @b added, by times_prev alone */
s64 added(const struct snapshot *a, const struct snapshot *b, int state);

/**
 * update_averages() - what an aggregation does to the averages of one state
 * @snap: the state before, which is updated
 * @state: which
 * @total: its total after the aggregation
 * @now: the time of the aggregation; nothing changes if no update is due
 */
void update_averages(struct snapshot *snap, int state, s64 total, s64 now);

/** kernel_words() - "avg10=... total=...", as a pressure file would print them */
char *kernel_words(const struct snapshot *snap, int state);

/** read_pressure() - the same from the kernel's file, which aggregates */
char *read_pressure(const struct group *group, int state);

/** await_weight() - wait until @cpu has been busy for @ns since the last aggregation */
void await_weight(const struct group *group, int cpu, s64 ns);

/** await_due() - wait until an aggregation would update the averages */
void await_due(const struct group *group);

/**
 * need_provable() - skip the case if the machine stalled for too long
 * @before: taken before the fault
 *
 * Over 4.1 s after the averages were updated, any u32 may be an honest delta.
 */
void need_provable(const struct snapshot *before);

#endif
