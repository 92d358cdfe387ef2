// SPDX-License-Identifier: GPL-2.0
/* What "explain --verbose" adds: how the CPUs and the averages make each pressure. */
#include <stdlib.h>

#include "core/names.h"
#include "explain.h"
#include "sentences.h"
#include "util/escape.h"
#include "util/units.h"

/* In hundredths of a percent. */
#define NEARLY_ALL	9000
#define TRAILING	500

static void tell_where(FILE *out, const struct observation *seen, const struct account *a)
{
	const struct contribution *cpu = a->cpus;

	if (!a->nr_cpus || seen->scene.snap->nr_cpus == 1)
		return;
	if (seen->scene.window.exact)
		fprintf(out, "  CPU %u stalled %s of the time", cpu->id, percent(cpu->own).s);
	else
		fprintf(out, "  CPU %u stalled for %s", cpu->id, duration(cpu->stall).s);

	if (cpu->weight >= NEARLY_ALL) {
		say(out, " and carries nearly all the weight, %s.", percent(cpu->weight).s);
		say(out, "  Idle CPUs have no weight, so this one speaks for all %u.",
		    seen->scene.snap->nr_cpus);
		return;
	}
	say(out, ", with %s of the weight.", percent(cpu->weight).s);
	if (cpu->share >= NEARLY_ALL || cpu->share * 2 >= cpu->weight * 3)
		say(out, "  Its share of the result is %s; other busy CPUs dilute its stall.",
		    percent(cpu->share).s);
	else
		say(out, "  Its share of the result, %s, is the largest of %zu busy CPUs.",
		    percent(cpu->share).s, a->nr_cpus);
}

static void tell_average(FILE *out, const struct observation *seen, const struct account *a)
{
	u32 avg = a->avg[PSISCOPE_AVG10];

	if (abs((int)a->level - (int)avg) < TRAILING)
		return;
	fprintf(out, "  avg10 trails at %s", percent(avg).s);
	if (seen->sampled)
		fprintf(out, "; the last sample was %s, and", percent(seen->sample[a->state]).s);
	if (!seen->opts->src->rounded)
		fprintf(out, "%s the backlog is %s", seen->sampled ? "" : ";",
			duration(seen->backlog[a->state]).s);
	say(out, ".");
	say(out, "  Each 2 s sample moves avg10 only 18%% of the way.");
}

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
		if (seen->scene.window.exact)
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

static void print_remarks(const struct observation *seen, const struct account *a)
{
	bool full = a->state == PSISCOPE_IO_FULL || a->state == PSISCOPE_MEM_FULL ||
		    a->state == PSISCOPE_CPU_FULL;
	struct string remarks;

	string_open(&remarks);
	if (a->state == PSISCOPE_CPU_FULL && options_is_system(seen->opts) && a->level >= NOTABLE)
		say(remarks.file, "  The raw cpu_full grew by %s; /proc/pressure/cpu hides it as 0.",
		    duration(seen->scene.window.growth[a->state]).s);
	if (!full && a->level >= NOTABLE)
		tell_where(remarks.file, seen, a);
	if (!full && !seen->scene.window.gap)
		tell_average(remarks.file, seen, a);
	string_close(&remarks);
	sentences_print(&remarks);
	free(remarks.text);
}

static void print_account(const struct observation *seen, const struct account *a)
{
	printf("\n%s: %s; avg10 %s, avg60 %s, avg300 %s\n", psiscope_state_names[a->state],
	       seen->scene.window.gap ? "gap" : percent(a->level).s,
	       percent(a->avg[PSISCOPE_AVG10]).s, percent(a->avg[PSISCOPE_AVG60]).s,
	       percent(a->avg[PSISCOPE_AVG300]).s);
	if (seen->sampled)
		printf("  last sample %s,", percent(seen->sample[a->state]).s);
	if (!seen->opts->src->rounded)
		printf("%s backlog %s\n", seen->sampled ? "" : " ",
		       duration(seen->backlog[a->state]).s);
	if (a->level || seen->scene.window.gap)
		print_culprits(seen, a);
	print_remarks(seen, a);
}

void print_accounts(const struct explanation *ex)
{
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (nonzero(&ex->accounts[s]))
			print_account(ex->seen, &ex->accounts[s]);
	}
}
