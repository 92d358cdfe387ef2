// SPDX-License-Identifier: GPL-2.0
/* psiscope show --prometheus: see Documentation/formats.rst. */
#include "core/decode.h"
#include "core/delta.h"
#include "core/names.h"
#include "provenance.h"
#include "show_formats.h"
#include "util/escape.h"
#include "util/units.h"

struct family {
	const char *cgroup;
	const char *name;
};

static void describe(struct family *f, const char *name, const char *type, const char *help)
{
	f->name = name;
	printf("# HELP psiscope_%s %s\n# TYPE psiscope_%s %s\n", name, help, name, type);
}

/* The caller goes on with any other labels, the brace and the value. */
static void begin(const struct family *f)
{
	printf("psiscope_%s{cgroup=\"", f->name);
	escape(stdout, f->cgroup, ESCAPE_QUOTED);
	putchar('"');
}

static void group_metrics(struct family *f, const struct psiscope_snapshot *snap)
{
	int aggregators = snap->nr_cpus ? PSISCOPE_NR_AGGREGATORS : PSISCOPE_AVGS + 1;

	describe(f, "stall_seconds_total", "counter", "Stall time, by aggregator.");
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		for (int a = 0; snap->states & BIT(s) && a < aggregators; a++) {
			begin(f);
			printf(",state=\"%s\",aggregator=\"%s\"} %s\n", psiscope_state_names[s],
			       psiscope_aggregator_names[a], seconds(snap->total[a][s]).s);
		}
	}

	describe(f, "average_ratio", "gauge", "The stored moving average, capped at 1.");
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		for (int w = 0; snap->states & BIT(s) && w < PSISCOPE_NR_WINDOWS; w++) {
			u32 value = psiscope_percent(snap->avg[w][s]);

			begin(f);
			printf(",state=\"%s\",window=\"%s\"} %u.%04u\n", psiscope_state_names[s],
			       psiscope_window_names[w], value / WHOLE, value % WHOLE);
		}
	}
}

/* What was not copied coherently is left out. */
static void raw_metrics(struct family *f, const struct psiscope_snapshot *snap)
{
	const struct psiscope_cpu *cpu;

	describe(f, "average_age_seconds", "gauge", "Time since the averages were updated.");
	begin(f);
	printf("} %s\n",
	       seconds(snap->now > snap->last_update ? snap->now - snap->last_update : 0).s);

	describe(f, "cpu_tasks", "gauge", "Tasks of a CPU, by PSI counter.");
	psiscope_for_each_cpu(cpu, snap) {
		for (int i = 0; cpu->coherent && i < PSISCOPE_NR_COUNTS; i++) {
			begin(f);
			printf(",cpu=\"%u\",counter=\"%s\"} %u\n", cpu->id,
			       psiscope_flag_names[i], cpu->tasks[i]);
		}
	}

	describe(f, "cpu_pending_seconds", "gauge", "The delta of the next aggregation.");
	psiscope_for_each_cpu(cpu, snap) {
		for (int s = 0; cpu->coherent && s < PSISCOPE_NR_STATES; s++) {
			if (!(snap->states & BIT(s)) || snap->unlocked & BIT(PSISCOPE_AVGS))
				continue;
			begin(f);
			printf(",cpu=\"%u\",state=\"%s\"} %s\n", cpu->id, psiscope_state_names[s],
			       seconds(psiscope_pending(cpu, PSISCOPE_AVGS, s)).s);
		}
	}
}

void show_prometheus(const struct options *opts, const struct psiscope_snapshot *snap)
{
	struct family f = { .cgroup = opts->group.path };

	describe(&f, "enabled", "gauge", "Whether the cgroup's pressure is accounted.");
	begin(&f);
	printf("} %d\n", snap->enabled);
	if (snap->kernel_clamp != PSISCOPE_UNKNOWN) {
		describe(&f, "kernel_clamp", "gauge", "Whether the kernel clamps deltas.");
		begin(&f);
		printf("} %d\n", snap->kernel_clamp == PSISCOPE_YES);
	}
	if (snap->enabled)
		group_metrics(&f, snap);
	if (snap->enabled && snap->nr_cpus)
		raw_metrics(&f, snap);

	describe(&f, "source_info", "gauge", "Where these metrics come from.");
	begin(&f);
	printf(",via=\"%s\"} 1\n", source_via_names[opts->src->via]);
	if (provenance_nr_better(opts))
		provenance_print(stdout, opts, "# ", "# ");
}
