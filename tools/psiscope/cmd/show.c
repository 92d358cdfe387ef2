// SPDX-License-Identifier: GPL-2.0
/* psiscope show: one snapshot, raw beside decoded. */
#include <stdlib.h>

#include "cmd.h"
#include "core/aggregate.h"
#include "core/decode.h"
#include "core/delta.h"
#include "core/format.h"
#include "core/names.h"
#include "provenance.h"
#include "sampler.h"
#include "show_formats.h"
#include "span.h"
#include "util/escape.h"
#include "util/units.h"
#include "util/util.h"

static void show_raw(const struct options *opts, const struct psiscope_snapshot *snap)
{
	/* Every byte of a path can become four. */
	size_t size = psiscope_format_size(snap->nr_cpus) + PSISCOPE_LINE_MAX +
		      4 * strlen(opts->group.path);
	struct psiscope_text text = { xzalloc(size), size, 0 };

	if (options_is_system(opts) && !opts->all)
		psiscope_format_snapshot(&text, snap);
	else
		psiscope_format_group(&text, &opts->group, snap);
	fwrite(text.data, 1, text.len, stdout);
	free(text.data);
}

static void title(const struct options *opts, const struct psiscope_snapshot *snap)
{
	if (options_is_system(opts)) {
		printf("System");
	} else {
		printf("Cgroup ");
		escape(stdout, opts->group.path, ESCAPE_TERMINAL);
		printf(" (id %llu)", opts->group.id);
	}
	if (*opts->src->release) {
		printf(", Linux ");
		escape(stdout, opts->src->release, ESCAPE_TERMINAL);
	}
	if (!opts->src->rounded)
		printf(", %u CPU%s, HZ %u, kernel clamp: %s", snap->nr_cpus, plural(snap->nr_cpus),
		       snap->hz, psiscope_answer_names[snap->kernel_clamp]);
	putchar('\n');
}

static void reading(const struct psiscope_snapshot *snap)
{
	printf("\n%-8s %9s %9s %9s %11s %16s\n", "STATE",
	       "AVG10", "AVG60", "AVG300", "TOTAL", "us");
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		u64 total = snap->total[PSISCOPE_AVGS][s];

		if (!(snap->states & BIT(s)))
			continue;
		printf("%-8s", psiscope_state_names[s]);
		for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			printf(" %9s", percent(psiscope_percent(snap->avg[w][s])).s);
		printf(" %11s %16llu\n", duration(total).s, psiscope_usecs(total));
	}
}

static void averages(const struct psiscope_snapshot *snap)
{
	printf("\n%-8s %11s %7s %11s %7s %11s %7s\n", "STATE",
	       "AVG10", "raw", "AVG60", "raw", "AVG300", "raw");
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (!(snap->states & BIT(s)))
			continue;
		printf("%-8s", psiscope_state_names[s]);
		for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			printf(" %11s %7llu", percent(psiscope_percent(snap->avg[w][s])).s,
			       snap->avg[w][s]);
		putchar('\n');
	}
}

static void totals(const struct psiscope_snapshot *snap)
{
	u64 growth[PSISCOPE_NR_STALLS];

	psiscope_project(snap, PSISCOPE_AVGS, growth);
	printf("\n%-8s %11s %16s %11s %16s %11s\n", "STATE",
	       "TOTAL.AVGS", "raw ns", "TOTAL.POLL", "raw ns", "PROJECTED");
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (!(snap->states & BIT(s)))
			continue;
		printf("%-8s", psiscope_state_names[s]);
		for (int a = 0; a < PSISCOPE_NR_AGGREGATORS; a++)
			printf(" %11s %16llu", duration(snap->total[a][s]).s, snap->total[a][s]);
		printf(" %11s\n", duration(growth[s]).s);
	}
}

static void cpu_rows(const struct psiscope_snapshot *snap, const struct psiscope_cpu *cpu)
{
	for (int s = 0; s < PSISCOPE_NR_STATES; s++) {
		u32 pending = psiscope_pending(cpu, PSISCOPE_AVGS, s);
		u32 prev = cpu->times_prev[PSISCOPE_AVGS][s];
		bool active = cpu->active & BIT(s);

		if (!cpu->times[s] && !prev && !active)
			continue;
		printf("%4u %-8s %11u %11u %10s %11u %10s%s\n", cpu->id, psiscope_state_names[s],
		       cpu->times[s], prev, duration(pending).s, pending,
		       duration(psiscope_clamp(pending, snap->period_ns)).s,
		       active ? "  active" : "");
	}
}

static void cpus(const struct psiscope_snapshot *snap)
{
	const struct psiscope_cpu *cpu;

	printf("\n%4s %-8s %11s %11s %10s %11s %10s\n", "CPU", "STATE",
	       "TIMES ns", "PREV ns", "PENDING", "raw ns", "CLAMPED");
	psiscope_for_each_cpu(cpu, snap)
		cpu_rows(snap, cpu);

	printf("\n%4s %8s %9s %8s %17s %10s\n", "CPU",
	       "IOWAIT", "MEMSTALL", "RUNNING", "MEMSTALL_RUNNING", "LIVE");
	psiscope_for_each_cpu(cpu, snap) {
		s64 live = psiscope_live(cpu);
		char signed_live[sizeof(struct word) + 1];

		snprintf(signed_live, sizeof(signed_live), "%s%s", live < 0 ? "-" : "",
			 duration(live < 0 ? -(u64)live : (u64)live).s);
		printf("%4u %8u %9u %8u %17u %10s%s%s\n", cpu->id, cpu->tasks[PSISCOPE_IOWAIT],
		       cpu->tasks[PSISCOPE_MEMSTALL], cpu->tasks[PSISCOPE_RUNNING],
		       cpu->tasks[PSISCOPE_MEMSTALL_RUNNING], signed_live,
		       cpu->online ? "" : "  offline", cpu->coherent ? "" : "  incoherent");
	}
}

static void notes(const struct options *opts, const struct psiscope_snapshot *snap)
{
	printf("\nA CPU has no row for a state whose counters are 0.\n");
	if (options_is_system(opts) && snap->total[PSISCOPE_AVGS][PSISCOPE_CPU_FULL])
		puts("/proc/pressure/cpu prints the system's cpu_full as zeros.");
	if (snap->now > snap->last_update &&
	    snap->now - snap->last_update > psiscope_clamp_ns(snap->period_ns))
		printf("The averages are %s old; a read of a pressure file would update them.\n",
		       duration(snap->now - snap->last_update).s);
	if (snap->unlocked)
		puts("A lock was held, so the totals, averages and PREV may not fit together.");
}

static int keep(const struct psiscope_snapshot *snap, void *copy)
{
	copy_snapshot((struct psiscope_snapshot **)copy, snap);
	return 0;
}

static void show_text(const struct options *opts, const struct psiscope_snapshot *snap, bool last)
{
	title(opts, snap);
	if (!snap->enabled) {
		puts("PSI is switched off for it; write 1 to its cgroup.pressure.");
	} else if (opts->src->rounded) {
		reading(snap);
	} else {
		averages(snap);
		totals(snap);
		cpus(snap);
		notes(opts, snap);
	}
	if (opts->src->rounded || !last)
		putchar('\n');
}

static int show(const struct options *opts, const struct cgroup_entry *groups, size_t nr)
{
	struct options one = *opts;

	if (opts->format == FORMAT_JSON) {
		show_json(opts, groups, nr);
		return 0;
	}
	if (opts->format == FORMAT_PROMETHEUS) {
		show_prometheus(opts, groups, nr);
		return 0;
	}
	if (opts->format == FORMAT_TEXT && !opts->all && options_enabled(opts, groups->snap))
		return -1;

	for_each_of(group, groups, nr) {
		one.group = group->group;
		if (opts->format == FORMAT_RAW)
			show_raw(&one, group->snap);
		else
			show_text(&one, group->snap, group == groups + nr - 1);
	}
	if (opts->format == FORMAT_TEXT && opts->src->kind == SOURCE_REPLAY)
		printf("The sample is of %s.\n",
		       span_word(opts->src, groups->snap->now, opts->src->wall).s);
	if (opts->format == FORMAT_RAW)
		provenance_notice(opts);
	else
		provenance_print_limits(opts, groups->snap);
	return 0;
}

/* The chosen group has the lowest id of these, and so comes first. */
static int show_all(const struct options *opts)
{
	struct cgroup_entry *groups = NULL;
	struct cgroup_table table = {};
	int err = sample_cgroups(&table, opts->src);
	size_t nr = 0;

	for_each_of(entry, table.entries, table.nr) {
		if (nr ? cgroup_table_within(&table, entry->group.id, groups->group.id) :
			 !strcmp(entry->group.path, opts->group.path))
			*APPEND(groups, nr) = *entry;
	}
	if (!err)
		err = nr ? show(opts, groups, nr) :
			   fail("cgroup %s has been removed", opts->group.path);
	free(groups);
	cgroup_table_free(&table);
	return err;
}

int show_main(struct options *opts)
{
	struct cgroup_entry chosen = { .group = opts->group };
	struct sampler sampler = {
		.duration = opts->src->kind == SOURCE_REPLAY ? opts->duration : 0,
		.sample = keep,
		.arg = (void *)&chosen.snap,
	};
	int err;

	if (opts->format == FORMAT_RAW && opts->src->rounded)
		return fail("%s no raw values; --raw needs --source module or kcore",
			    rounded_has(opts->src));
	err = sampler_run(&sampler, opts) ?: opts->all ? show_all(opts) : show(opts, &chosen, 1);
	free(chosen.snap);
	return err;
}
