/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an aggregator takes from one CPU, and the clamp on it. What runs for
 * each state of each CPU is inline.
 */
#ifndef PSISCOPE_CORE_DELTA_H
#define PSISCOPE_CORE_DELTA_H

#include "snapshot.h"

/* How far cpu_clock() and sched_clock() may differ on an interval. */
#define PSISCOPE_SLACK_NS	(100 * NSEC_PER_MSEC)

/**
 * enum psiscope_verdict - what the size of a delta proves
 * @PSISCOPE_HONEST: nothing: the clamp lets it pass
 * @PSISCOPE_LATE: the clamp drops it, but that much time may have passed
 * @PSISCOPE_UNDERFLOW: it exceeds the time that passed, so it is negative
 */
enum psiscope_verdict {
	PSISCOPE_HONEST,
	PSISCOPE_LATE,
	PSISCOPE_UNDERFLOW,
};

/**
 * psiscope_live() - for how long a CPU's active states have not been accounted
 * @cpu: the CPU
 *
 * Return: ns, negative under clock skew, and 0 if no state is active.
 */
static inline s64 psiscope_live(const struct psiscope_cpu *cpu)
{
	if (!(cpu->active & ~BIT(PSISCOPE_ONCPU)))
		return 0;
	return (s64)(cpu->now - cpu->state_start);
}

/**
 * psiscope_sample() - a state's time as an aggregator would read it now
 * @cpu: the CPU
 * @state: the state
 *
 * Return: the concluded time plus, if @state is active, the live time.
 */
static inline u32 psiscope_sample(const struct psiscope_cpu *cpu, enum psiscope_state state)
{
	if (cpu->active & BIT(state))
		return cpu->times[state] + (u32)psiscope_live(cpu);
	return cpu->times[state];
}

/**
 * psiscope_pending() - the delta that the next aggregation would see
 * @cpu: the CPU
 * @aggregator: whose delta
 * @state: the state
 *
 * Return: ns, modulo 2^32.
 */
static inline u32 psiscope_pending(const struct psiscope_cpu *cpu,
				   enum psiscope_aggregator aggregator,
				   enum psiscope_state state)
{
	return psiscope_sample(cpu, state) - cpu->times_prev[aggregator][state];
}

/**
 * psiscope_clamp_ns() - the largest delta that the clamp lets pass
 * @period_ns: psi_period
 *
 * Return: one and a half periods.
 */
static inline u64 psiscope_clamp_ns(u64 period_ns)
{
	return period_ns + period_ns / 2;
}

/**
 * psiscope_clamp() - apply the clamp
 * @delta: a delta
 * @period_ns: psi_period
 *
 * Return: 0 if @delta is above psiscope_clamp_ns(), and @delta otherwise.
 */
static inline u32 psiscope_clamp(u32 delta, u64 period_ns)
{
	return delta > psiscope_clamp_ns(period_ns) ? 0 : delta;
}

/**
 * psiscope_judge() - tell an underflow from a late aggregator
 * @delta: a delta, of any state but irq_full, which arrives in batches
 * @period_ns: psi_period
 * @since: a time no later than the aggregator's previous sample, ns
 * @now: a time no earlier than this sample, ns
 *
 * Return: the verdict.
 */
enum psiscope_verdict psiscope_judge(u32 delta, u64 period_ns, u64 since,
				     u64 now);

/**
 * psiscope_sampled_since() - bound the time of an aggregator's last sample
 * @snap: the group; its CPUs are not looked at
 * @aggregator: the aggregator
 * @since: set to a time no later than that sample
 *
 * Return: false if the aggregator is not polling. Its times_prev is stale
 * then, and its deltas mean nothing.
 */
bool psiscope_sampled_since(const struct psiscope_snapshot *snap,
			    enum psiscope_aggregator aggregator, u64 *since);

#endif
