/* SPDX-License-Identifier: GPL-2.0 */
/* Sharing one state's pressure out among CPUs, cgroups and tasks. */
#ifndef PSISCOPE_ACCOUNT_H
#define PSISCOPE_ACCOUNT_H

#include "cgroup_table.h"
#include "evidence.h"

/* How many CPUs, cgroups and tasks are named for one state. */
#define CULPRITS	8

/* A task, on the CPU where it was last seen, and in how many looks it was seen in each stall. */
struct suspect {
	struct psiscope_task task;
	u32 seen[PSISCOPE_NR_STALLS];
};

/**
 * struct scene - one group over a stretch of time
 * @cgroup: the id of its cgroup
 * @snap: its latest snapshot
 * @window: the stretch
 * @table: all groups over the same
 * @suspects: the tasks that were seen in a stall
 * @nr_suspects: their number
 * @evidence: all else that is known of it
 */
struct scene {
	u64 cgroup;
	struct psiscope_snapshot *snap;
	struct window window;
	struct cgroup_table table;
	struct suspect *suspects;
	size_t nr_suspects;
	struct evidence evidence;
};

void scene_free(struct scene *scene);

/**
 * struct contribution - one CPU's part in a pressure
 * @id: the CPU
 * @stall: its time in the state, ns
 * @own: that as a part of the window
 * @weight: its part of all the weight
 * @share: its part of the result; all three in hundredths of a percent
 */
struct contribution {
	u32 id;
	u64 stall;
	u32 own;
	u32 weight;
	u32 share;
};

/**
 * struct account - what is behind one state's pressure, most important first
 * @state: the state
 * @level: its pressure in the window, in hundredths of a percent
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

/* The caller frees the account's @cpus. */
void account_for(struct account *account, const struct scene *scene, enum psiscope_state state);

#endif
