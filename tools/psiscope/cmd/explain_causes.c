// SPDX-License-Identifier: GPL-2.0
/* The first lines of "explain". One that begins with spaces goes on from the one before. */
#include <stdarg.h>
#include <stdlib.h>

#include "core/names.h"
#include "explain.h"
#include "finding_words.h"
#include "util/units.h"
#include "util/util.h"

/* In hundredths of a percent. Below NOTABLE, a pressure is left to the tables. */
#define NOTABLE		100
#define NEARLY_ALL	9000
#define TRAILING	500

#define NAMED_TASKS	3
#define NAMED_FINDINGS	5

PRINTF(2) static void say(FILE *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vfprintf(out, fmt, args);
	va_end(args);
	fputc('\0', out);
}

static void tell_findings(FILE *out, const struct findings *all)
{
	size_t told = 0;

	for (int errors = 1; errors >= 0; errors--) {
		for (size_t i = 0; i < all->nr && told < NAMED_FINDINGS; i++) {
			char *words;

			if (all->list[i]->seen.check->error != errors)
				continue;
			words = finding_words(all->list[i]);
			say(out, "%s", words);
			say(out, "  %s", all->list[i]->seen.check->next);
			free(words);
			told++;
		}
	}
	if (all->nr > told)
		say(out, "There are %zu more findings: see 'psiscope check'.", all->nr - told);
}

static void name_tasks(FILE *out, const struct account *a)
{
	size_t nr = a->nr_tasks < NAMED_TASKS ? a->nr_tasks : NAMED_TASKS;

	for (size_t i = 0; i < nr; i++) {
		if (i)
			fputs(i + 1 == a->nr_tasks ? " and " : ", ", out);
		fprintf(out, "%s (%u)", a->tasks[i]->task.comm, a->tasks[i]->task.tid);
	}
	if (a->nr_tasks > nr)
		fputs(" and others", out);
	if (!nr)
		fputs("tasks", out);
}

/* The cgroup that answers for at least half of a pressure, or NULL. */
static const struct cgroup_entry *main_cgroup(const struct account *a)
{
	if (a->nr_cgroups && a->cgroups[0]->level[a->state] * 2 >= a->level)
		return a->cgroups[0];
	return NULL;
}

/*
 * A cgroup's cpu_full grows whenever others have the CPU. Only if the system's
 * grows as well was the CPU left with nothing to run.
 */
static bool throttled(const struct observation *seen, const struct account *all)
{
	const struct cgroup_table *table = &seen->scene.table;
	const struct cgroup_entry *root = cgroup_table_find(table, PSISCOPE_ROOT_CGROUP);
	u32 some = all[PSISCOPE_CPU_SOME].level;

	if (all[PSISCOPE_CPU_FULL].level * 2 < some)
		return false;
	return options_is_system(seen->opts) ||
	       (root && root->level[PSISCOPE_CPU_FULL] * 2 >= some);
}

static void tell_throttling(FILE *out, const struct observation *seen, const struct account *full)
{
	const struct cgroup_entry *cgroup = main_cgroup(full);

	if (cgroup)
		fprintf(out, "cgroup %s is", cgroup->group.path);
	else
		fputs(options_is_system(seen->opts) ? "tasks are" : "this cgroup is", out);
	say(out, " runnable with nothing on the CPU.");
	say(out, "  That is so for %s of the time, as when cpu.max throttles a cgroup.",
	    percent(cgroup ? cgroup->level[PSISCOPE_CPU_FULL] : full->level).s);
}

static void tell_who(FILE *out, const struct observation *seen, const struct account *all,
		     const struct account *a)
{
	const struct cgroup_entry *cgroup = main_cgroup(a);
	bool one = a->nr_tasks == 1;

	fprintf(out, "%s is %s: ", psiscope_state_names[a->state], percent(a->level).s);
	if (a->state == PSISCOPE_CPU_SOME && throttled(seen, all)) {
		tell_throttling(out, seen, &all[PSISCOPE_CPU_FULL]);
		return;
	}
	if (a->state == PSISCOPE_IRQ_FULL) {
		say(out, "interrupts take the CPU from running tasks; see /proc/interrupts.");
		return;
	}

	name_tasks(out, a);
	if (a->state == PSISCOPE_IO_SOME)
		say(out, " hold%s iowait.", one ? "s" : "");
	else if (a->state == PSISCOPE_MEM_SOME)
		say(out, " %s in memstall: reclaim, refaults or swap.", one ? "is" : "are");
	else if (seen->opts->src->rounded)
		say(out, " wait for a CPU, behind others or under a cpu.max.");
	else
		say(out, " compete%s for a CPU.", one ? "s" : "");
	if (cgroup)
		say(out, "  In cgroup %s it is %s.", cgroup->group.path,
		    percent(cgroup->level[a->state]).s);
}

static void tell_where(FILE *out, const struct observation *seen, const struct account *a)
{
	const struct contribution *cpu = a->cpus;

	if (!a->nr_cpus || seen->scene.snap->nr_cpus == 1)
		return;
	if (seen->scene.interval.exact)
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

static void tell_average(FILE *out, const struct observation *seen, const struct account *a,
			 bool first)
{
	u32 avg = a->avg[PSISCOPE_AVG10];

	if (a->level >= NOTABLE && abs((int)a->level - (int)avg) < TRAILING)
		return;
	fprintf(out, "  avg10 trails at %s", percent(avg).s);
	if (seen->sampled)
		fprintf(out, "; the last sample was %s, and", percent(seen->sample[a->state]).s);
	if (!seen->opts->src->rounded)
		fprintf(out, "%s the backlog is %s", seen->sampled ? "" : ";",
			duration(seen->backlog[a->state]).s);
	say(out, ".");
	if (first)
		say(out, "  Each 2 s sample moves avg10 only 18%% of the way.");
}

static void tell_resource(FILE *out, const struct observation *seen, const struct account *all,
			  const struct account *a, bool first)
{
	if (seen->scene.interval.gap) {
		fprintf(out, "%s has an avg10 of %s", psiscope_state_names[a->state],
			percent(a->avg[PSISCOPE_AVG10]).s);
		if (a->nr_tasks) {
			fputs(": see ", out);
			name_tasks(out, a);
		}
		say(out, ".");
		return;
	}
	if (a->level < NOTABLE) {
		say(out, "%s is down to %s: the stall has passed.",
		    psiscope_state_names[a->state], percent(a->level).s);
		tell_average(out, seen, a, first);
		return;
	}

	tell_who(out, seen, all, a);
	if (a->state == PSISCOPE_CPU_SOME && options_is_system(seen->opts) &&
	    all[PSISCOPE_CPU_FULL].level >= NOTABLE)
		say(out, "  The raw cpu_full grew by %s (%s); /proc/pressure/cpu hides it as 0.",
		    duration(seen->scene.interval.growth[PSISCOPE_CPU_FULL]).s,
		    percent(all[PSISCOPE_CPU_FULL].level).s);
	tell_where(out, seen, a);
	if (a->state == PSISCOPE_IO_SOME && a->level >= NEARLY_ALL)
		say(out, "  No disk need be busy: a wait in io_uring can count as iowait too.");
	tell_average(out, seen, a, first);
}

/* What goes on now comes before what only the average remembers. */
static u32 importance(const struct account *a)
{
	if (a->level >= NOTABLE)
		return WHOLE + a->level;
	return a->avg[PSISCOPE_AVG10] >= NOTABLE ? a->avg[PSISCOPE_AVG10] : 0;
}

void tell_causes(FILE *out, const struct observation *seen, const struct account *accounts)
{
	/* A resource's "full" never exceeds its "some". */
	u32 all = BIT(PSISCOPE_IO_SOME) | BIT(PSISCOPE_MEM_SOME) | BIT(PSISCOPE_CPU_SOME) |
		  BIT(PSISCOPE_IRQ_FULL);
	u32 left = all;

	tell_findings(out, &seen->checker.findings);
	if (seen->scene.interval.gap && !seen->scene.interval.elapsed)
		say(out, "Only the averages are known: %s.", seen->scene.interval.gap);
	else if (seen->scene.interval.gap)
		say(out, "The last %s are a gap: %s.", duration(seen->scene.interval.elapsed).s,
		    seen->scene.interval.gap);

	for (;;) {
		const struct account *next = NULL;

		for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
			if (left & BIT(s) &&
			    importance(&accounts[s]) > (next ? importance(next) : 0))
				next = &accounts[s];
		}
		if (!next)
			break;
		tell_resource(out, seen, accounts, next, left == all);
		left &= ~BIT(next->state);
	}
	if (left == all)
		say(out, "No %s reaches 1%%.", seen->scene.interval.gap ? "avg10" : "pressure");
}
