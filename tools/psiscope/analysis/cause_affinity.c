// SPDX-License-Identifier: GPL-2.0
/* A wait while a CPU is idle that the task cannot get to, and why it cannot. */
#include "causes.h"

/* Of the threads of @series, the one that waited longest beside an idle CPU; or NULL. */
static const struct thread *most_bound(const struct series *series)
{
	const struct thread *found = NULL;

	for_each_of(thread, series->threads.list, series->threads.nr) {
		if (thread->beside_idle && (!found || thread->beside_idle > found->beside_idle))
			found = thread;
	}
	return found;
}

static bool excludes(const struct series *series, const struct thread *thread)
{
	cpu_set_t cpus;

	cpu_list_parse(&cpus, series->tuning.cpus);
	return !series->cgroup->system && CPU_COUNT(&cpus) &&
	       !CPU_ISSET(thread->idle_cpu % CPU_SETSIZE, &cpus);
}

/* The cgroup whose cpuset is all that binds @thread of @series, or NULL. */
static const struct series *binding_cpuset(const struct series *series, const struct thread *thread)
{
	while (series && !*series->tuning.effective)
		series = series->parent;
	if (!series || thread->flags & THREAD_ISOLATED ||
	    strcmp(series->tuning.effective, thread->allowed) != 0)
		return NULL;
	while (series && !excludes(series, thread))
		series = series->parent;
	return series;
}

/* The part of the waits in @series that passed beside an idle CPU. */
static u32 bound_part(const struct analysis *a, const struct series *series)
{
	u64 bound = 0, waited = 0;

	for_each_of(thread, series->threads.list, series->threads.nr) {
		bound += thread->beside_idle;
		waited += thread->waited;
	}
	if (!has_stalls(a, series))
		return ratio(bound,
			     MAX(waited, a->of[series->place].estimates[PSISCOPE_WAIT_CPU].ns));
	waited = 0;
	for_each_of(line, series->stalls.lines, series->stalls.nr) {
		if (line->wait == PSISCOPE_WAIT_CPU && !line->behind)
			waited += line->ns;
	}
	return ratio(bound, waited);
}

u32 affinity_of(struct analysis *a, const struct share *rest, struct cause *cause)
{
	struct worked_out *own = &a->of[rest->series->place];
	const struct thread *thread = thread_of(a, &rest->line->who);
	u32 part = ratio(thread->beside_idle, rest->line->ns);

	if (!rest->line->who.tid) {
		if (!own->knows_bound) {
			own->knows_bound = true;
			own->most_bound = most_bound(rest->series);
			own->bound_part = bound_part(a, rest->series);
		}
		thread = own->most_bound;
		part = own->bound_part;
	}
	/* The time beside an idle CPU is kept in whole milliseconds. */
	if (part > WHOLE - NOTABLE)
		part = WHOLE;
	*cause = (struct cause){ .kind = CAUSE_CPU_AFFINITY };
	if (part)
		cause->setter = binding_cpuset(rest->series, thread);
	if (cause->setter)
		cause->file = LIMIT_CPUSET;
	return part;
}

/* A cpuset cannot have more than the one above it, so the topmost is widened first. */
static void widen(struct proposal *proposal, const struct series *series,
		  const struct thread *thread, const char *cpus)
{
	struct change change = { .knob = KNOB_CPUS, .text = cpus };
	struct lineage lineage = lineage_of(series);

	for_each_of(each, lineage.list, lineage.nr) {
		if (excludes(*each, thread))
			propose_change(proposal, *each, change);
	}
	free((void *)lineage.list);
}

static void describe_cpuset(struct analysis *a, struct draft *draft, const struct thread *thread)
{
	const struct series *setter = draft->cause.setter;
	cpu_set_t online, isolated, usable;
	struct proposal proposal;
	char cpus[CPUS_LEN];

	draft_limit(draft, HELD_UNDER_LIMIT, setter->tuning.cpus, TEXT(setter->tuning.cpus));
	proposal = PROPOSE(a, draft, ADVICE_WIDEN_CPUSET, CGROUP(setter->cgroup));
	cpu_list_parse(&online, a->root->tuning.effective);
	cpu_list_parse(&isolated, a->root->tuning.cpus);
	CPU_AND(&isolated, &isolated, &online);
	CPU_XOR(&usable, &online, &isolated);
	cpu_list_format(cpus, &usable);
	if (thread && a->root->cgroup->system && *cpus && strlen(cpus) < CPUS_LEN - 1)
		widen(&proposal, setter, thread, cpus);
}

void describe_cpu_affinity(struct analysis *a, struct draft *draft)
{
	const struct thread *thread = NULL;
	struct reason *reason = draft->reason;

	if (draft->tasks.nr)
		thread = thread_of(a, &draft->tasks.list->who);
	if (!thread || !thread->beside_idle)
		thread = most_bound(victim_of(a, draft));
	if (thread && thread->flags & THREAD_ISOLATED)
		ADD_FACT(&reason->evidence, FACT_ISOLATED, COUNT(thread->idle_cpu),
			 TEXT(a->root->tuning.cpus));
	else if (thread)
		ADD_FACT(&reason->evidence, FACT_BOUND, COUNT(thread->idle_cpu),
			 TEXT(thread->who.comm), TEXT(thread->allowed));
	else
		ADD_PLAIN_FACT(&reason->evidence, FACT_SOME_BOUND);
	if (draft->cause.setter)
		describe_cpuset(a, draft, thread);

	describe_holders(a, draft);
	if (reason->trouble < TROUBLE_SHARED)
		reason->trouble = TROUBLE_SETTING;
	if (draft->cause.setter)
		return;
	if (thread && thread->flags & THREAD_ISOLATED)
		PROPOSE_PLAINLY(a, draft, ADVICE_SPREAD_BY_HAND);
	else if (is_hidden(a, CONTROLLER_CPUSET))
		PROPOSE_PLAINLY(a, draft, ADVICE_WIDEN_UNSEEN);
	else
		PROPOSE_PLAINLY(a, draft, ADVICE_WIDEN_MASK);
}
