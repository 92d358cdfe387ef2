/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What analysis hands to a view. Each of these starts zeroed, and owns all that it points to.
 * Times are in ns, and levels and parts in hundredths of a percent.
 */
#ifndef PSISCOPE_REPORT_H
#define PSISCOPE_REPORT_H

#include "advice.h"
#include "budget.h"
#include "evidence.h"
#include "util/calendar.h"

enum cause_kind {
	CAUSE_UNKNOWN,
	CAUSE_CPU_LIMIT,
	CAUSE_CPU_CONTENTION,
	CAUSE_MEMORY_HIGH,
	CAUSE_MEMORY_MAX,
	CAUSE_MEMORY_GLOBAL,
	CAUSE_SWAP_IN,
	CAUSE_REFAULT,
	CAUSE_COMPACTION,
	CAUSE_IO_LIMIT,
	CAUSE_IO_WAIT,
	CAUSE_CPU_AFFINITY,
	CAUSE_CPU_REALTIME_LIMIT,
	CAUSE_IO_CONTENTION,
	CAUSE_DIRTY_THROTTLE,
	CAUSE_SWAP_HIGH,
	NR_CAUSES
};

/**
 * struct party - a task; with no tid, all of one name; with no name either, a whole cgroup
 * @tid: the task's
 * @comm: its name
 * @pid: its process, if that is known to have other threads; or 0
 * @cgroup: its cgroup, or NULL if that was not seen
 * @ns: the time that it lost, or 0 if that is unknown
 * @level: @ns as a part of the window. That of many tasks can pass 100%.
 * @site: the kernel function in which it sleeps, or NULL
 */
struct party {
	u32 tid;
	char comm[PSISCOPE_COMM_LEN];
	u32 pid;
	struct cgroup *cgroup;
	u64 ns;
	u32 level;
	char *site;
};

/*
 * The @count processes that have one @name. @pid is that of the
 * first, or 0 if it was short-lived.
 */
struct program {
	char name[PSISCOPE_COMM_LEN];
	u32 pid;
	size_t count;
};

/* The first @nr of some tasks, the most time first; and the @programs of all that lost much. */
struct parties {
	struct party *list;
	size_t nr;
	struct program *programs;
	size_t nr_programs;
};

/* Who is in the way. It is memory that no task owns if @is_unowned, and then @use says what. */
struct culprit {
	bool known;
	struct party party;
	bool is_unowned;
	enum use use;
	u64 bytes;
};

/* Where the trouble comes from. */
enum trouble {
	TROUBLE_UNKNOWN,
	TROUBLE_ITSELF,		/* the cgroup asks for more than there is */
	TROUBLE_SHARED,		/* that, and its culprit takes a part too */
	TROUBLE_CULPRIT,
	TROUBLE_KERNEL_STARVED,	/* the culprit keeps kernel threads from the CPU */
	TROUBLE_SHORTAGE,	/* the machine lacks memory */
	TROUBLE_SETTING,	/* a limit, or its like */
};

/* The control @file that sets a limit, or NULL for none; the @cgroup that has it; its contents. */
struct limit {
	const char *file;
	struct cgroup *cgroup;
	char *value;
};

void limit_free(struct limit *limit);

#define BLAMES_MAX	4

/* Another cgroup, and the part of a reason's stall that passed behind its tasks. */
struct blame {
	struct cgroup *cgroup;
	u32 part;
};

/**
 * struct reason - one cause's share of one cgroup's time in one state
 * @kind: the cause
 * @state: the state
 * @cgroup: the cgroup
 * @stall: the share. Those of a cgroup and a state add up to its PSI time.
 * @level: @stall as a part of the time over which the cgroup was measured
 * @own_stall: the part of @stall that no reason of a cgroup below tells of
 * @own_level: and the same part of @level
 * @echo: whether it only repeats what is said of the cgroups below
 * @trouble: where it comes from
 * @limit: the limit behind it
 * @culprit: who is in the way
 * @blames: the culprit's cgroup and the next few, as far as they lie outside @cgroup
 * @nr_blames: their number
 * @site: the kernel function in which most of the time was spent, or NULL
 * @tasks: who stalled
 * @held: at most one fact on what held them
 * @evidence: what proves the cause, or why nothing does.
 * @decisive: how many of its first facts are needed to believe it
 * @advice: what to change
 */
struct reason {
	enum cause_kind kind;
	enum psiscope_state state;
	struct cgroup *cgroup;
	u64 stall;
	u32 level;
	u64 own_stall;
	u32 own_level;
	bool echo;
	enum trouble trouble;
	struct limit limit;
	struct culprit culprit;
	struct blame blames[BLAMES_MAX];
	size_t nr_blames;
	char *site;
	struct parties tasks;
	struct facts held;
	struct facts evidence;
	size_t decisive;
	struct advices advice;
};

/* The most time first. */
struct reasons {
	struct reason *list;
	size_t nr;
};

/* Whether no one cgroup has two thirds of what others are blamed for. */
bool reason_has_crowd(const struct reason *reason);
/* Leaves it zeroed. */
void reason_free(struct reason *reason);
void reasons_free(struct reasons *reasons);

/* One root cause: the reason that tells of it, and then those that follow from it. */
struct story {
	const struct reason **reasons;
	size_t nr;
	bool is_minor;
};

/* Some advice of a reason, and the cgroups that it relieves. Those belong to the reasons too. */
struct remedy {
	const struct advice *advice;
	const struct cgroup **relieves;
	size_t nr;
};

void remedies_free(struct remedy *remedies, size_t nr);

enum note_kind {
	NOTE_BLOCKED_NOT_COUNTED,
	NOTE_IDLE_PRIORITY,
	NOTE_MIGRATING_WAITER,
	NOTE_DILUTED,
	NOTE_BUSY_NOT_STALLED,
	NOTE_FULL_NOT_STALLED,
	NOTE_STOLEN,
	NR_NOTES
};

/*
 * What looks like pressure and is none, or reads strangely. PSISCOPE_NR_STALLS is no @state.
 * For a wait on a journal, @causes may have one reason, with no time: what holds the journal up.
 */
struct note {
	enum note_kind kind;
	enum psiscope_state state;
	struct cgroup *cgroup;
	struct parties tasks;
	struct facts seen;
	struct reasons causes;
};

/* One CPU's @stall; that as a @level; and the CPU's part of all the @weight and of the result. */
struct cpu_share {
	u32 id;
	u64 stall;
	u32 level;
	u32 weight;
	u32 share;
};

/**
 * struct pressure - of one cgroup
 * @cgroup: the cgroup
 * @id: the kernel's id for it
 * @states: a bit for each state that it has
 * @gap: why @level is unknown, or NULL
 * @level: its pressure in each state
 * @avg10: and the avg10 that its pressure files would show
 */
struct pressure {
	struct cgroup *cgroup;
	u64 id;
	u32 states;
	const char *gap;
	u32 level[PSISCOPE_NR_STALLS];
	u32 avg10[PSISCOPE_NR_STALLS];
};

/* The highest level in @states, a bit for each; in a gap, the highest avg10. */
u32 pressure_score(const struct pressure *pressure, u32 states);

/* How many CPUs, cgroups and tasks are named for one state. */
#define NAMED_MAX	8

/**
 * struct account - what makes up one state's pressure, most important first
 * @level: the pressure
 * @avg: its averages as a pressure file would give them
 * @cpus: the CPUs that have weight
 * @nr_cpus: their number
 * @cgroups: the worst cgroups below
 * @nr_cgroups: their number
 * @tasks: the tasks that were seen in the state
 * @nr_tasks: their number
 * @remarks: on the arithmetic
 */
struct account {
	u32 level;
	u32 avg[PSISCOPE_NR_WINDOWS];
	struct cpu_share *cpus;
	size_t nr_cpus;
	struct pressure cgroups[NAMED_MAX];
	size_t nr_cgroups;
	struct sighting tasks[NAMED_MAX];
	size_t nr_tasks;
	struct facts remarks;
};

/**
 * struct explanation - the answer of "explain"
 * @elapsed: the time that it covers
 * @recorded: the length of a recording of which only the end was asked for, or 0
 * @instant: whether it is inferred from one snapshot
 * @gap: why nothing is known of that time, or NULL
 * @states: a bit for each state that the cgroup has
 * @knows_tasks: whether the source tells of tasks at all
 * @looks: how often the tasks' PSI flags were looked at
 * @averaging: how the averages are being fed
 * @own_doing: a bit for each state whose pressure is all psiscope's own
 * @reasons: those of the deepest cgroups that account for the pressure
 * @stories: their root causes, the main one first
 * @nr_stories: their number
 * @remedies: what to do about those, the best first
 * @nr_remedies: their number
 * @notes: at most one of a kind, or for dilution one for each state
 * @nr_notes: their number
 * @past: what only the averages remember
 * @accounts: for each state
 * @lacks: what it had to do without
 */
struct explanation {
	u64 elapsed;
	u64 recorded;
	bool instant;
	const char *gap;
	u32 states;
	bool knows_tasks;
	u64 looks;
	struct averaging averaging;
	u32 own_doing;
	struct reasons reasons;
	struct story *stories;
	size_t nr_stories;
	struct remedy *remedies;
	size_t nr_remedies;
	struct note *notes;
	size_t nr_notes;
	struct facts past;
	struct account accounts[PSISCOPE_NR_STALLS];
	struct facts lacks;
};

void explanation_free(struct explanation *explanation);

/**
 * struct cgroup_row - a cgroup in "top"
 * @pressure: its own
 * @worst: whether it is among the worst
 * @reason: the main one of its own or below it, or NULL
 * @cpus: its CPUs' times
 * @nr_cpus: their number
 * @span: the time to hold those against
 */
struct cgroup_row {
	struct pressure pressure;
	bool worst;
	const struct reason *reason;
	struct cpu_times *cpus;
	size_t nr_cpus;
	u64 span;
};

/* A task's stall in "top", with its site. The @holder is who had the CPU for most of a wait. */
struct task_row {
	struct party task;
	enum psiscope_wait wait;
	bool has_holder;
	struct party holder;
};

/**
 * struct table - what "top" shows of one interval
 * @instant: whether it is inferred from one snapshot
 * @has_tasks: whether the tasks' stalls are known
 * @lost: those that are missing
 * @cgroups: the chosen cgroup, and then all below it
 * @nr_cgroups: their number
 * @tasks: the stalls of their tasks
 * @nr_tasks: their number
 * @reasons: as "explain" would give them
 */
struct table {
	bool instant;
	bool has_tasks;
	struct lost_stalls lost;
	struct cgroup_row *cgroups;
	size_t nr_cgroups;
	struct task_row *tasks;
	size_t nr_tasks;
	struct reasons reasons;
};

/* Leaves it zeroed. */
void table_free(struct table *table);

/* Consecutive frames in which a cgroup accounts for pressure; or its stall in one hole. */
struct episode {
	struct cgroup *cgroup;
	enum psiscope_state state;
	struct instant start;
	u64 duration;
	u64 stall;
	struct reasons reasons;
};

/**
 * struct episodes - those of some frames
 * @list: the worst, and the worst of them first
 * @nr: their number
 * @found: the number of all that reach the threshold
 * @smaller: and of the rest
 * @held: the stalls that holes hold, by the hole and then worst first
 * @nr_held: their number
 * @has_reasons: whether the frames had the other cgroups, and so any evidence
 */
struct episodes {
	struct episode *list;
	size_t nr;
	u64 found;
	u64 smaller;
	struct episode *held;
	size_t nr_held;
	bool has_reasons;
};

void episode_free(struct episode *episode);
void episodes_free(struct episodes *episodes);

enum budget_verdict { BUDGET_WITHIN, BUDGET_OVER, BUDGET_UNDECIDED };

/**
 * struct spending - one cgroup against one budget
 * @budget: the budget
 * @cgroup: the cgroup
 * @id: the kernel's id for its latest life
 * @chosen: whether it is the chosen cgroup, and not one below it
 * @switched_off: whether PSI was switched off for it at some time
 * @stall: its stall that is known to lie within the run
 * @doubt: how much more there may have been
 * @allowed: what the budget allows
 * @verdict: what follows from these
 * @reasons: if it is over, why
 */
struct spending {
	struct budget budget;
	struct cgroup *cgroup;
	u64 id;
	bool chosen;
	bool switched_off;
	u64 stall;
	u64 doubt;
	u64 allowed;
	enum budget_verdict verdict;
	struct reasons reasons;
};

/**
 * struct spendings - the verdicts on the budgets of one run
 * @list: one for each budget, and with --all one for each that a descendant is not within
 * @nr: their number
 * @elapsed: the length of the run
 * @unseen: why a part of the run was not seen, or NULL
 * @exceeded: how many are over
 * @undecided: and how many may be
 */
struct spendings {
	struct spending *list;
	size_t nr;
	u64 elapsed;
	const char *unseen;
	size_t exceeded;
	size_t undecided;
};

void spendings_free(struct spendings *spendings);

#endif
