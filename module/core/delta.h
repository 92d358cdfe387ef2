/* SPDX-License-Identifier: GPL-2.0 */
/* What an aggregator takes from one CPU, and the clamp on it. */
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
s64 psiscope_live(const struct psiscope_cpu *cpu);

/**
 * psiscope_sample() - a state's time as an aggregator would read it now
 * @cpu: the CPU
 * @state: the state
 *
 * Return: the concluded time plus, if @state is active, the live time.
 */
u32 psiscope_sample(const struct psiscope_cpu *cpu, enum psiscope_state state);

/**
 * psiscope_pending() - the delta that the next aggregation would see
 * @cpu: the CPU
 * @aggregator: whose delta
 * @state: the state
 *
 * Return: ns, modulo 2^32.
 */
u32 psiscope_pending(const struct psiscope_cpu *cpu,
		     enum psiscope_aggregator aggregator,
		     enum psiscope_state state);

/**
 * psiscope_clamp_ns() - the largest delta that the clamp lets pass
 * @period_ns: psi_period
 *
 * Return: one and a half periods.
 */
u64 psiscope_clamp_ns(u64 period_ns);

/**
 * psiscope_clamp() - apply the clamp
 * @delta: a delta
 * @period_ns: psi_period
 *
 * Return: 0 if @delta is above psiscope_clamp_ns(), and @delta otherwise.
 */
u32 psiscope_clamp(u32 delta, u64 period_ns);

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
