/* SPDX-License-Identifier: GPL-2.0 */
/* What "explain" observes, and the sentences that it makes of that. */
#ifndef PSISCOPE_EXPLAIN_H
#define PSISCOPE_EXPLAIN_H

#include <stdio.h>

#include "analysis/cgroup_table.h"
#include "analysis/interval.h"
#include "checker.h"

/* How many CPUs, cgroups and tasks are named for one state. */
#define CULPRITS	8

/* A task on one CPU, and in how many looks it was seen in each stall. */
struct suspect {
	struct psiscope_task task;
	u32 seen[PSISCOPE_NR_STALLS];
};

/**
 * struct observation - a moment of one group
 * @opts: the options
 * @snap: its latest snapshot
 * @interval: the moment
 * @sampled: whether the averages were seen to take a sample
 * @sample: that sample, in hundredths of a percent
 * @backlog: the stall time that was left over after it, ns. Without a sample,
 *	all that the averages have yet to take.
 * @table: all groups over the same moment
 * @suspects: the tasks that were seen in a stall
 * @nr_suspects: their number
 * @looks: how often the tasks were looked at; 0 if they are unknown
 * @checker: what a check found
 */
struct observation {
	const struct options *opts;
	struct psiscope_snapshot *snap;
	struct interval interval;
	bool sampled;
	u32 sample[PSISCOPE_NR_STALLS];
	u64 backlog[PSISCOPE_NR_STALLS];
	struct cgroup_table table;
	struct suspect *suspects;
	size_t nr_suspects;
	u32 looks;
	struct checker checker;
};

/**
 * struct contribution - one CPU's part in a pressure
 * @id: the CPU
 * @stall: its time in the state, ns
 * @own: that as a part of the interval
 * @weight: its part of all the weight
 * @share: its part of the result; all three in hundredths of a percent
 */
struct contribution {
	u32 id;
	u32 stall;
	u32 own;
	u32 weight;
	u32 share;
};

/**
 * struct account - what is behind one state's pressure, most important first
 * @state: the state
 * @level: its pressure in the interval, in hundredths of a percent
 * @avg: its averages as a pressure file would give them, likewise
 * @cpus: the CPUs that have weight
 * @nr_cpus: their number
 * @cgroups: the cgroups
 * @nr_cgroups: their number
 * @tasks: the tasks
 * @nr_tasks: their number
 */
struct account {
	enum psiscope_state state;
	u32 level;
	u32 avg[PSISCOPE_NR_WINDOWS];
	struct contribution *cpus;
	size_t nr_cpus;
	const struct cgroup_entry *cgroups[CULPRITS];
	size_t nr_cgroups;
	const struct suspect *tasks[CULPRITS];
	size_t nr_tasks;
};

/* Fill a zeroed observation. Returns 0, or the result of fail(). */
int observe(struct observation *seen, const struct options *opts);
void observation_free(struct observation *seen);

/* The caller frees the account's @cpus. */
void account_for(struct account *account, const struct observation *seen,
		 enum psiscope_state state);

/**
 * tell_causes() - say what matters, most important first
 * @out: gets each sentence, unescaped, with a NUL after it
 * @seen: the observation
 * @accounts: one for each stall
 */
void tell_causes(FILE *out, const struct observation *seen, const struct account *accounts);

#endif
