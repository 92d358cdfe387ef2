// SPDX-License-Identifier: GPL-2.0
/* psiscope explain: the causes, then the account of each pressure. */
#include <stdlib.h>

#include "cmd.h"
#include "core/names.h"
#include "explain.h"
#include "provenance.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/units.h"
#include "util/util.h"

static bool nonzero(const struct account *a)
{
	return a->level || a->avg[PSISCOPE_AVG10] || a->avg[PSISCOPE_AVG60] ||
	       a->avg[PSISCOPE_AVG300];
}

static void print_culprits(const struct observation *seen, const struct account *a)
{
	for (size_t i = 0; i < a->nr_cpus && i < CULPRITS; i++) {
		const struct contribution *cpu = &a->cpus[i];

		printf("  CPU %u stalled %s", cpu->id, duration(cpu->stall).s);
		if (seen->scene.interval.exact)
			printf(" (%s)", percent(cpu->own).s);
		printf(", weight %s, share %s\n", percent(cpu->weight).s, percent(cpu->share).s);
	}
	if (a->nr_cpus > CULPRITS)
		printf("  and %zu more busy CPUs, none with a larger share\n",
		       a->nr_cpus - CULPRITS);

	for (size_t i = 0; i < a->nr_cgroups; i++) {
		const struct cgroup_entry *m = a->cgroups[i];

		printf("  cgroup ");
		escape(stdout, m->group.path, ESCAPE_TERMINAL);
		printf(": %s, avg10 %s\n", m->gap ? "gap" : percent(m->level[a->state]).s,
		       percent(m->avg10[a->state]).s);
	}
	for (size_t i = 0; i < a->nr_tasks; i++) {
		const struct psiscope_task *task = &a->tasks[i]->task;

		printf("  task ");
		escape(stdout, task->comm, ESCAPE_TERMINAL);
		printf(" (%u) on CPU %u, in %u of %u look%s\n", task->tid, task->cpu,
		       a->tasks[i]->seen[a->state], seen->looks, plural(seen->looks));
	}
}

static void print_account(const struct observation *seen, const struct account *a)
{
	printf("\n%s: %s; avg10 %s, avg60 %s, avg300 %s\n", psiscope_state_names[a->state],
	       seen->scene.interval.gap ? "gap" : percent(a->level).s,
	       percent(a->avg[PSISCOPE_AVG10]).s, percent(a->avg[PSISCOPE_AVG60]).s,
	       percent(a->avg[PSISCOPE_AVG300]).s);
	if (seen->sampled)
		printf("  last sample %s,", percent(seen->sample[a->state]).s);
	if (!seen->opts->src->rounded)
		printf("%s backlog %s\n", seen->sampled ? "" : " ",
		       duration(seen->backlog[a->state]).s);
	if (a->level || seen->scene.interval.gap)
		print_culprits(seen, a);
}

static void print_text(const struct observation *seen, const struct account *accounts,
		       const struct string *causes)
{
	for (size_t at = 0; at < causes->len; at += strlen(causes->text + at) + 1) {
		escape(stdout, causes->text + at, ESCAPE_TERMINAL);
		putchar('\n');
	}
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (nonzero(&accounts[s]))
			print_account(seen, &accounts[s]);
	}

	if (seen->scene.interval.exact)
		printf("\nThis covers %s.\n", duration(seen->scene.interval.elapsed).s);
	else if (seen->opts->src->rounded)
		puts("\nThis is one instant.");
	else
		printf("\nThis is one instant, and covers the %s since the averages were updated.\n",
		       duration(seen->scene.interval.elapsed).s);
	if (!seen->looks)
		puts("The source does not tell of tasks.");
	provenance_print_limits(seen->opts, seen->scene.snap);
}

static void cpus_json(const struct account *a)
{
	json_open("cpus", '[');
	for (size_t i = 0; i < a->nr_cpus; i++) {
		json_open(NULL, '{');
		json_u32("cpu", a->cpus[i].id);
		json_u32("stall_ns", a->cpus[i].stall);
		json_hundredths("weight_percent", a->cpus[i].weight);
		json_hundredths("share_percent", a->cpus[i].share);
		json_close('}');
	}
	json_close(']');
}

static void culprits_json(const struct observation *seen, const struct account *a)
{
	json_open("cgroups", '[');
	for (size_t i = 0; i < a->nr_cgroups; i++) {
		json_open(NULL, '{');
		json_u64("id", a->cgroups[i]->group.id);
		json_string("path", a->cgroups[i]->group.path);
		if (!a->cgroups[i]->gap)
			json_hundredths("percent", a->cgroups[i]->level[a->state]);
		json_close('}');
	}
	json_close(']');

	if (!seen->looks)
		return;
	json_open("tasks", '[');
	for (size_t i = 0; i < a->nr_tasks; i++) {
		json_open(NULL, '{');
		json_u32("tid", a->tasks[i]->task.tid);
		json_string("comm", a->tasks[i]->task.comm);
		json_u32("cpu", a->tasks[i]->task.cpu);
		json_close('}');
	}
	json_close(']');
}

static void account_json(const struct observation *seen, const struct account *a)
{
	json_open(psiscope_state_names[a->state], '{');
	if (!seen->scene.interval.gap)
		json_hundredths("percent", a->level);
	json_hundredths("avg10_percent", a->avg[PSISCOPE_AVG10]);
	if (seen->sampled)
		json_hundredths("sample_percent", seen->sample[a->state]);
	if (!seen->opts->src->rounded) {
		json_u64("backlog_ns", seen->backlog[a->state]);
		cpus_json(a);
	}
	culprits_json(seen, a);
	json_close('}');
}

static void print_json(const struct observation *seen, const struct account *accounts,
		       const struct string *causes)
{
	provenance_json(seen->opts, "explain");
	json_u64("elapsed_ns", seen->scene.interval.elapsed);
	json_bool("instant", !seen->scene.interval.exact);
	if (seen->scene.interval.gap)
		json_string("gap", seen->scene.interval.gap);
	json_open("causes", '[');
	for (size_t at = 0; at < causes->len; at += strlen(causes->text + at) + 1)
		json_string(NULL, causes->text + at + strspn(causes->text + at, " "));
	json_close(']');
	json_open("states", '{');
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (seen->scene.snap->states & BIT(s))
			account_json(seen, &accounts[s]);
	}
	json_close('}');
	json_close('}');
}

static void explain(const struct observation *seen)
{
	struct account accounts[PSISCOPE_NR_STALLS];
	struct string causes;

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		account_for(&accounts[s], &seen->scene, s);
	string_open(&causes);
	tell_causes(causes.file, seen, accounts);
	string_close(&causes);

	if (seen->opts->format == FORMAT_JSON)
		print_json(seen, accounts, &causes);
	else
		print_text(seen, accounts, &causes);

	free(causes.text);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		free(accounts[s].cpus);
}

int explain_main(struct options *opts)
{
	struct observation seen = {};
	int err = observe(&seen, opts);

	if (!err)
		explain(&seen);
	observation_free(&seen);
	return err;
}
