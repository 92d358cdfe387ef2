// SPDX-License-Identifier: GPL-2.0
/* What the rule of every cause works with: giving out shares, and the evidence that it asks for. */
#include "rules.h"

static const char *const limit_files[] = {
	[LIMIT_CPU_MAX]		= "cpu.max",
	[LIMIT_MEMORY_HIGH]	= "memory.high",
	[LIMIT_MEMORY_MAX]	= "memory.max",
	[LIMIT_IO_MAX]		= "io.max",
	[LIMIT_CPUSET]		= "cpuset.cpus",
	[LIMIT_SWAP_HIGH]	= "memory.swap.high",
	[LIMIT_IO_LATENCY]	= "io.latency",
	[LIMIT_IO_COST]		= "io.cost.qos",
};

void share_out(struct analysis *a, struct share *rest, struct cause cause, u64 ns)
{
	ns = MIN(ns, rest->ns);
	rest->ns -= ns;
	if (ns)
		*APPEND(a->shares, a->nr_shares) = (struct share){ cause, rest->line, rest->series,
								   ns, rest->whole };
}

void share_out_by_elimination(struct analysis *a, struct share *rest, struct cause cause)
{
	const struct series *series = rest->series;
	enum psiscope_wait wait = rest->line->wait;
	u64 blind = series->blind[wait];

	/* The limits of a cgroup that came and went between two frames were never read. */
	if (!series->usage.known || rest->line->who.cgroup != series->key)
		return;
	if (wait == PSISCOPE_WAIT_IO && is_hidden(a, CONTROLLER_IO))
		return;
	if (has_stalls(a, series))
		blind = prorate(rest->line->ns, blind, series->stall[state_of_wait(wait)]);
	share_out(a, rest, cause, less(rest->ns, blind));
}

bool share_is_observers(const struct analysis *a, const struct share *share)
{
	u32 self = a->summary->self;

	return self && (share->line->who.tid == self || share->line->holder.tid == self);
}

struct lineage lineage_of(const struct series *series)
{
	struct lineage lineage = {};

	for (const struct series *above = series; above; above = above->parent)
		*APPEND(lineage.list, lineage.nr) = NULL;
	for (size_t i = lineage.nr; i--; series = series->parent)
		lineage.list[i] = series;
	return lineage;
}

const struct usage *limits_of(const struct series *series)
{
	static const struct usage none = {
		.gauge = { [MEMORY_HIGH] = NO_LIMIT,
			   [MEMORY_MAX] = NO_LIMIT,
			   [SWAP_HIGH] = NO_LIMIT }
	};

	if (series->cgroup->system || !series->usage.known)
		return &none;
	return &series->usage;
}

const struct thread *thread_of(const struct analysis *a, const struct psiscope_who *who)
{
	static const struct thread unknown;
	const struct series *series = summary_find(a->summary, who->cgroup);
	const struct thread *thread = NULL;

	if (series)
		thread = threads_find(&series->threads, who->tid);
	if (!thread)
		return &unknown;
	return thread;
}

u32 machine_busy(const struct analysis *a)
{
	const u64 *ticks = a->machine->counter;

	return ratio(ticks[BUSY_TICKS], less(ticks[ALL_TICKS], ticks[STOLEN_TICKS]));
}

void draft_limit(struct draft *draft, enum fact_kind held, const char *value, struct value shown)
{
	struct limit *limit = &draft->reason->limit;

	limit->file = limit_files[draft->cause.file];
	limit->cgroup = cgroup_hold(draft->cause.setter->cgroup);
	limit->value = xstrdup(value);
	ADD_FACT(&draft->reason->held, held, TEXT(limit->file), CGROUP(limit->cgroup), shown);
	draft->reason->trouble = TROUBLE_SETTING;
}

void draft_culprit(struct draft *draft, const struct analysis *a, const struct psiscope_who *who)
{
	draft->reason->culprit.known = true;
	draft->reason->culprit.party = party_of(a, who, 0);
}

void draft_blames(struct draft *draft, const struct analysis *a, const struct ranking *users,
		  u64 whole)
{
	struct reason *reason = draft->reason;

	for_each_of(user, users->list, users->nr) {
		const struct series *series = summary_find(a->summary, user->who.cgroup);

		if (reason->nr_blames == BLAMES_MAX || ratio(user->ns, whole) < NOTABLE)
			break;
		if (series && !cgroup_within(series->cgroup, draft->series->cgroup))
			reason->blames[reason->nr_blames++] = (struct blame){
				cgroup_hold(series->cgroup), ratio(user->ns, whole)
			};
	}
}
