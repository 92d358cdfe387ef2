/* SPDX-License-Identifier: GPL-2.0 */
/* The records other than snapshots: cgroups, tasks, triggers and anomalies. */
#ifndef PSISCOPE_CORE_RECORDS_H
#define PSISCOPE_CORE_RECORDS_H

#include "snapshot.h"
#include "text.h"

#define PSISCOPE_COMM_LEN	16
/* No record's or finding's line is longer, but for the path in a group's. */
#define PSISCOPE_LINE_MAX	512

/**
 * struct psiscope_group - the cgroup that a snapshot belongs to
 * @id: the inode number of its directory
 * @parent: the id of its parent, or 0 for the root
 * @path: its path, unescaped
 * @truncated: whether @path is only the beginning
 */
struct psiscope_group {
	u64 id;
	u64 parent;
	const char *path;
	bool truncated;
};

/**
 * struct psiscope_task - a task that holds a PSI flag
 * @cgroup: the id of its cgroup
 * @tid: its id in the initial pid namespace
 * @cpu: the CPU on which it is counted
 * @flags: a bit per psiscope_count, and PSISCOPE_TASK_ONCPU
 * @comm: its name, terminated
 */
struct psiscope_task {
	u64 cgroup;
	u32 tid;
	u32 cpu;
	u32 flags;
	char comm[PSISCOPE_COMM_LEN];
};

/**
 * struct psiscope_recounted - one of tasks[], beside the tasks that it counts
 * @cgroup: the id of the group's cgroup
 * @cpu: the CPU
 * @counter: which of them
 * @value: what it holds
 * @holders: the tasks that were found with its flag
 * @hidden: the most that it may rightly count besides, as an exiting task
 *	runs on after it has left the task lists; U32_MAX if there is no telling
 * @steady: whether these numbers are shown to be of one moment
 */
struct psiscope_recounted {
	u64 cgroup;
	u32 cpu;
	enum psiscope_count counter;
	u32 value;
	u32 holders;
	u32 hidden;
	bool steady;
};

/**
 * struct psiscope_trigger - one psi_trigger; times are in ns
 * @cgroup: the id of the cgroup that it watches
 * @state: the stall that it watches
 * @aggregator: whose total it is judged against
 * @threshold: the stall time at which it fires
 * @window: the length of its window
 * @window_start: when the window began
 * @window_value: the total from which the window's growth is measured
 * @prev_growth: the growth in the window before
 * @last_event: when it last fired, or 0
 * @pending: whether an event waits for the rate limit
 * @now: sched_clock() at the capture
 * @total: both of the group's totals for @state
 * @avg_total: the group's avg_total for @state
 * @key: what it shares with the open file that holds it, or 0 if that is unknown
 */
struct psiscope_trigger {
	u64 cgroup;
	enum psiscope_state state;
	enum psiscope_aggregator aggregator;
	u64 threshold;
	u64 window;
	u64 window_start;
	u64 window_value;
	u64 prev_growth;
	u64 last_event;
	bool pending;
	u64 now;
	u64 total[PSISCOPE_NR_AGGREGATORS];
	u64 avg_total;
	u64 key;
};

/**
 * struct psiscope_owner - a descriptor that may hold a trigger
 * @key: that of the trigger, if it does
 * @pid: its process, in the initial pid namespace
 * @fd: its number
 * @comm: the process's name, terminated
 */
struct psiscope_owner {
	u64 key;
	u32 pid;
	u32 fd;
	char comm[PSISCOPE_COMM_LEN];
};

/**
 * struct psiscope_event - a delta above the clamp that an aggregation took
 * @seq: rises by one for each event, from 1
 * @time: sched_clock(), ns
 * @cgroup: the id of the group's cgroup, or 0 if it is gone
 * @added_ns: what the aggregation added to the total of @state
 * @underflow: true if the delta is negative, false if the aggregator was late
 * @cpu: the CPU that it was taken from
 * @state: its state
 * @aggregator: its aggregator
 * @delta: the delta, as the kernel saw it
 * @tid: the task that ran the aggregation
 * @comm: that task's name, terminated
 */
struct psiscope_event {
	u64 seq;
	u64 time;
	u64 cgroup;
	u64 added_ns;
	bool underflow;
	u32 cpu;
	enum psiscope_state state;
	enum psiscope_aggregator aggregator;
	u32 delta;
	u32 tid;
	char comm[PSISCOPE_COMM_LEN];
};

/**
 * struct psiscope_poller - a task's run of aggregations of one group
 * @cgroup: the id of the group's cgroup
 * @first: when the run began, ns
 * @last: its latest aggregation, ns
 * @reads: the aggregations in the run
 * @discarded_ns: the stall time that they lost for lack of weight
 * @tid: the task
 * @comm: its name, terminated
 */
struct psiscope_poller {
	u64 cgroup;
	u64 first;
	u64 last;
	u64 reads;
	u64 discarded_ns;
	u32 tid;
	char comm[PSISCOPE_COMM_LEN];
};

/* A group's line, and below it the group's snapshot. */
void psiscope_format_group(struct psiscope_text *text,
			   const struct psiscope_group *group,
			   const struct psiscope_snapshot *snap);

/* One line each. */
void psiscope_format_task(struct psiscope_text *text,
			  const struct psiscope_task *task);
void psiscope_format_trigger(struct psiscope_text *text,
			     const struct psiscope_trigger *trigger);
void psiscope_format_owner(struct psiscope_text *text,
			   const struct psiscope_owner *owner);
void psiscope_format_event(struct psiscope_text *text,
			   const struct psiscope_event *event);

#endif
