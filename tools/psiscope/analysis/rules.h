/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of analysis/ share. Each stall of a task is divided into shares, one for each
 * cause that the evidence shows. The shares of a cgroup with one cause become a reason.
 * Times are in ns, and levels and parts in hundredths of a percent.
 */
#ifndef PSISCOPE_RULES_H
#define PSISCOPE_RULES_H

#include "analysis.h"
#include "util/util.h"

/* deepest.c: which cgroups answer for a pressure. */

/**
 * struct claim - one cgroup's stall for one wait; start it zeroed, and set the first five
 * @parent: the claim of the cgroup above, or NULL
 * @elapsed: the time over which it was measured
 * @stall: its PSI time
 * @unseen: how much more its parent may have counted for it
 * @lag: how much its children may have stalled before they were first read
 * @all: the stalls of the tasks within it
 * @observers: the part of @all that psiscope suffered or caused
 * @own: the part that is not that, nor kernel threads', nor within a listed descendant
 * @kswapd: kernel threads' stalls for the machine's lack of memory
 * @victims: other tasks' stalls that may be for the same lack
 * @below: the PSI time of its listed descendants
 * @unseen_below: the @unseen of its descendants
 * @listed_below: whether a descendant is listed
 * @listed: whether it answers for its pressure itself
 * @own_doing: whether it would, but for @observers
 */
struct claim {
	struct claim *parent;
	u64 elapsed;
	u64 stall;
	u64 unseen;
	u64 lag;
	u64 all;
	u64 observers;
	u64 own;
	u64 kswapd;
	u64 victims;
	u64 below;
	u64 unseen_below;
	bool listed_below;
	bool listed;
	bool own_doing;
};

/* Add a cgroup's @stalls for @wait. @threads tells which are of kernel threads. */
void claim_add_stalls(struct claim *claim, enum psiscope_wait wait, const struct stalls *stalls,
		      const struct threads *threads, u32 self);
/* Where there are no stalls: add the wait for a CPU that /proc shows of one of its tasks. */
void claim_add_waiter(struct claim *claim, const struct thread *thread, u32 self);
/* Call it for all children before their parent. @has is the kinds of evidence that there are. */
void claim_decide(struct claim *claim, enum psiscope_wait wait, u32 has);
/* Whether a kernel thread that waited for a CPU for @waited of @elapsed is being starved. */
bool is_starved(const struct thread *thread, u64 waited, u64 elapsed);
/* Whether the stalls of kernel threads for lack of memory count as its own. */
bool claim_has_kswapd(const struct claim *claim);
/* Whether a parent's @own part of its @stall is large enough to be listed beside its children. */
bool is_own_part(u64 own, u64 stall);

/* ranking.c: tasks, each with some time. Start it zeroed, and free @list. */

struct ranking {
	struct ranked {
		struct psiscope_who who;
		u64 ns;
	} *list;
	size_t nr;
};

void ranking_add(struct ranking *ranking, const struct psiscope_who *who, u64 ns);
/* Sum each task's entries, and put the most time first. */
void ranking_sort(struct ranking *ranking);
/* The same; but where those that have exited lost most under a name, sum all of that name. */
void ranking_sort_with_exited(struct ranking *ranking);

/* divide.c and shares.c: the state of one analysis. */

enum limit_file {
	LIMIT_NONE,
	LIMIT_CPU_MAX,
	LIMIT_CPUSET,
	LIMIT_MEMORY_HIGH,
	LIMIT_MEMORY_MAX,
	LIMIT_SWAP_HIGH,
	LIMIT_IO_MAX,
	LIMIT_IO_LATENCY,
	LIMIT_IO_COST,
};

/**
 * struct cause - of some stall time
 * @kind: which
 * @file: the limit behind it, if one is known
 * @setter: the cgroup that sets that limit
 * @device: for io.max, the device in the setter's usage; else a disk of the machine, or NULL
 * @rate: and which of its limits was reached
 */
struct cause {
	enum cause_kind kind;
	enum limit_file file;
	const struct series *setter;
	const struct device *device;
	enum io_rate rate;
};

/* @ns of the stall at @line, which @series has and is @whole ns. @line may name a holder. */
struct share {
	struct cause cause;
	const struct stall *line;
	const struct series *series;
	u64 ns;
	u64 whole;
};

/*
 * The @disk with a queue that a cgroup waits for, or NULL; and the
 * part of the wait that is @others'.
 */
struct disk_verdict {
	const struct device *disk;
	bool is_obscure;	/* it cannot be told who fills it */
	u32 others;
};

/**
 * struct worked_out - what has been worked out for one series
 * @claims: for each wait
 * @estimates: where there are no stalls of tasks, a line for all of its own tasks, for each wait
 * @first_share: the index of the first share within it
 * @end_share: and of the first after those
 * @spread: over how many CPUs its waits are spread, in hundredths; or 0 until that is needed
 * @fullest: the series within it with the most memory of its own, or NULL
 * @largest: the largest process within it, or NULL
 * @largest_size: what counts against that
 * @largest_weight: and the same with its growth
 * @knows_bound: whether the next two are worked out
 * @most_bound: its thread that waited longest beside an idle CPU, or NULL
 * @bound_part: the part of its waits that did so
 * @knows_disk: whether @disk is worked out
 * @disk: what its own tasks wait for
 */
struct worked_out {
	struct claim claims[PSISCOPE_NR_WAITS];
	struct stall estimates[PSISCOPE_NR_WAITS];
	size_t first_share;
	size_t end_share;
	u32 spread;
	const struct series *fullest;
	const struct thread *largest;
	u64 largest_size;
	u64 largest_weight;
	bool knows_bound;
	const struct thread *most_bound;
	u32 bound_part;
	bool knows_disk;
	struct disk_verdict disk;
};

/**
 * struct analysis - of one summary
 * @summary: which is closed
 * @root: its topmost series
 * @machine: the usage of the machine; all zeros if that is out of view
 * @of: by the place of a series
 * @shares: those of all stalls, by the place of their series
 * @nr_shares: their number
 * @knows_runners: whether @runners is worked out
 * @runners: the cgroups whose own tasks used a CPU, with that time
 * @disks: those whose users are worked out
 * @nr_disks: their number
 * @knows_shared_limits: whether @shared_limits is worked out
 * @shared_limits: the limits on I/O that can hold other cgroups than their own
 * @nr_shared_limits: their number
 */
struct analysis {
	const struct summary *summary;
	const struct series *root;
	const struct usage *machine;
	struct worked_out *of;
	struct share *shares;
	size_t nr_shares;
	bool knows_runners;
	struct ranking runners;
	struct disk_users *disks;
	size_t nr_disks;
	bool knows_shared_limits;
	struct cause *shared_limits;
	size_t nr_shared_limits;
};

void analysis_open(struct analysis *a, const struct summary *summary);
void analysis_close(struct analysis *a);

/* Give as much of @rest as @ns to @cause. */
void share_out(struct analysis *a, struct share *rest, struct cause cause, u64 ns);
/* Give @cause all of @rest in which no limit can have acted unseen. */
void share_out_by_elimination(struct analysis *a, struct share *rest, struct cause cause);
/* Whether a share is psiscope's own stall, or a wait behind it. */
bool share_is_observers(const struct analysis *a, const struct share *share);

/* @series and all above it, the topmost first. The caller frees @list. */
struct lineage {
	const struct series **list;
	size_t nr;
};

struct lineage lineage_of(const struct series *series);

/* The usage of a cgroup, for its limits. The root, and one whose usage is unknown, have none. */
const struct usage *limits_of(const struct series *series);
/* What /proc tells of a task; all zeros if it tells nothing. */
const struct thread *thread_of(const struct analysis *a, const struct psiscope_who *who);
/* The part of the CPUs' time in which they ran something, of what the hypervisor left them. */
u32 machine_busy(const struct analysis *a);

static inline bool analysis_has(const struct analysis *a, u32 evidence)
{
	return a->summary->has & evidence;
}

static inline bool is_hidden(const struct analysis *a, enum controller controller)
{
	return a->summary->host.hidden & BIT(controller);
}

/* A recorder may have had the module in only some of its runs, so this goes by the cgroup. */
static inline bool has_stalls(const struct analysis *a, const struct series *series)
{
	return analysis_has(a, HAS_STALLS) && !series->lacks_stalls;
}

/* ranking.c again: tasks as parts of a report. */
struct party party_of(const struct analysis *a, const struct psiscope_who *who, u64 ns);
struct parties parties_of(const struct analysis *a, const struct ranking *ranking);
/* The process of @who, which is absent if it has no name; and its cgroup. */
struct value task_value(const struct analysis *a, const struct psiscope_who *who);
struct value cgroup_value(const struct analysis *a, const struct psiscope_who *who);

/* reasons.c */

/**
 * struct draft - the shares of one cgroup that have one cause, summed
 * @cause: the cause
 * @series: the cgroup
 * @site: where most of the time was spent, or ""
 * @tasks: who stalled
 * @holders: for contention: who had the CPU
 * @ns: the sum of the shares of @tasks
 * @decisive: how many facts of the evidence are needed to believe it, if more than the first
 * @reason: the result, to which the cause's own function adds its evidence and advice
 */
struct draft {
	struct cause cause;
	const struct series *series;
	const char *site;
	struct ranking tasks;
	struct ranking holders;
	u64 ns;
	size_t decisive;
	struct reason *reason;
};

/* In shares.c, these set members of @draft->reason. @shown is the limit as it is told to people. */
void draft_limit(struct draft *draft, enum fact_kind held, const char *value, struct value shown);
void draft_culprit(struct draft *draft, const struct analysis *a, const struct psiscope_who *who);
/* @users are sorted, with an entry for each cgroup. The stall is divided as @whole is. */
void draft_blames(struct draft *draft, const struct analysis *a, const struct ranking *users,
		  u64 whole);

/* Append the reasons of one cgroup for one wait, however small. Sort them when all are there. */
void reasons_add(struct reasons *reasons, struct analysis *a, const struct series *series,
		 enum psiscope_wait wait);
void reasons_sort(struct reasons *reasons);
/* Those of all cgroups that answer for a pressure, sorted. */
void reasons_find(struct reasons *reasons, struct analysis *a);

/* stories.c: from the reasons of @ex its stories, and from those and its notes its remedies. */
void stories_find(struct explanation *ex);
void remedies_find(struct explanation *ex);
bool has_same_root(const struct reason *a, const struct reason *b);

/* notes.c, blocked.c and accounts.c: the other parts of an explanation. */
void notes_find(struct explanation *ex, struct analysis *a);
void note_blocked(struct explanation *ex, struct analysis *a);
void account_for(struct account *account, const struct analysis *a, enum psiscope_state state);
/* The result does not hold its cgroup. */
struct pressure pressure_of(const struct series *series);
/* Whether @series belongs in a list of the worst cgroups in @state. */
bool is_among_worst(const struct analysis *a, const struct series *series,
		    enum psiscope_state state);

#endif
