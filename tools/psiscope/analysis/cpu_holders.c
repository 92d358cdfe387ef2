// SPDX-License-Identifier: GPL-2.0
/* Who had the CPU: by the stalls of tasks, and where those do not tell, by who used it. */
#include "causes.h"

#define NAMED_CGROUPS	3
/* In hundredths of a percent. Another cgroup is the culprit from this part of the wait. */
#define CULPRIT_PART	2500
/* Holders are inferred from the use of the CPUs if less than this part of the wait has one. */
#define NAMED_PART	7500
/* And a cgroup is among them from this part of a CPU. */
#define RUNS		200

static u64 cpu_time(const struct analysis *a, const struct series *series)
{
	if (series->cgroup->system)
		return prorate(a->summary->elapsed * a->summary->cpus, machine_busy(a), WHOLE);
	return usage_cpu_time(&series->usage);
}

/* For all reasons at once: the CPU time of each cgroup's own tasks. */
static void find_runners(struct analysis *a)
{
	const struct summary *summary = a->summary;

	if (a->knows_runners)
		return;
	a->knows_runners = true;
	for (size_t i = 0; i < summary->nr; i++) {
		const struct series *series = summary->list[i];
		u64 own = cpu_time(a, series), seen = 0;

		for (size_t k = i + 1; k < i + series->size; k += summary->list[k]->size)
			own = less(own, cpu_time(a, summary->list[k]));
		/*
		 * What is left to a parent may be of many children that
		 * are too small to be noted.
		 */
		for_each_of(thread, series->threads.list, series->threads.nr) {
			if (thread->who.tid == summary->self)
				own = less(own, thread->ran);
			else
				seen += thread->ran;
		}
		if (series->size > 1 || series->cgroup->system)
			own = MIN(own, seen);
		if (ratio(own, summary->elapsed) >= RUNS)
			ranking_add(&a->runners, &(struct psiscope_who){ .cgroup = series->key },
				    own);
	}
}

/* Those on which the victim's tasks waited; all of them, if that is unknown. */
static void find_cpus(cpu_set_t *cpus, const struct analysis *a, const struct series *victim)
{
	bool moved = false;

	CPU_ZERO(cpus);
	for_each_of(hot, victim->hot.list, victim->hot.nr) {
		if (hot->wait == PSISCOPE_WAIT_CPU && hot->ns >= victim->hot.sum / 8)
			CPU_SET(hot->cpu % CPU_SETSIZE, cpus);
	}
	if (CPU_COUNT(cpus))
		return;
	for_each_of(thread, victim->threads.list, victim->threads.nr) {
		if (thread->waited + thread->beside_idle < victim->stall[PSISCOPE_CPU_SOME] / 20)
			continue;
		CPU_SET(thread->cpu % CPU_SETSIZE, cpus);
		moved |= thread->flags & THREAD_MOVED;
	}
	for (u32 cpu = 0; moved && cpu < MIN(a->summary->cpus, CPU_SETSIZE); cpu++)
		CPU_SET(cpu, cpus);
}

/* Add as much of a @runner's time as was on @cpus, under the name of its busiest thread there. */
static void add_runner(struct ranking *users, const struct analysis *a, const struct ranked *runner,
		       const cpu_set_t *cpus)
{
	const struct series *series = summary_find(a->summary, runner->who.cgroup);
	u64 elsewhere = less(a->summary->cpus, CPU_COUNT(cpus)) * a->summary->elapsed;
	u64 ns = less(runner->ns, elsewhere), all = 0, here = 0, most = 0;
	struct psiscope_who who = { .cgroup = series->key };

	for_each_of(thread, series->threads.list, series->threads.nr) {
		if (thread->who.tid == a->summary->self)
			continue;
		all += thread->ran;
		if (!CPU_ISSET(thread->cpu % CPU_SETSIZE, cpus))
			continue;
		here += thread->ran;
		if (thread->ran > most) {
			most = thread->ran;
			who = thread->who;
		}
	}
	ns = MAX(ns, prorate(runner->ns, here, all));
	if (ns)
		ranking_add(users, &who, ns);
}

/* Whenever cpu_some grows and cpu_full does not, another of its own tasks has that CPU. */
static u32 part_behind_itself(const struct series *victim, u64 own, u64 others, u32 cpus)
{
	const u64 *stall = victim->stall;
	size_t waiters = 0;

	if (victim->states & BIT(PSISCOPE_CPU_FULL) && !victim->cgroup->system)
		return WHOLE - ratio(stall[PSISCOPE_CPU_FULL], stall[PSISCOPE_CPU_SOME]);
	for_each_of(thread, victim->threads.list, victim->threads.nr)
		waiters += thread->waited >= stall[PSISCOPE_CPU_SOME] / 20;
	if (waiters <= cpus)
		return 0;
	return ratio(own, own + others);
}

/* Give @ns of the wait to those who used the victim's CPUs. Returns whether there are any. */
static bool infer_holders(struct analysis *a, struct draft *draft, u64 ns)
{
	const struct series *victim = victim_of(a, draft);
	struct ranking users = {};
	u64 own = 0, others = 0, itself;
	cpu_set_t cpus;

	find_runners(a);
	find_cpus(&cpus, a, victim);
	for_each_of(runner, a->runners.list, a->runners.nr)
		add_runner(&users, a, runner, &cpus);
	for_each_of(user, users.list, users.nr) {
		if (user->who.cgroup == victim->key)
			own += user->ns;
		else
			others += user->ns;
	}

	itself = prorate(ns, part_behind_itself(victim, own, others, CPU_COUNT(&cpus)), WHOLE);
	/* Those who were found must have run for long enough to account for it. */
	if (others < MIN(ns - itself, draft->reason->stall) / 2 || !(own + others)) {
		free(users.list);
		return false;
	}
	for_each_of(user, users.list, users.nr) {
		if (user->who.cgroup == victim->key && itself)
			ranking_add(&draft->holders, &user->who, itself);
		else if (user->who.cgroup != victim->key && itself < ns)
			ranking_add(&draft->holders, &user->who,
				    prorate(ns - itself, user->ns, others));
	}
	ranking_sort(&draft->holders);
	free(users.list);
	return true;
}

/* In the cgroup that had the CPU most: the name that had it most, and the task of that name. */
static struct psiscope_who main_holder(const struct ranking *holders, u64 cgroup)
{
	struct psiscope_who who = { .cgroup = cgroup };
	struct ranking names = {};

	for_each_of(holder, holders->list, holders->nr) {
		struct psiscope_who name = holder->who;

		name.tid = 0;
		if (name.cgroup == cgroup && strcmp(name.comm, PSISCOPE_UNNAMED) != 0)
			ranking_add(&names, &name, holder->ns);
	}
	ranking_sort(&names);
	if (names.nr)
		who = names.list->who;
	free(names.list);

	for_each_of(holder, holders->list, holders->nr) {
		if (holder->who.tid && holder->who.cgroup == cgroup &&
		    !strcmp(holder->who.comm, who.comm))
			return holder->who;
	}
	return who;
}

static void describe_cgroups(const struct analysis *a, struct draft *draft,
			     const struct ranking *cgroups, enum fact_kind kind)
{
	struct value values[2 * NAMED_CGROUPS] = {};

	for (size_t i = 0; i < cgroups->nr && i < NAMED_CGROUPS; i++) {
		u32 part = ratio(cgroups->list[i].ns, draft->ns);

		if (i && part < NOTABLE)
			break;
		values[2 * i] = cgroup_value(a, &cgroups->list[i].who);
		values[2 * i + 1] = PERCENT(part);
	}
	facts_add(&draft->reason->evidence, kind, values, ARRAY_SIZE(values));
}

static void advise_against(struct analysis *a, struct draft *draft, const struct rivals *rivals,
			   const struct psiscope_who *culprit)
{
	const struct series *side = rivals->list->side;
	struct reason *reason = draft->reason;

	reason->trouble = TROUBLE_SHARED;
	if (ratio(rivals->own, rivals->own + rivals->others) < CULPRIT_PART)
		reason->trouble = TROUBLE_CULPRIT;
	if (draft->tasks.nr && thread_of(a, &draft->tasks.list->who)->flags & THREAD_KERNEL) {
		reason->trouble = TROUBLE_KERNEL_STARVED;
		if (side && side->tuning.value[CPU_WEIGHT])
			ADD_FACT(&reason->evidence, FACT_OUTWEIGHED, CGROUP(side->cgroup),
				 COUNT(side->tuning.value[CPU_WEIGHT]));
	}
	if (thread_of(a, culprit)->flags & THREAD_REALTIME)
		PROPOSE(a, draft, ADVICE_END_REALTIME, TASK(culprit->tid, culprit->comm));
	else
		advise_weights(a, draft, rivals, KNOB_CPU_WEIGHT);
}

bool describe_holders(struct analysis *a, struct draft *draft)
{
	enum fact_kind kind = FACT_HOLDERS;
	struct ranking cgroups = {};
	struct psiscope_who culprit;
	struct rivals rivals;
	u64 named = 0, cgroup;
	bool is_other;

	for_each_of(holder, draft->holders.list, draft->holders.nr)
		named += holder->ns;
	if (ratio(named, draft->ns) < NAMED_PART && infer_holders(a, draft, less(draft->ns, named)))
		kind = FACT_USERS_OF_CPU;
	if (!draft->holders.nr)
		return false;
	for_each_of(holder, draft->holders.list, draft->holders.nr)
		ranking_add(&cgroups, &(struct psiscope_who){ .cgroup = holder->who.cgroup },
			    holder->ns);
	ranking_sort(&cgroups);

	rivals_find(&rivals, a, &cgroups, victim_of(a, draft));
	is_other = rivals.nr && ratio(rivals.others, rivals.own + rivals.others) >= CULPRIT_PART;
	cgroup = cgroups.list->who.cgroup;
	if (is_other)
		cgroup = rivals.list->largest->key;
	culprit = main_holder(&draft->holders, cgroup);
	draft_culprit(draft, a, &culprit);
	ADD_FACT(&draft->reason->held, HELD_BEHIND, task_value(a, &culprit),
		 cgroup_value(a, &culprit));
	describe_cgroups(a, draft, &cgroups, kind);
	draft_blames(draft, a, &cgroups, MAX(draft->ns, rivals.own + rivals.others));
	free(cgroups.list);

	draft->reason->trouble = TROUBLE_ITSELF;
	/* A kernel thread works for others, perhaps for the victim itself. */
	if (thread_of(a, &culprit)->flags & THREAD_KERNEL)
		return true;
	if (is_other)
		advise_against(a, draft, &rivals, &culprit);
	else if (thread_of(a, &culprit)->flags & THREAD_REALTIME)
		PROPOSE(a, draft, ADVICE_END_REALTIME, TASK(culprit.tid, culprit.comm));
	return true;
}
