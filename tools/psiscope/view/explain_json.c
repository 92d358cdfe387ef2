// SPDX-License-Identifier: GPL-2.0
/* psiscope explain --json */
#include "words.h"

static void cpus_json(struct json *json, const struct account *account)
{
	json_open(json, "cpus", '[');
	for_each_of(cpu, account->cpus, account->nr_cpus) {
		json_open(json, NULL, '{');
		json_number(json, "cpu", cpu->id);
		json_number(json, "stall_ns", cpu->stall);
		json_hundredths(json, "weight_percent", cpu->weight);
		json_hundredths(json, "share_percent", cpu->share);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void cgroups_json(struct json *json, const struct account *account, int state)
{
	json_open(json, "cgroups", '[');
	for_each_of(pressure, account->cgroups, account->nr_cgroups) {
		json_open(json, NULL, '{');
		json_u64(json, "id", pressure->id);
		cgroup_json(json, "path", pressure->cgroup);
		if (!pressure->gap)
			json_hundredths(json, "percent", pressure->level[state]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void tasks_json(struct json *json, const struct account *account)
{
	json_open(json, "tasks", '[');
	for_each_of(task, account->tasks, account->nr_tasks) {
		json_open(json, NULL, '{');
		json_number(json, "tid", task->who.tid);
		json_string(json, "comm", task->who.comm);
		json_number(json, "cpu", task->cpu);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void state_json(struct json *json, const struct origin *origin, const struct explanation *ex,
		       int state)
{
	const struct account *account = &ex->accounts[state];

	json_open(json, psiscope_state_names[state], '{');
	if (!ex->gap)
		json_hundredths(json, "percent", account->level);
	json_hundredths(json, "avg10_percent", account->avg[PSISCOPE_AVG10]);
	if (ex->averaging.sampled)
		json_hundredths(json, "sample_percent", ex->averaging.sample[state]);
	if (!origin->rounded) {
		json_u64(json, "backlog_ns", ex->averaging.backlog[state]);
		cpus_json(json, account);
	}
	cgroups_json(json, account, state);
	if (ex->looks)
		tasks_json(json, account);
	json_close(json, '}');
}

void explain_json(const struct explained *all)
{
	const struct origin *origin = all->origin;
	const struct explanation *ex = all->ex;
	struct json json = {};
	struct string words;

	origin_json(&json, origin, "explain");
	json_string(&json, "stalls_via", origin->stalls_via);
	json_u64(&json, "elapsed_ns", ex->elapsed);
	json_bool(&json, "instant", ex->instant);
	if (ex->recorded)
		json_u64(&json, "recorded_ns", ex->recorded);
	coverage_json(&json, origin, NULL);
	json_string(&json, "gap", ex->gap);
	string_open(&words);
	tell_answer(words.file, all);
	sentences_flush_json(&json, "causes", &words);
	reasons_json(&json, &ex->reasons);
	remedies_json(&json, ex->remedies, ex->nr_remedies);
	notes_json(&json, ex->notes, ex->nr_notes);
	entries_json(&json, "events", origin, all->events);
	if (ex->lacks.nr) {
		string_open(&words);
		tell_facts(words.file, "", &ex->lacks);
		sentences_flush_json(&json, "lacks", &words);
	}

	json_open(&json, "states", '{');
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (ex->states & BIT(s))
			state_json(&json, origin, ex, s);
	}
	json_close(&json, '}');
	json_close(&json, '}');
}
