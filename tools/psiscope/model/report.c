// SPDX-License-Identifier: GPL-2.0
/* What the parts of a report own. */
#include "report.h"
#include "util/util.h"

void facts_add(struct facts *facts, enum fact_kind kind, const struct value *values, size_t nr)
{
	struct value *copies = xzalloc(nr * sizeof(*copies));

	for (size_t i = 0; i < nr; i++) {
		copies[i] = values[i];
		if (values[i].text)
			copies[i].text = xstrdup(values[i].text);
		if (values[i].cgroup)
			cgroup_hold(values[i].cgroup);
	}
	*APPEND(facts->list, facts->nr) = (struct fact){ kind, copies, nr };
}

static void facts_free(struct facts *facts)
{
	for_each_of(fact, facts->list, facts->nr) {
		for_each_of(value, fact->values, fact->nr) {
			free((char *)value->text);
			cgroup_put(value->cgroup);
		}
		free(fact->values);
	}
	free(facts->list);
}

static void party_free(struct party *party)
{
	cgroup_put(party->cgroup);
	free(party->site);
}

static void parties_free(struct parties *parties)
{
	for_each_of(party, parties->list, parties->nr)
		party_free(party);
	free(parties->list);
	free(parties->programs);
}

void advices_free(struct advices *advices)
{
	for_each_of(advice, advices->list, advices->nr) {
		facts_free(&advice->what);
		advice_drop_changes(advice);
	}
	free(advices->list);
}

void limit_free(struct limit *limit)
{
	cgroup_put(limit->cgroup);
	free(limit->value);
}

bool reason_has_crowd(const struct reason *reason)
{
	u32 rest = 0;

	for (size_t i = 1; i < reason->nr_blames; i++)
		rest += reason->blames[i].part;
	return reason->trouble >= TROUBLE_SHARED && 2 * rest > reason->blames[0].part;
}

void reason_free(struct reason *reason)
{
	cgroup_put(reason->cgroup);
	limit_free(&reason->limit);
	party_free(&reason->culprit.party);
	for_each_of(blame, reason->blames, reason->nr_blames)
		cgroup_put(blame->cgroup);
	free(reason->site);
	parties_free(&reason->tasks);
	facts_free(&reason->held);
	facts_free(&reason->evidence);
	advices_free(&reason->advice);
	*reason = (struct reason){};
}

void reasons_free(struct reasons *reasons)
{
	for_each_of(reason, reasons->list, reasons->nr)
		reason_free(reason);
	free(reasons->list);
}

void remedies_free(struct remedy *remedies, size_t nr)
{
	for_each_of(remedy, remedies, nr)
		free((void *)remedy->relieves);
	free(remedies);
}

u32 pressure_score(const struct pressure *pressure, u32 states)
{
	const u32 *values = pressure->level;
	u32 most = 0;

	if (pressure->gap)
		values = pressure->avg10;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (states & BIT(s))
			most = MAX(most, values[s]);
	}
	return most;
}

void explanation_free(struct explanation *ex)
{
	reasons_free(&ex->reasons);
	for_each_of(story, ex->stories, ex->nr_stories)
		free((void *)story->reasons);
	free(ex->stories);
	remedies_free(ex->remedies, ex->nr_remedies);
	for_each_of(note, ex->notes, ex->nr_notes) {
		cgroup_put(note->cgroup);
		parties_free(&note->tasks);
		facts_free(&note->seen);
		reasons_free(&note->causes);
	}
	free(ex->notes);
	for_each_of(account, ex->accounts, PSISCOPE_NR_STALLS) {
		for_each_of(pressure, account->cgroups, account->nr_cgroups)
			cgroup_put(pressure->cgroup);
		free(account->cpus);
		facts_free(&account->remarks);
	}
	facts_free(&ex->past);
	facts_free(&ex->lacks);
}

void table_free(struct table *table)
{
	for_each_of(row, table->cgroups, table->nr_cgroups) {
		cgroup_put(row->pressure.cgroup);
		free(row->cpus);
	}
	for_each_of(row, table->tasks, table->nr_tasks) {
		party_free(&row->task);
		party_free(&row->holder);
	}
	free(table->cgroups);
	free(table->tasks);
	reasons_free(&table->reasons);
	*table = (struct table){};
}

void episode_free(struct episode *episode)
{
	cgroup_put(episode->cgroup);
	reasons_free(&episode->reasons);
}

void episodes_free(struct episodes *episodes)
{
	for_each_of(episode, episodes->list, episodes->nr)
		episode_free(episode);
	for_each_of(episode, episodes->held, episodes->nr_held)
		episode_free(episode);
	free(episodes->list);
	free(episodes->held);
}

void spendings_free(struct spendings *spendings)
{
	for_each_of(spending, spendings->list, spendings->nr) {
		cgroup_put(spending->cgroup);
		reasons_free(&spending->reasons);
	}
	free(spendings->list);
}
