// SPDX-License-Identifier: GPL-2.0
/* The answers of "explain" and of "top", each from one summary. */
#include "core/names.h"
#include "rules.h"

/* What only avg10 remembers is told if it outweighs the present. */
static void recall_past(struct explanation *ex)
{
	static const enum psiscope_state states[] = {
		PSISCOPE_CPU_SOME, PSISCOPE_MEM_SOME, PSISCOPE_IO_SOME, PSISCOPE_IRQ_FULL
	};
	u32 least = NOTABLE;

	if (ex->reasons.nr)
		least = MAX(least, ex->reasons.list->level);
	for_each_of(state, states, ARRAY_SIZE(states)) {
		const struct account *account = &ex->accounts[*state];
		struct value name = TEXT(psiscope_state_names[*state]), task = ABSENT;
		u32 avg10 = account->avg[PSISCOPE_AVG10];

		if (account->level >= NOTABLE || avg10 < least)
			continue;
		if (account->nr_tasks)
			task = TASK(account->tasks->who.tid, account->tasks->who.comm);
		if (ex->gap)
			ADD_FACT(&ex->past, AVERAGE_ALONE, name, PERCENT(avg10), task);
		else
			ADD_FACT(&ex->past, AVERAGE_HAS_PASSED, name, PERCENT(account->level),
				 PERCENT(avg10));
	}
}

void explain_summary(struct explanation *ex, struct summary *summary)
{
	struct analysis a;

	summary_close(summary);
	analysis_open(&a, summary);
	ex->elapsed = summary->elapsed;
	ex->instant = summary->instant;
	ex->gap = summary->gap;
	ex->states = summary->top->states;
	ex->looks = summary->sightings.looks;
	ex->knows_tasks = ex->looks || summary->has & (HAS_STALLS | HAS_COUNTERS);
	ex->averaging = summary->averaging;

	reasons_find(&ex->reasons, &a);
	notes_find(ex, &a);
	stories_find(ex);
	remedies_find(ex);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		account_for(&ex->accounts[s], &a, s);
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		if (a.of[summary->top->place].claims[wait].own_doing)
			ex->own_doing |= BIT(state_of_wait(wait));
	}
	recall_past(ex);

	if (summary->lost.no_room && summary->has & HAS_BPF_STALLS)
		ADD_FACT(&ex->lacks, LACK_BPF_ROOM, COUNT(summary->lost.no_room));
	else if (summary->lost.no_room)
		ADD_FACT(&ex->lacks, LACK_ROOM, COUNT(summary->lost.no_room));
	if (summary->lost.other)
		ADD_FACT(&ex->lacks, LACK_SOME_STALLS, COUNT(summary->lost.other));
	analysis_close(&a);
}

static void add_cgroup_row(struct table *table, const struct analysis *a,
			   const struct series *series, const char *hole)
{
	struct cgroup_row *row = APPEND(table->cgroups, table->nr_cgroups);

	row->pressure = pressure_of(series);
	cgroup_hold(series->cgroup);
	if (!row->pressure.gap)
		row->pressure.gap = hole;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		row->worst |= is_among_worst(a, series, s);

	for_each_of(cpu, series->cpus, series->nr_cpus)
		*APPEND(row->cpus, row->nr_cpus) = *cpu;
	row->span = series->elapsed;
	if (a->summary->instant)
		row->span = cpus_longest_busy(series->cpus, series->nr_cpus);
}

static void add_task_row(struct table *table, const struct analysis *a, const struct stalls *stalls,
			 const struct stall *line)
{
	struct task_row *row = APPEND(table->tasks, table->nr_tasks);
	const struct stall *most = NULL;
	size_t nr = stalls_behind(stalls, line);
	u64 behind = 0;

	row->task = party_of(a, &line->who, line->ns);
	row->wait = line->wait;
	if (*line->site)
		row->task.site = xstrdup(line->site);
	for_each_of(part, line + 1, nr) {
		behind += part->ns;
		if (!most || part->ns > most->ns)
			most = part;
	}
	row->has_holder = most && behind >= line->ns / 2;
	if (row->has_holder)
		row->holder = party_of(a, &most->holder, most->ns);
}

/* The rows are in the order of the summary. */
static void give_rows_reasons(struct table *table, const struct summary *summary)
{
	for_each_of(reason, table->reasons.list, table->reasons.nr) {
		const struct series *series = summary_find(summary, reason->cgroup->key);

		for (; !reason->echo && series != summary->top->parent; series = series->parent) {
			struct cgroup_row *row =
				&table->cgroups[series->place - summary->top->place];

			if (!row->reason || row->reason->own_level < reason->own_level)
				row->reason = reason;
		}
	}
}

void tabulate_summary(struct table *table, struct summary *summary, const char *hole)
{
	struct analysis a;

	summary_close(summary);
	analysis_open(&a, summary);
	table->instant = summary->instant;
	table->has_tasks = summary->has & HAS_STALLS && !hole;
	table->lost = summary->lost;
	for_each_within(series, summary, summary->top) {
		add_cgroup_row(table, &a, series, hole);
		for_each_of(line, series->stalls.lines, series->stalls.nr) {
			if (table->has_tasks && !line->behind)
				add_task_row(table, &a, &series->stalls, line);
		}
	}
	if (!hole && summary->has & (HAS_STALLS | HAS_COUNTERS))
		reasons_find(&table->reasons, &a);
	give_rows_reasons(table, summary);
	analysis_close(&a);
}
