/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's aggregation and averaging, replayed on a snapshot. */
#ifndef PSISCOPE_CORE_AGGREGATE_H
#define PSISCOPE_CORE_AGGREGATE_H

#include "snapshot.h"

/* How much a CPU counts in the mean: its non-idle delta in whole jiffies. */
u32 psiscope_weight(u32 nonidle, u32 hz);

/**
 * psiscope_taken() - the delta that the snapshot's kernel would use
 * @snap: the group
 * @cpu: one of its CPUs
 * @aggregator: whose delta
 * @state: the state
 *
 * Return: the pending delta, clamped if that kernel is known to clamp.
 */
u32 psiscope_taken(const struct psiscope_snapshot *snap,
		   const struct psiscope_cpu *cpu,
		   enum psiscope_aggregator aggregator,
		   enum psiscope_state state);

/**
 * psiscope_project() - what an aggregation would add to the totals
 * @snap: the group
 * @aggregator: the aggregator
 * @growth: set to the weighted mean of the deltas, ns
 *
 * Return: the sum of the CPUs' weights.
 */
u64 psiscope_project(const struct psiscope_snapshot *snap,
		     enum psiscope_aggregator aggregator,
		     u64 growth[PSISCOPE_NR_STALLS]);

/**
 * psiscope_discarded() - the stall time that an aggregation would lose
 * @snap: the group
 * @aggregator: the aggregator
 *
 * An aggregation in which no CPU was busy for a whole jiffy adds nothing, and
 * consumes the deltas all the same.
 *
 * Return: 0 if any CPU has weight. Otherwise the largest growth, in ns, that
 * a total would have had with weights in ns.
 */
u64 psiscope_discarded(const struct psiscope_snapshot *snap,
		       enum psiscope_aggregator aggregator);

/* Run an aggregation, which changes the total and times_prev. */
void psiscope_collect(struct psiscope_snapshot *snap,
		      enum psiscope_aggregator aggregator);

/**
 * psiscope_average() - update the averages, if they are due at @snap->now
 * @snap: the group, whose avg, avg_total and update times change
 *
 * Return: whether they were due.
 */
bool psiscope_average(struct psiscope_snapshot *snap);

/* Do what a read of a pressure file does to a group. */
void psiscope_aggregate(struct psiscope_snapshot *snap);

/**
 * psiscope_backlog() - the stall time that the averages have yet to take
 * @snap: the group
 * @state: a stall
 *
 * The kernel cuts the difference of the two totals to 32 bits, so whole
 * multiples of 2^32 ns stay between them for ever.
 *
 * Return: ns.
 */
u32 psiscope_backlog(const struct psiscope_snapshot *snap, enum psiscope_state state);

/*
 * Whether a stall's averages prove that some update after @time fed them stall
 * time; and whether they prove that of one before @time. False proves nothing.
 */
bool psiscope_averaged_after(const struct psiscope_snapshot *snap,
			     enum psiscope_state state, u64 time);
bool psiscope_averaged_before(const struct psiscope_snapshot *snap,
			      enum psiscope_state state, u64 time);

#endif
