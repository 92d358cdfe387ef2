// SPDX-License-Identifier: GPL-2.0
#include "capture.h"
#include "clock.h"

/* With room after it for a second reading of what the mutexes guard. */
struct psiscope_snapshot *capture_alloc(const struct kernel *k)
{
	return xzalloc(2 * psiscope_snapshot_size(k->nr_cpus));
}

static struct psiscope_snapshot *second_reading(const struct kernel *k,
						struct psiscope_snapshot *snap)
{
	return (void *)(snap->cpu + k->nr_cpus);
}

int capture_sequence(struct kernel *k, u64 pcpu, const struct kernel_cpu *cpu, u64 *sequence)
{
	const struct schema *s = &k->schema;

	if (s->groupc.seq.count)
		return kernel_get(k, pcpu + cpu->offset, &s->groupc.seq, sequence);
	return kernel_get(k, kernel_symbol(k, SYM_PSI_SEQ) + cpu->offset, &s->sequence, sequence);
}

static void decode_times(const struct schema *s, const struct member *member,
			 const u8 *groupc, int row, u32 *times)
{
	for (int state = 0; state < PSISCOPE_NR_STATES; state++) {
		int index = s->states.index[state];

		if (index != PSISCOPE_ABSENT)
			times[state] = member_value(member, groupc, row * s->nr_states + index);
	}
}

static void decode_group(const struct schema *s, const u8 *group, struct psiscope_snapshot *snap)
{
	snap->enabled = member_value(&s->group.enabled, group, 0);
	snap->last_update = member_value(&s->group.avg_last_update, group, 0);
	snap->next_update = member_value(&s->group.avg_next_update, group, 0);
	snap->poll_next_update = member_value(&s->group.rtpoll_next_update, group, 0);
	snap->poll_until = member_value(&s->group.rtpoll_until, group, 0);

	for (int state = 0; state < PSISCOPE_NR_STALLS; state++) {
		int index = s->states.index[state];

		if (index == PSISCOPE_ABSENT)
			continue;
		snap->avg_total[state] = member_value(&s->group.avg_total, group, index);
		for (int a = 0; a < PSISCOPE_NR_AGGREGATORS; a++) {
			int row = s->aggregators[a] * (s->nr_states - 1);

			snap->total[a][state] = member_value(&s->group.total, group, row + index);
		}
		for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			snap->avg[w][state] = member_value(&s->group.avg, group,
							   index * PSISCOPE_NR_WINDOWS + w);
	}
}

static void decode_samples(const struct schema *s, const u8 *groupc, struct psiscope_cpu *cpu)
{
	for (int a = 0; a < PSISCOPE_NR_AGGREGATORS; a++)
		decode_times(s, &s->groupc.times_prev, groupc, s->aggregators[a],
			     cpu->times_prev[a]);
}

static int read_group(struct kernel *k, u64 group, struct psiscope_snapshot *snap)
{
	u8 copy[OBJECT_MAX];

	if (kernel_read(k, group, copy, k->schema.group.whole.size))
		return -1;
	decode_group(&k->schema, copy, snap);
	return 0;
}

/* All that the two mutexes guard. */
static int read_aggregators(struct kernel *k, u64 group, u64 pcpu, struct psiscope_snapshot *snap)
{
	const struct schema *s = &k->schema;
	u8 copy[OBJECT_MAX];

	if (read_group(k, group, snap))
		return -1;
	for (u32 i = 0; i < k->nr_cpus; i++) {
		if (kernel_read(k, pcpu + k->cpus[i].offset, copy, s->groupc.whole.size))
			return -1;
		decode_samples(s, copy, &snap->cpu[i]);
	}
	return 0;
}

/* All that the sequence counter guards. The same copy gives @again its times_prev. */
static int read_scheduler(struct kernel *k, u64 pcpu, const struct kernel_cpu *from,
			  struct psiscope_cpu *cpu, struct psiscope_cpu *again)
{
	const struct schema *s = &k->schema;
	u64 before, after, online;
	u8 copy[OBJECT_MAX];
	int tries = 0;

	do {
		if (capture_sequence(k, pcpu, from, &before) ||
		    kernel_read(k, pcpu + from->offset, copy, s->groupc.whole.size) ||
		    capture_sequence(k, pcpu, from, &after))
			return -1;
		cpu->coherent = before == after && !(before & 1);
	} while (!cpu->coherent && kernel_retry(k, &tries));

	if (kernel_integer(k, kernel_symbol(k, SYM_ONLINE_MASK) + s->cpumask.offset + from->id / 8,
			   1, &online))
		return -1;
	cpu->id = from->id;
	cpu->online = online & BIT(from->id % 8);
	cpu->state_start = member_value(&s->groupc.state_start, copy, 0);
	cpu->mask = member_value(&s->groupc.state_mask, copy, 0);
	cpu->active = psiscope_layout_active(&s->states, cpu->mask);
	decode_times(s, &s->groupc.times, copy, 0, cpu->times);
	for (int count = 0; count < PSISCOPE_NR_COUNTS; count++)
		cpu->tasks[count] = member_value(&s->groupc.tasks, copy, s->counts[count]);
	decode_samples(s, copy, again);
	return 0;
}

#define DIFFER(a, b, field)	(memcmp(&(a)->field, &(b)->field, sizeof((a)->field)) != 0)

static bool moved(const struct psiscope_snapshot *a, const struct psiscope_snapshot *b,
		  enum psiscope_aggregator aggregator)
{
	for (u32 i = 0; i < a->nr_cpus; i++) {
		if (DIFFER(a, b, cpu[i].times_prev[aggregator]))
			return true;
	}
	if (DIFFER(a, b, total[aggregator]))
		return true;
	if (aggregator == PSISCOPE_POLL)
		return DIFFER(a, b, poll_next_update) || DIFFER(a, b, poll_until);
	return DIFFER(a, b, avg) || DIFFER(a, b, avg_total) ||
	       DIFFER(a, b, last_update) || DIFFER(a, b, next_update);
}

/*
 * If a mutex was free at some moment between two equal readings of what it
 * guards, they are what its holder would have seen. As times_prev is read
 * before times, no sample is ever newer than the time that it was taken from.
 */
static int attempt(struct kernel *k, u64 group, u64 pcpu, struct psiscope_snapshot *snap)
{
	struct psiscope_snapshot *again = second_reading(k, snap);
	u64 owner[PSISCOPE_NR_AGGREGATORS];
	struct clocks clocks;

	if (read_aggregators(k, group, pcpu, snap) ||
	    kernel_get_all(k, group, k->schema.group.owner, ARRAY_SIZE(owner), owner) ||
	    clocks_read(k, &clocks))
		return -1;
	for (u32 i = 0; i < k->nr_cpus; i++) {
		if (read_scheduler(k, pcpu, &k->cpus[i], &snap->cpu[i], &again->cpu[i]))
			return -1;
	}
	if (read_group(k, group, again))
		return -1;

	snap->unlocked = 0;
	for (int a = 0; a < PSISCOPE_NR_AGGREGATORS; a++) {
		if (owner[a] || moved(snap, again, a))
			snap->unlocked |= BIT(a);
	}
	clocks_apply(&clocks, snap);
	return 0;
}

int capture_group(struct kernel *k, u64 group, struct psiscope_snapshot *snap)
{
	int tries = 0;
	u64 pcpu;

	snap->hz = k->hz;
	snap->period_ns = k->period_ns;
	snap->states = psiscope_layout_states(&k->schema.states);
	snap->kernel_clamp = PSISCOPE_UNKNOWN;
	snap->clock = PSISCOPE_CLOCK_STORED;
	snap->nr_cpus = k->nr_cpus;

	if (kernel_get(k, group, &k->schema.group.pcpu, &pcpu))
		return -1;
	if (!pcpu)
		return fail("its psi_group has no per-CPU part");
	do {
		if (attempt(k, group, pcpu, snap))
			return -1;
	} while (snap->unlocked && kernel_retry(k, &tries));
	return 0;
}
