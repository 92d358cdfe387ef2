/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rules of the causes. Each divide_*() shares out as much of a stall as it has causes for, and
 * the rest is unknown. Each describe_*() completes a reason with its evidence and its advice.
 */
#ifndef PSISCOPE_CAUSES_H
#define PSISCOPE_CAUSES_H

#include "rules.h"

/* No idle CPU takes this long to wake, on average. */
#define WAKING_NS	(500 * NSEC_PER_USEC)

/* rivals.c */

/**
 * struct rival - those on one branch of the tree who are in a victim's way
 * @side: the top of the branch; NULL for tasks that are directly in a cgroup above the victim
 * @victims_side: its sibling that has the victim; NULL if the victim's tasks are in its parent
 * @largest: the cgroup on the branch that has most
 */
struct rival {
	const struct series *side;
	const struct series *victims_side;
	const struct series *largest;
};

/* The largest, and whether others @are_many besides. All @others, and the victim's @own amount. */
struct rivals {
	struct rival list[4];
	size_t nr;
	bool are_many;
	u64 others;
	u64 own;
};

/* @users are sorted, with an entry for each cgroup. */
void rivals_find(struct rivals *rivals, const struct analysis *a, const struct ranking *users,
		 const struct series *victim);
/* The cgroup of the task that lost most. */
const struct series *victim_of(const struct analysis *a, const struct draft *draft);

/* advise.c */

/* The latest @advice of a reason, while it gets its changes. If one has @failed, it has none. */
struct proposal {
	const struct analysis *a;
	struct advice *advice;
	bool failed;
};

struct proposal propose(const struct analysis *a, const struct draft *draft, enum fact_kind kind,
			const struct value *values, size_t nr);

#define PROPOSE(a, draft, kind, ...)						\
	propose(a, draft, kind, (const struct value[]){ __VA_ARGS__ },		\
		sizeof((const struct value[]){ __VA_ARGS__ }) / sizeof(struct value))
#define PROPOSE_PLAINLY(a, draft, kind)	propose(a, draft, kind, NULL, 0)

/* That the limit of the reason be raised. */
struct proposal propose_to_raise(const struct analysis *a, const struct draft *draft);
/* Change a setting that @series has; make one for which it may lack the controller. */
void propose_change(struct proposal *proposal, const struct series *series, struct change change);
void propose_setting(struct proposal *proposal, const struct series *series, struct change change);
void propose_for_machine(struct proposal *proposal, struct change change);
/* Whether a command can set the files of @controller for @series. */
bool can_be_set(const struct series *series, enum controller controller);
bool is_container(const struct series *series);
/* @knob is KNOB_CPU_WEIGHT or KNOB_IO_WEIGHT. */
void advise_weights(const struct analysis *a, struct draft *draft, const struct rivals *rivals,
		    enum knob knob);

/* cause_cpu.c */
void divide_cpu_stall(struct analysis *a, struct share *rest);
void describe_cpu_limit(struct analysis *a, struct draft *draft);
void describe_cpu_contention(struct analysis *a, struct draft *draft);
/* Whether cpu.max throttled @series or one above it. */
bool is_throttled(const struct series *series);
/* Whether its tasks may have waited only for an idle CPU to wake. */
bool may_be_waking(const struct analysis *a, const struct series *series);

/* cpu_holders.c: the culprit, and advice against it. Returns false if nobody is known. */
bool describe_holders(struct analysis *a, struct draft *draft);

/*
 * cause_affinity.c: the part of the line of @rest that passed
 * beside an idle CPU, and its @cause.
 */
u32 affinity_of(struct analysis *a, const struct share *rest, struct cause *cause);
void describe_cpu_affinity(struct analysis *a, struct draft *draft);

/* cause_realtime.c. The part is of the waits that /proc shows in @series. */
bool is_out_of_runtime(const struct thread *thread);
u32 part_out_of_runtime(const struct analysis *a, const struct series *series);
void describe_realtime_limit(struct analysis *a, struct draft *draft);

/* cause_memory.c */
void divide_memory_stall(struct analysis *a, struct share *rest);
void describe_memory(struct analysis *a, struct draft *draft);
void describe_compaction(struct analysis *a, struct draft *draft);
/* The cause that a memory stall's site stands for. */
enum cause_kind cause_of_site(const char *site);
/* The nearest series that counts the pages of @series, or else the topmost. */
const struct series *memory_counted_in(const struct series *series);
/* A cause of this kind, with the limit that has been pushing the pages of @series out. */
struct cause evicted_by(const struct series *series, enum cause_kind kind);
/* Whether the machine itself was short of memory. */
bool memory_is_short(const struct analysis *a);
/* Whether pages of @series were reclaimed, though no limit was hit and nothing was short. */
bool is_reclaimed_unasked(const struct analysis *a, const struct series *series);

/* memory_holders.c: the culprit among all that is within @top; and then words on what to do. */
void find_memory_holder(struct analysis *a, struct draft *draft, const struct series *top);
void advise_against_holder(const struct analysis *a, struct draft *draft);

/* advise_memory.c */
void advise_memory_limit(const struct analysis *a, struct draft *draft, u64 limit);
/* The reason has its culprit already, if there is one. */
void advise_against_shortage(const struct analysis *a, struct draft *draft);

/* cause_io.c */
void divide_io_stall(struct analysis *a, struct share *rest);
void describe_io_wait(struct analysis *a, struct draft *draft);

/* cause_io_limit.c. Those with a @stall return how much of it the limit accounts for. */
u64 find_io_max(const struct analysis *a, const struct series *series, u64 stall,
		struct cause *found);
u64 find_neighbours_io_max(struct analysis *a, const struct series *series, u64 stall,
			   struct cause *found);
bool find_io_latency(struct analysis *a, const struct series *series, struct cause *found);
bool find_io_cost(const struct analysis *a, const struct series *series, struct cause *found);
void describe_io_limit(struct analysis *a, struct draft *draft);

/* cause_dirty.c: by the counters alone. */
enum answer { NO, PERHAPS, YES };
enum answer is_held_by_dirty_pages(const struct analysis *a, const struct series *series);
void describe_dirty_throttle(struct analysis *a, struct draft *draft);

/* cause_io_rivals.c. The second gives the culprit and advice, and returns whether there is one. */
struct disk_verdict judge_disk(struct analysis *a, const struct series *series, u64 stall);
bool describe_disk_rivals(struct analysis *a, struct draft *draft, const struct device *disk);
void describe_io_contention(struct analysis *a, struct draft *draft);

/* disks.c */

/* All zeros if the machine has no such whole disk. */
const struct disk_tuning *tuning_of_disk(const struct analysis *a, const char *number);
bool is_lowest_layer(const struct analysis *a, const struct device *disk);
bool disk_lies_over(const struct analysis *a, const struct device *upper,
		    const struct device *lower);
bool in_one_stack(const struct analysis *a, const struct device *one, const struct device *other);
/* Over all disks, with each stack counted once. */
u64 io_total(const struct analysis *a, const struct usage *usage, enum io_rate rate);
/* The nearest series whose io.stat has the I/O of @series, or else the topmost. */
const struct series *io_counted_in(const struct series *series);
bool may_use(const struct series *series, const char *number);
/* What the tasks of @series have sent to @disk, or NULL. */
const struct traffic *traffic_on(const struct analysis *a, const struct series *series,
				 const struct device *disk);
/* The layer with a queue that may account for @stall, or NULL. It is not certain if two may. */
const struct device *full_disk_of(const struct analysis *a, const struct series *series, u64 stall,
				  bool *is_certain);
void describe_busy_disk(const struct analysis *a, struct draft *draft);

/* disk_users.c */

/**
 * struct disk_users - who fills one disk
 * @disk: the machine's
 * @bound: what sets its pace, and so is the measure of work
 * @sees_processes: whether the I/O of all processes is known
 * @work: all of it
 * @of: by the place of a series: what its own tasks have @done, with what is @claimed for
 *	them by their processes; and the @nameless work that is only known to lie within it
 */
struct disk_users {
	const struct device *disk;
	enum io_bound { BOUND_BY_EITHER, BOUND_BY_BYTES, BOUND_BY_REQUESTS } bound;
	bool sees_processes;
	u64 work;
	struct disk_user {
		u64 done[NR_IO_RATES];
		u64 claimed[NR_IO_RATES];
		u64 nameless;
	} *of;
};

/* It lasts until that of another disk is asked for. */
const struct disk_users *users_of_disk(struct analysis *a, const struct device *disk);
u64 disk_work(const struct disk_users *users, const u64 done[NR_IO_RATES]);

#endif
