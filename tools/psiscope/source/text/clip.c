// SPDX-License-Identifier: GPL-2.0
/*
 * A number that has lost its last digits is still a number. What gives it away
 * is that it no longer fits the other lines, and would with more digits. Text
 * that merely disagrees with itself, as after an edit, goes by its raw lines.
 */
#include <stdlib.h>

#include "clip.h"
#include "core/aggregate.h"
#include "core/decode.h"
#include "core/delta.h"
#include "util/units.h"
#include "util/util.h"

enum { GROUP, TOTAL, AVG10, PERCENT10 = AVG10 + 3, CLOCK = PERCENT10 + 3, PROJECTED, NR_GROUP };
static const char *const group_lines[] = {
	"group", "total.avgs", "avg.10", "avg.60", "avg.300", "percent.10", "percent.60",
	"percent.300", "avg.clock", "projected.avgs", NULL
};

enum { TIMES, PREV, PENDING, CLAMPED, PREV_POLL, STATE, NR_CPU };
static const char *const cpu_lines[] = {
	"times", "times_prev.avgs", "pending.avgs", "clamped.avgs", "times_prev.poll", "state", NULL
};

static void make_room(struct clip *clip, u32 cpus)
{
	while (clip->nr < NR_GROUP + (size_t)cpus * NR_CPU)
		APPEND(clip->ends, clip->nr);
}

void clip_note(struct clip *clip, const struct line *line, u64 number, u32 cpus)
{
	const char *dot = strchr(line->key, '.');
	bool of_cpu = cpus && dot && begins(line->key, "cpu");
	int index = of_cpu ? name_index(cpu_lines, dot + 1) : name_index(group_lines, line->key);
	struct line_end *end;

	if (line->length > clip->longest)
		clip->longest = line->length;
	if (index < 0 || !line->nr)
		return;
	make_room(clip, cpus);
	end = &clip->ends[of_cpu ? NR_GROUP + (size_t)(cpus - 1) * NR_CPU + index : index];
	*end = (struct line_end){ number, line->length, line->nr, "" };
	snprintf(end->value, sizeof(end->value), "%s", line->pair[line->nr - 1].value);
}

static bool blame(struct clip *clip, const struct line_end *end, bool cut)
{
	if (cut)
		clip->culprit = end->number;
	return cut;
}

/* A derived line that has too few pairs, or ends in a part of its last value. */
static bool derived_cut(struct clip *clip, const struct line_end *end, int pairs, const char *whole)
{
	return blame(clip, end, end->number &&
		     (end->pairs < pairs || (end->pairs == pairs && begins(whole, end->value) &&
					     strcmp(whole, end->value) != 0)));
}

static struct word decimal(s64 value)
{
	struct word word;

	snprintf(word.s, sizeof(word.s), "%lld", value);
	return word;
}

static bool average_cut(struct clip *clip, u64 avg, int window, int pairs)
{
	const struct line_end *percent_end = &clip->ends[PERCENT10 + window];
	struct word text = percent(psiscope_percent(avg));
	char *point;
	u64 shown = strtoull(percent_end->value, &point, 10) * 100;

	shown += *point == '.' ? strtoull(point + 1, NULL, 10) : 0;
	text.s[strcspn(text.s, "%")] = '\0';
	if (derived_cut(clip, percent_end, pairs, text.s))
		return true;
	if (!percent_end->number || percent_end->pairs != pairs || shown == psiscope_percent(avg))
		return false;
	for (u64 scale = 10; avg && avg <= PSISCOPE_AVG_MAX / scale; scale *= 10) {
		if (psiscope_percent(avg * scale) <= shown &&
		    shown <= psiscope_percent(avg * scale + scale - 1))
			return blame(clip, &clip->ends[AVG10 + window], true);
	}
	return false;
}

static bool group_cut(struct clip *clip, const struct psiscope_group *group,
		      const struct psiscope_snapshot *snap, int last, int pairs)
{
	const struct line_end *ends = clip->ends;

	/* Every cgroup but the root names its parent, after its path. */
	if (blame(clip, &ends[GROUP], group->id != PSISCOPE_ROOT_CGROUP && !group->parent &&
		  ends[GROUP].length == clip->longest) ||
	    blame(clip, &ends[TOTAL], !snap->unlocked && snap->total[PSISCOPE_AVGS][last] &&
		  snap->total[PSISCOPE_AVGS][last] < snap->avg_total[last]) ||
	    blame(clip, &ends[CLOCK], snap->next_update &&
		  snap->next_update <= snap->last_update / 5))
		return true;

	for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++) {
		if (average_cut(clip, snap->avg[w][last], w, pairs))
			return true;
	}
	return false;
}

/*
 * Whether times + live - times_prev = pending would hold if each of the three
 * were multiplied by its @scale, and had any digits in the places so made.
 */
static bool completes(const u64 value[3], const u64 scale[3], u32 live)
{
	u64 play = scale[TIMES] + scale[PREV] + scale[PENDING] - 3;
	u64 least = value[TIMES] * scale[TIMES] + live - ((value[PREV] + 1) * scale[PREV] - 1) -
		    ((value[PENDING] + 1) * scale[PENDING] - 1);

	return (u32)-least <= play;
}

/* Step @scale through all ways in which the three could have been longer. */
static bool next_scale(const u64 value[3], u64 scale[3])
{
	for (int i = 0; i < 3; i++) {
		scale[i] *= 10;
		if (value[i] && value[i] * scale[i] <= U32_MAX)
			return true;
		scale[i] = 1;
	}
	return false;
}

/* nonidle is the last of each row. */
static bool times_cut(struct clip *clip, const struct line_end *ends,
		      const struct psiscope_cpu *cpu)
{
	u64 value[3] = {
		cpu->times[PSISCOPE_NONIDLE], cpu->times_prev[PSISCOPE_AVGS][PSISCOPE_NONIDLE]
	};
	u32 live = psiscope_sample(cpu, PSISCOPE_NONIDLE) - cpu->times[PSISCOPE_NONIDLE];
	u64 scale[3] = { 1, 1, 1 };

	if (ends[PENDING].pairs != ends[TIMES].pairs ||
	    !parse_u64(ends[PENDING].value, &value[PENDING]) ||
	    value[PENDING] > U32_MAX || completes(value, scale, live))
		return false;

	while (next_scale(value, scale)) {
		int first = 0, longer = 0, longest = 0;

		for (int i = 2; i >= 0; i--) {
			if (scale[i] == 1)
				continue;
			first = i;
			longer++;
			longest += ends[i].length == clip->longest;
		}
		if ((longer == 1 || longest == longer) && completes(value, scale, live))
			return blame(clip, &ends[first], true);
	}
	return false;
}

/* No line repeats this row. But its delta is no more than the time passed, or just below 0. */
static bool poll_cut(struct clip *clip, const struct line_end *end,
		     const struct psiscope_snapshot *snap, const struct psiscope_cpu *cpu)
{
	u32 prev = cpu->times_prev[PSISCOPE_POLL][PSISCOPE_NONIDLE];
	u32 delta = psiscope_pending(cpu, PSISCOPE_POLL, PSISCOPE_NONIDLE);
	u64 since;

	return blame(clip, end, end->length == clip->longest && prev && prev <= U32_MAX / 10 &&
		     !snap->unlocked && psiscope_sampled_since(snap, PSISCOPE_POLL, &since) &&
		     delta > snap->now - since + PSISCOPE_SLACK_NS && -delta > PSISCOPE_SLACK_NS);
}

static bool cpu_cut(struct clip *clip, const struct line_end *ends,
		    const struct psiscope_snapshot *snap, const struct psiscope_cpu *cpu, int pairs)
{
	/* now, state_start, mask, active, online, coherent and live */
	const int state_pairs = 7;
	u32 pending = psiscope_pending(cpu, PSISCOPE_AVGS, PSISCOPE_NONIDLE);

	return times_cut(clip, ends, cpu) ||
	       derived_cut(clip, &ends[PENDING], pairs, decimal(pending).s) ||
	       derived_cut(clip, &ends[CLAMPED], pairs,
			   decimal(psiscope_clamp(pending, snap->period_ns)).s) ||
	       poll_cut(clip, &ends[PREV_POLL], snap, cpu) ||
	       (ends[STATE].pairs == state_pairs &&
		derived_cut(clip, &ends[STATE], state_pairs, decimal(psiscope_live(cpu)).s));
}

int clip_check(struct clip *clip, const struct psiscope_group *group,
	       const struct psiscope_snapshot *snap)
{
	int last = snap->states & BIT(PSISCOPE_IRQ_FULL) ? PSISCOPE_IRQ_FULL : PSISCOPE_CPU_FULL;
	u64 growth[PSISCOPE_NR_STALLS];
	bool cut;

	make_room(clip, snap->nr_cpus);
	cut = group_cut(clip, group, snap, last, last + 1);
	for (size_t i = 0; !cut && i < snap->nr_cpus; i++)
		cut = cpu_cut(clip, clip->ends + NR_GROUP + i * NR_CPU, snap, &snap->cpu[i],
			      last + 2);
	psiscope_project(snap, PSISCOPE_AVGS, growth);
	cut = cut || derived_cut(clip, &clip->ends[PROJECTED], last + 1, decimal(growth[last]).s);

	clip->nr = 0;
	clip->longest = 0;
	if (!cut)
		return 0;
	return fail("this line is cut short, as the others show; save the text again, unclipped");
}
