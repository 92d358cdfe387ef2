// SPDX-License-Identifier: GPL-2.0
/* Tasks, each with some time: summed, ranked, and put in a report. */
#include "rules.h"

#define LISTED_TASKS	16
/* A task with less than one part in so many of the first one's time was only passing through. */
#define MAIN_PART	10

void ranking_add(struct ranking *ranking, const struct psiscope_who *who, u64 ns)
{
	*APPEND(ranking->list, ranking->nr) = (struct ranked){ *who, ns };
}

static int by_name(const void *left, const void *right)
{
	const struct psiscope_who *a = left, *b = right;
	int order = compare(a->cgroup, b->cgroup);

	if (!order)
		order = strcmp(a->comm, b->comm);
	if (!order)
		order = compare(a->tid, b->tid);
	return order;
}

static int by_time(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->ns != b->ns)
		return compare(b->ns, a->ns);
	return by_name(a, b);
}

static void sum_by_task(struct ranking *ranking)
{
	struct ranked *list = ranking->list;
	size_t nr = 0;

	SORT(list, ranking->nr, by_name);
	for_each_of(entry, list, ranking->nr) {
		if (nr && !by_name(&list[nr - 1], entry))
			list[nr - 1].ns += entry->ns;
		else
			list[nr++] = *entry;
	}
	ranking->nr = nr;
}

void ranking_sort(struct ranking *ranking)
{
	sum_by_task(ranking);
	SORT(ranking->list, ranking->nr, by_time);
}

void ranking_sort_with_exited(struct ranking *ranking)
{
	const struct ranked *exited = NULL;

	sum_by_task(ranking);
	for_each_of(entry, ranking->list, ranking->nr) {
		if (!entry->who.tid)
			exited = entry;
		else if (exited && exited->who.cgroup == entry->who.cgroup &&
			 !strcmp(exited->who.comm, entry->who.comm) && entry->ns <= exited->ns)
			entry->who.tid = 0;
	}
	ranking_sort(ranking);
}

/* The first thread of its process; or the task itself, if nothing else is known. */
static const struct psiscope_who *process_of(const struct analysis *a,
					     const struct psiscope_who *who)
{
	struct psiscope_who leader = { .cgroup = who->cgroup, .tid = thread_of(a, who)->process };
	const struct thread *known = thread_of(a, &leader);

	if (leader.tid && known->who.tid)
		return &known->who;
	return who;
}

struct party party_of(const struct analysis *a, const struct psiscope_who *who, u64 ns)
{
	const struct series *series = summary_find(a->summary, who->cgroup);
	struct party party = { .tid = who->tid, .pid = thread_of(a, who)->process, .ns = ns };

	memcpy(party.comm, who->comm, sizeof(party.comm));
	if (series)
		party.cgroup = cgroup_hold(series->cgroup);
	if (who->tid)
		party.level = ratio(ns, a->summary->elapsed);
	else
		party.level = (u32)MIN(prorate(WHOLE, ns, a->summary->elapsed), U32_MAX);
	return party;
}

/* Any number of programs are counted, but only the first few are told apart. */
static void add_program(struct parties *parties, const struct psiscope_who *process)
{
	struct program *program;

	for_each_of(known, parties->programs, MIN(parties->nr_programs, LISTED_TASKS)) {
		if (!strcmp(known->name, process->comm)) {
			known->count += !!process->tid;
			return;
		}
	}
	program = APPEND(parties->programs, parties->nr_programs);
	memcpy(program->name, process->comm, sizeof(program->name));
	program->pid = process->tid;
	program->count = !!process->tid;
}

struct parties parties_of(const struct analysis *a, const struct ranking *ranking)
{
	struct ranking processes = {};
	struct parties parties = {};
	u64 most = 0;

	for_each_of(entry, ranking->list, ranking->nr) {
		ranking_add(&processes, process_of(a, &entry->who), entry->ns);
		if (parties.nr < LISTED_TASKS)
			*APPEND(parties.list, parties.nr) = party_of(a, &entry->who, entry->ns);
	}
	ranking_sort(&processes);
	for_each_of(process, processes.list, processes.nr) {
		if (!strcmp(process->who.comm, PSISCOPE_UNNAMED))
			continue;
		most = MAX(most, process->ns);
		if (process->ns >= most / MAIN_PART)
			add_program(&parties, &process->who);
	}
	/* Those whose names were dropped come last. */
	if (processes.nr && !strcmp(processes.list->who.comm, PSISCOPE_UNNAMED))
		add_program(&parties, &processes.list->who);
	free(processes.list);
	return parties;
}

struct value task_value(const struct analysis *a, const struct psiscope_who *who)
{
	who = process_of(a, who);
	if (!*who->comm)
		return ABSENT;
	return TASK(who->tid, who->comm);
}

struct value cgroup_value(const struct analysis *a, const struct psiscope_who *who)
{
	const struct series *series = summary_find(a->summary, who->cgroup);

	if (!series)
		return (struct value){ .unit = UNIT_CGROUP,
				       .number = who->cgroup & ~CGROUP_UNSEEN };
	return CGROUP(series->cgroup);
}
