// SPDX-License-Identifier: GPL-2.0
#include "clock.h"
#include "core/delta.h"

/* Only CONFIG_HAVE_UNSTABLE_SCHED_CLOCK makes the two clocks differ. */
static int relate(struct kernel *k, struct clocks *clocks)
{
	u64 key = kernel_symbol(k, SYM_CLOCK_STABLE), stable;

	clocks->stable = true;
	if (k->knows_clock_offset)
		clocks->offset = k->clock_offset;
	if (!k->schema.tick_raw.count || k->knows_clock_offset)
		return 0;
	if (kernel_get(k, key, &k->schema.key_enabled, &stable))
		return -1;
	clocks->stable = stable;
	if (!stable)
		return kernel_highest(k, SYM_CLOCK_DATA, &k->schema.tick_raw, &clocks->sched);
	if (kernel_integer(k, kernel_symbol(k, SYM_CLOCK_OFFSET), sizeof(u64), &clocks->offset))
		return -1;
	k->clock_offset = clocks->offset;
	k->knows_clock_offset = true;
	return 0;
}

/* An idle CPU's own clock stands still, though its tasks may wait for I/O. */
int clocks_read(struct kernel *k, struct clocks *clocks)
{
	*clocks = (struct clocks){};
	return kernel_highest(k, SYM_RUNQUEUES, &k->schema.rq.clock, &clocks->cpu) ?:
	       relate(k, clocks);
}

/*
 * An aggregator may have sampled an active state after the last tick. Its delta
 * then looks negative, and shows by how much the clock is still behind.
 */
static void catch_up(const struct psiscope_snapshot *snap, struct psiscope_cpu *cpu)
{
	for (int a = 0; a < PSISCOPE_NR_AGGREGATORS; a++) {
		u64 since;

		if (!psiscope_sampled_since(snap, a, &since))
			continue;
		for (int s = 0; s < PSISCOPE_NR_STATES; s++) {
			u32 delta;

			if (!(cpu->active & BIT(s)))
				continue;
			delta = psiscope_pending(cpu, a, s);
			if (psiscope_judge(delta, snap->period_ns, since, snap->now) ==
			    PSISCOPE_UNDERFLOW)
				cpu->now += -delta;
		}
	}
}

static void raise_sched(const struct clocks *clocks, struct psiscope_snapshot *snap, u64 cpu_now)
{
	if (clocks->stable && (s64)(cpu_now - clocks->offset) > 0)
		snap->now = MAX(snap->now, cpu_now - clocks->offset);
}

void clocks_apply(const struct clocks *clocks, struct psiscope_snapshot *snap)
{
	struct psiscope_cpu *cpu;
	u64 floor = clocks->cpu;

	if (clocks->stable)
		floor = MAX(floor, snap->last_update + clocks->offset);
	snap->now = MAX(clocks->sched, snap->last_update);
	psiscope_for_each_cpu(cpu, snap) {
		cpu->now = MAX(floor, cpu->state_start);
		raise_sched(clocks, snap, cpu->now);
	}
	psiscope_for_each_cpu(cpu, snap)
		catch_up(snap, cpu);
}
