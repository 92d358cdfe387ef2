// SPDX-License-Identifier: GPL-2.0
#include "aggregate.h"
#include "decode.h"
#include "delta.h"
#include "format.h"
#include "names.h"

/* With every number at its widest, rounded up. */
#define GROUP_TEXT_MAX	4096
#define CPU_TEXT_MAX	1792

size_t psiscope_format_size(u32 nr_cpus)
{
	return GROUP_TEXT_MAX + (size_t)nr_cpus * CPU_TEXT_MAX;
}

static void stall_row(struct psiscope_text *text,
		      const struct psiscope_snapshot *snap, const char *key,
		      const char *suffix, const u64 row[PSISCOPE_NR_STALLS])
{
	psiscope_put(text, key);
	psiscope_put(text, suffix);
	psiscope_pair_row(text, psiscope_state_keys,
			  snap->states & ~BIT(PSISCOPE_NONIDLE), row);
	psiscope_put_char(text, '\n');
}

void psiscope_format_total(struct psiscope_text *text,
			   const struct psiscope_snapshot *snap)
{
	int a;

	for (a = 0; a < PSISCOPE_NR_AGGREGATORS; a++)
		stall_row(text, snap, "total.", psiscope_aggregator_names[a],
			  snap->total[a]);
}

static void percent_row(struct psiscope_text *text,
			const struct psiscope_snapshot *snap, int window)
{
	int s;

	psiscope_put(text, "percent.");
	psiscope_put(text, psiscope_window_names[window]);
	for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (snap->states & BIT(s))
			psiscope_pair_hundredths(text, psiscope_state_names[s],
						 psiscope_percent(snap->avg[window][s]));
	}
	psiscope_put_char(text, '\n');
}

void psiscope_format_avg(struct psiscope_text *text,
			 const struct psiscope_snapshot *snap)
{
	int w;

	for (w = 0; w < PSISCOPE_NR_WINDOWS; w++)
		stall_row(text, snap, "avg.", psiscope_window_names[w],
			  snap->avg[w]);
	/* What a disabled group has left in its averages is no pressure. */
	for (w = 0; snap->enabled && w < PSISCOPE_NR_WINDOWS; w++)
		percent_row(text, snap, w);
	stall_row(text, snap, "avg.", "total", snap->avg_total);

	psiscope_put(text, "avg.clock");
	psiscope_pair_u64(text, "now", snap->now);
	psiscope_pair_u64(text, "last_update", snap->last_update);
	psiscope_pair_u64(text, "next_update", snap->next_update);
	psiscope_put_char(text, '\n');
}

static void cpu_key(struct psiscope_text *text, const struct psiscope_cpu *cpu,
		    const char *key)
{
	psiscope_put(text, "cpu");
	psiscope_put_u64(text, cpu->id);
	psiscope_put(text, key);
}

static void cpu_row(struct psiscope_text *text, u32 states,
		    const struct psiscope_cpu *cpu, const char *key,
		    const u32 row[PSISCOPE_NR_STATES])
{
	u64 wide[PSISCOPE_NR_STATES];
	int s;

	for (s = 0; s < PSISCOPE_NR_STATES; s++)
		wide[s] = row[s];
	cpu_key(text, cpu, key);
	psiscope_pair_row(text, psiscope_state_keys, states, wide);
	psiscope_put_char(text, '\n');
}

static void cpu_lines(struct psiscope_text *text,
		      const struct psiscope_snapshot *snap,
		      const struct psiscope_cpu *cpu)
{
	u32 row[PSISCOPE_NR_STATES];
	int i;

	cpu_row(text, snap->states, cpu, ".times", cpu->times);
	cpu_row(text, snap->states, cpu, ".times_prev.avgs",
		cpu->times_prev[PSISCOPE_AVGS]);
	cpu_row(text, snap->states, cpu, ".times_prev.poll",
		cpu->times_prev[PSISCOPE_POLL]);

	for (i = 0; i < PSISCOPE_NR_STATES; i++)
		row[i] = psiscope_pending(cpu, PSISCOPE_AVGS, i);
	cpu_row(text, snap->states, cpu, ".pending.avgs", row);
	for (i = 0; i < PSISCOPE_NR_STATES; i++)
		row[i] = psiscope_clamp(row[i], snap->period_ns);
	cpu_row(text, snap->states, cpu, ".clamped.avgs", row);

	cpu_key(text, cpu, ".tasks");
	for (i = 0; i < PSISCOPE_NR_COUNTS; i++)
		psiscope_pair_u64(text, psiscope_flag_names[i], cpu->tasks[i]);
	psiscope_put_char(text, '\n');

	cpu_key(text, cpu, ".state");
	psiscope_pair_u64(text, "now", cpu->now);
	psiscope_pair_u64(text, "state_start", cpu->state_start);
	psiscope_pair_u64(text, "mask", cpu->mask);
	psiscope_pair_bits(text, "active", cpu->active, psiscope_state_names);
	psiscope_pair_u64(text, "online", cpu->online);
	psiscope_pair_u64(text, "coherent", cpu->coherent);
	psiscope_pair_s64(text, "live", psiscope_live(cpu));
	psiscope_put_char(text, '\n');
}

void psiscope_format_percpu(struct psiscope_text *text,
			    const struct psiscope_snapshot *snap)
{
	const struct psiscope_cpu *cpu;

	psiscope_for_each_cpu(cpu, snap)
		cpu_lines(text, snap, cpu);
}

static void header_line(struct psiscope_text *text,
			const struct psiscope_snapshot *snap)
{
	psiscope_put(text, "psiscope");
	psiscope_pair_u64(text, "format", PSISCOPE_FORMAT);
	psiscope_pair_u64(text, "hz", snap->hz);
	psiscope_pair_u64(text, "period_ns", snap->period_ns);
	psiscope_pair_u64(text, "cpus", snap->nr_cpus);
	psiscope_pair_u64(text, "enabled", snap->enabled);
	psiscope_pair_u64(text, "locked", !snap->unlocked);
	psiscope_pair_string(text, "kernel_clamp",
			     psiscope_answer_names[snap->kernel_clamp]);
	psiscope_pair_string(text, "clock", psiscope_clock_names[snap->clock]);
	if (snap->unlocked)
		psiscope_pair_bits(text, "unlocked", snap->unlocked,
				   psiscope_aggregator_names);
	psiscope_put_char(text, '\n');
}

void psiscope_format_snapshot(struct psiscope_text *text,
			      const struct psiscope_snapshot *snap)
{
	u64 growth[PSISCOPE_NR_STALLS];

	header_line(text, snap);
	psiscope_format_total(text, snap);
	psiscope_format_avg(text, snap);

	psiscope_put(text, "poll.clock");
	psiscope_pair_u64(text, "next_update", snap->poll_next_update);
	psiscope_pair_u64(text, "until", snap->poll_until);
	psiscope_put_char(text, '\n');

	if (snap->enabled) {
		psiscope_project(snap, PSISCOPE_AVGS, growth);
		stall_row(text, snap, "projected.", "avgs", growth);
	}

	psiscope_format_percpu(text, snap);
	psiscope_put(text, "end\n");
}

void psiscope_format_stall(struct psiscope_text *text,
			   const struct psiscope_snapshot *snap,
			   enum psiscope_state state, bool system)
{
	static const char *const keys[] = { "avg10", "avg60", "avg300" };
	bool hidden = system && state == PSISCOPE_CPU_FULL;
	u64 total = hidden ? 0 : snap->total[PSISCOPE_AVGS][state];
	int w;

	for (w = 0; w < PSISCOPE_NR_WINDOWS; w++) {
		u64 avg = hidden ? 0 : snap->avg[w][state];

		psiscope_pair_hundredths(text, keys[w], psiscope_hundredths(avg));
	}
	psiscope_pair_u64(text, "total", psiscope_usecs(total));
	psiscope_put_char(text, '\n');
}

void psiscope_format_pressure(struct psiscope_text *text,
			      const struct psiscope_snapshot *snap,
			      bool system)
{
	int s;

	for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (!(snap->states & BIT(s)))
			continue;
		psiscope_put(text, psiscope_state_names[s]);
		psiscope_format_stall(text, snap, s, system);
	}
}
