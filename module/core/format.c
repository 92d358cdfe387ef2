// SPDX-License-Identifier: GPL-2.0
#include "aggregate.h"
#include "decode.h"
#include "delta.h"
#include "format.h"
#include "line.h"
#include "names.h"

/* With every number at its widest, rounded up. */
#define GROUP_TEXT_MAX	4096
#define CPU_TEXT_MAX	1792
#define ACTIVE_TEXT_MAX	96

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

/* What the lines of one CPU share. */
struct cpu_lines {
	struct psiscope_text *text;
	struct psiscope_key name;
	char spare[PSISCOPE_LINE_ROOM];
};

static __always_inline char *begin_line(struct cpu_lines *lines, const char *key)
{
	char *to = psiscope_line_begin(lines->text, lines->spare);

	return psiscope_emit(psiscope_emit_key(to, &lines->name), key);
}

static __always_inline void times_line(struct cpu_lines *lines, const char *key, u32 states,
				       const u32 row[PSISCOPE_NR_STATES])
{
	char *to = begin_line(lines, key);

	to = psiscope_emit_row(to, psiscope_state_keys, states, row);
	psiscope_line_end(lines->text, lines->spare, to);
}

static void tasks_line(struct cpu_lines *lines, const u32 tasks[PSISCOPE_NR_COUNTS])
{
	char *to = begin_line(lines, ".tasks");

	to = psiscope_emit_pair(to, " iowait=", tasks[PSISCOPE_IOWAIT]);
	to = psiscope_emit_pair(to, " memstall=", tasks[PSISCOPE_MEMSTALL]);
	to = psiscope_emit_pair(to, " running=", tasks[PSISCOPE_RUNNING]);
	to = psiscope_emit_pair(to, " memstall_running=", tasks[PSISCOPE_MEMSTALL_RUNNING]);
	psiscope_line_end(lines->text, lines->spare, to);
}

static char *emit_active(char *to, u32 active)
{
	struct psiscope_text set = { .data = to, .size = ACTIVE_TEXT_MAX };

	psiscope_pair_bits(&set, "active", active, psiscope_state_names);
	return to + set.len;
}

static void state_line(struct cpu_lines *lines, const struct psiscope_cpu *cpu)
{
	char *to = begin_line(lines, ".state");
	s64 live = psiscope_live(cpu);

	to = psiscope_emit_pair(to, " now=", cpu->now);
	to = psiscope_emit_pair(to, " state_start=", cpu->state_start);
	to = psiscope_emit_pair(to, " mask=", cpu->mask);
	to = emit_active(to, cpu->active);
	to = psiscope_emit_pair(to, " online=", cpu->online);
	to = psiscope_emit_pair(to, " coherent=", cpu->coherent);
	if (live < 0)
		to = psiscope_emit_pair(to, " live=-", -(u64)live);
	else
		to = psiscope_emit_pair(to, " live=", live);
	if (cpu->stuck)
		to = psiscope_emit(to, " stuck=1");
	psiscope_line_end(lines->text, lines->spare, to);
}

void psiscope_format_percpu(struct psiscope_text *text,
			    const struct psiscope_snapshot *snap)
{
	u32 pending[PSISCOPE_NR_STATES], clamped[PSISCOPE_NR_STATES], states = snap->states;
	struct cpu_lines lines = { .text = text };
	const struct psiscope_cpu *cpu;
	int s;

	psiscope_for_each_cpu(cpu, snap) {
		lines.name.len = psiscope_emit_pair(lines.name.text, "cpu", cpu->id) -
				 lines.name.text;
#pragma GCC unroll 8
		for (s = 0; s < PSISCOPE_NR_STATES; s++) {
			pending[s] = psiscope_pending(cpu, PSISCOPE_AVGS, s);
			clamped[s] = psiscope_clamp(pending[s], snap->period_ns);
		}

		times_line(&lines, ".times", states, cpu->times);
		times_line(&lines, ".times_prev.avgs", states, cpu->times_prev[PSISCOPE_AVGS]);
		times_line(&lines, ".times_prev.poll", states, cpu->times_prev[PSISCOPE_POLL]);
		times_line(&lines, ".pending.avgs", states, pending);
		times_line(&lines, ".clamped.avgs", states, clamped);
		tasks_line(&lines, cpu->tasks);
		state_line(&lines, cpu);
	}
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
	if (snap->stuck)
		psiscope_pair_bits(text, "stuck", snap->stuck, psiscope_aggregator_names);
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
