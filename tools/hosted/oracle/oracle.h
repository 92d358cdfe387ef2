/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What PSI must report, worked out from its definitions and from what the tasks
 * really did. It never looks at PSI's own state. Where the definitions leave room,
 * it keeps the least and the most that would be right.
 */
#ifndef HOSTED_ORACLE_H
#define HOSTED_ORACLE_H

#include "../kernel/files.h"
#include "../runner/test.h"

#define US	1000ULL
#define MS	(1000 * US)
#define SECOND	(1000 * MS)
/* How often the averages are sampled. */
#define PERIOD	(2 * SECOND + jiffy)

enum state { IO_SOME, IO_FULL, MEM_SOME, MEM_FULL, CPU_SOME, CPU_FULL, IRQ_FULL, NR_STATES };

#define NONIDLE		NR_STATES
#define NR_AVERAGES	3

extern const struct state_words {
	const char *name, *line, *definition;
	enum resource resource;
} states[NR_STATES];

struct range {
	u64 low, high;
};

/** struct reading - a line of a pressure file: percentages, and microseconds */
struct reading {
	double average[NR_AVERAGES];
	u64 total;
};

/**
 * struct span - one CPU's time in each state since the last aggregation
 * @time: what must be counted, and what may be
 * @lingering: while a group is hidden, the states that PSI need not have ended yet
 */
struct span {
	struct range time[NONIDLE + 1];
	unsigned int lingering;
};

/**
 * struct averages - the three of each state
 * @backlog: stall time that they have yet to take in
 * @unknown: something has happened after which their timing is not defined
 */
struct averages {
	u64 sampled, due;
	struct range backlog[NR_STATES];
	struct {
		double low, high;
	} percent[NR_STATES][NR_AVERAGES];
	bool unknown;
};

/** struct moment - the stall time up to @time, summed over the CPUs */
struct moment {
	u64 time, stall[NR_STATES];
};

/**
 * struct ledger - what is known about a group
 * @total: in ns
 * @owed: stall time that was too short to weigh, and may still be counted later
 * @blurred: PSI may have aggregated unseen since the last aggregation
 * @worker_runs: how often its averaging worker has run
 */
struct ledger {
	struct range total[NR_STATES];
	u64 owed[NR_STATES];
	bool blurred;
	struct averages averages;
	struct moment *history;
	int nr_moments, worker_runs;
	struct span cpu[];
};

/**
 * struct watch - a trigger, and the events that it has given
 * @lag: the longest time between two of PSI's looks at it
 */
struct watch {
	struct handle *handle;
	struct group *group;
	enum state state;
	u64 threshold, window, created, lag;
	bool privileged;
	u64 *events;
	int nr_events;
};

/* The time that has passed inside races and other operations, by which any figure may be off. */
extern u64 leeway;

/* states.c */
/** has_state() - whether this build of the tree reports it */
bool has_state(enum state state);
void ledger_open(struct group *group);
void ledger_hide(struct group *group);
void ledger_elapse(u64 ns);
void ledger_tick(struct task *task, bool whole);
void ledger_interrupt(struct task *task, u64 ns);

/* totals.c */
/* Said of a wrong total if stale_clock_written. */
#define STALE_CLOCK	"A writer has read the clock before it entered the seqcount."

/** ledger_aggregate() - PSI sums up the group's CPUs at this moment */
void ledger_aggregate(struct group *group);
void expect_total(struct group *group, enum state state, const struct reading *reading);

/* averages.c */
void averages_add(struct ledger *ledger, const struct range stall[NR_STATES]);
void expect_averages(struct group *group, enum state state, const struct reading *reading);

/* events.c */
void watch_event(struct watch *watch);

/**
 * expect_fair_events() - fail on any event that was false or lost so far
 * @watch: a trigger whose group has been busy on one CPU only, and has not been read
 */
void expect_fair_events(const struct watch *watch);

#endif
