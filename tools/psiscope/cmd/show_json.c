// SPDX-License-Identifier: GPL-2.0
/* psiscope show --json: see Documentation/formats.rst. */
#include "core/aggregate.h"
#include "core/decode.h"
#include "core/delta.h"
#include "core/names.h"
#include "coverage.h"
#include "provenance.h"
#include "show_formats.h"
#include "util/json.h"

static void state_json(const struct psiscope_snapshot *snap, int s, u64 projected)
{
	static const char *const keys[] = { "avg10", "avg60", "avg300" };

	json_open(psiscope_state_names[s], '{');
	for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++) {
		json_open(keys[w], '{');
		if (snap->nr_cpus)
			json_u64("raw", snap->avg[w][s]);
		json_hundredths("percent", psiscope_percent(snap->avg[w][s]));
		json_close('}');
	}
	json_u64("total_avgs_ns", snap->total[PSISCOPE_AVGS][s]);
	if (snap->nr_cpus) {
		json_u64("total_poll_ns", snap->total[PSISCOPE_POLL][s]);
		json_u64("avg_total_ns", snap->avg_total[s]);
		json_u64("projected_ns", projected);
	}
	json_close('}');
}

static void states_json(const struct psiscope_snapshot *snap)
{
	u64 growth[PSISCOPE_NR_STALLS] = {};

	if (snap->nr_cpus)
		psiscope_project(snap, PSISCOPE_AVGS, growth);
	json_open("states", '{');
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (snap->states & BIT(s))
			state_json(snap, s, growth[s]);
	}
	json_close('}');
}

static void cpu_json(const struct psiscope_snapshot *snap, const struct psiscope_cpu *cpu)
{
	json_open(NULL, '{');
	json_u32("cpu", cpu->id);
	json_bool("online", cpu->online);
	json_bool("coherent", cpu->coherent);
	json_bool("stuck", cpu->stuck);
	json_u64("now_ns", cpu->now);
	json_u64("state_start_ns", cpu->state_start);
	json_s64("live_ns", psiscope_live(cpu));
	json_u32("mask", cpu->mask);
	json_bits("active", cpu->active, psiscope_state_names);

	json_open("tasks", '{');
	for (int i = 0; i < PSISCOPE_NR_COUNTS; i++)
		json_u32(psiscope_flag_names[i], cpu->tasks[i]);
	json_close('}');

	json_open("states", '{');
	for (int s = 0; s < PSISCOPE_NR_STATES; s++) {
		u32 pending = psiscope_pending(cpu, PSISCOPE_AVGS, s);

		if (!(snap->states & BIT(s)))
			continue;
		json_open(psiscope_state_names[s], '{');
		json_u32("times_ns", cpu->times[s]);
		json_u32("prev_avgs_ns", cpu->times_prev[PSISCOPE_AVGS][s]);
		json_u32("prev_poll_ns", cpu->times_prev[PSISCOPE_POLL][s]);
		json_u32("pending_ns", pending);
		json_u32("clamped_ns", psiscope_clamp(pending, snap->period_ns));
		json_close('}');
	}
	json_close('}');
	json_close('}');
}

static void data_json(const struct psiscope_snapshot *snap)
{
	const struct psiscope_cpu *cpu;

	json_bits("unlocked", snap->unlocked, psiscope_aggregator_names);
	json_bits("stuck", snap->stuck, psiscope_aggregator_names);
	json_string("clock", psiscope_clock_names[snap->clock]);
	json_u64("now_ns", snap->now);
	json_u64("last_update_ns", snap->last_update);
	json_u64("next_update_ns", snap->next_update);
	states_json(snap);

	json_open("cpus", '[');
	psiscope_for_each_cpu(cpu, snap)
		cpu_json(snap, cpu);
	json_close(']');
}

static void group_json(const struct psiscope_snapshot *snap)
{
	json_bool("enabled", snap->enabled);
	if (!snap->enabled)
		json_string("remedy", "write 1 to the cgroup's cgroup.pressure");
	else if (snap->nr_cpus)
		data_json(snap);
	else
		states_json(snap);
}

void show_json(const struct options *opts, const struct cgroup_entry *groups, size_t nr)
{
	const struct psiscope_snapshot *snap = groups->snap;

	provenance_json(opts, "show");
	if (opts->src->kind == SOURCE_REPLAY)
		period_json(opts->src, (struct instant){ snap->now, opts->src->wall }, 0);
	json_open("kernel", '{');
	if (*opts->src->release)
		json_string("release", opts->src->release);
	if (snap->nr_cpus) {
		json_u32("hz", snap->hz);
		json_u64("period_ns", snap->period_ns);
		json_u64("clamp_ns", psiscope_clamp_ns(snap->period_ns));
	}
	json_string("kernel_clamp", psiscope_answer_names[snap->kernel_clamp]);
	json_close('}');

	group_json(snap);
	if (opts->all) {
		json_open("cgroups", '[');
		for (size_t i = 0; i < nr; i++) {
			json_open(NULL, '{');
			json_u64("id", groups[i].group.id);
			json_string("path", groups[i].group.path);
			group_json(groups[i].snap);
			json_close('}');
		}
		json_close(']');
	}
	json_close('}');
}
