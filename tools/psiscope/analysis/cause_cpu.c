// SPDX-License-Identifier: GPL-2.0
/* A runnable task is behind another, or throttled, or on a CPU that has yet to wake. */
#include "causes.h"

/* No CPU is idle if all are this busy, in hundredths of a percent. */
#define ALL_BUSY	9000
/* A new quota is so many percent of what was asked for, and a multiple of so many of a CPU. */
#define QUOTA_MARGIN	125
#define QUOTA_STEP	10

bool is_throttled(const struct series *series)
{
	while (series && !usage_was_throttled(limits_of(series)))
		series = series->parent;
	return series;
}

/* The CPUs on which a thread within @setter waited for a twentieth of its stall. */
static u32 cpus_waited_for(const struct analysis *a, const struct series *setter)
{
	bool used[PSISCOPE_MAX_CPUS] = {};
	u32 cpus = 0;

	for_each_within(series, a->summary, setter) {
		for_each_of(thread, series->threads.list, series->threads.nr) {
			bool *cpu = &used[thread->cpu % PSISCOPE_MAX_CPUS];

			if (*cpu || thread->waited < setter->stall[PSISCOPE_CPU_SOME] / 20)
				continue;
			*cpu = true;
			cpus++;
		}
	}
	return cpus;
}

/* cpu.stat sums over CPUs where PSI takes a mean: over how many, in hundredths? */
static u32 spread_of(struct analysis *a, const struct series *setter)
{
	u32 *spread = &a->of[setter->place].spread;

	if (*spread)
		return *spread;
	if (setter->hot.sum)
		*spread = (u32)prorate(100, setter->hot.sum, setter->stall[PSISCOPE_CPU_SOME]);
	else
		*spread = 100 * cpus_waited_for(a, setter);
	*spread = MAX(*spread, 100);
	return *spread;
}

/* Of the limits of @series and above it, the one that throttled for longest; and all their time. */
static const struct series *tightest(const struct series *series, u64 *sum)
{
	const struct series *found = NULL;
	u64 most = 0;

	for (*sum = 0; series; series = series->parent) {
		u64 ns = limits_of(series)->counter[CPU_THROTTLED_US] * NSEC_PER_USEC;

		if (usage_was_throttled(limits_of(series)) && (!found || ns > most)) {
			found = series;
			most = ns;
		}
		*sum += ns;
	}
	return found;
}

bool may_be_waking(const struct analysis *a, const struct series *series)
{
	const u64 *stall = series->stall;
	u64 waited = 0, long_waits = 0;

	if (machine_busy(a) >= ALL_BUSY)
		return false;
	for_each_of(thread, series->threads.list, series->threads.nr) {
		if (thread->who.tid == a->summary->self)
			continue;
		waited += thread->waited;
		if (thread->waited >= thread->turns * WAKING_NS)
			long_waits += thread->waited;
	}
	if (waited)
		return long_waits < waited / 2;
	/* Whenever cpu_some grows and cpu_full does not, another of its own tasks has that CPU. */
	return series->cgroup->system || !(series->states & BIT(PSISCOPE_CPU_FULL)) ||
	       stall[PSISCOPE_CPU_FULL] > stall[PSISCOPE_CPU_SOME] / 2;
}

/* For how long any cpu.max throttled it, in view or not. Only those with the controller count. */
static u64 held_by_any(const struct series *series)
{
	for (; series; series = series->parent) {
		if (limits_of(series)->counter[CPU_HELD_US])
			return series->usage.counter[CPU_HELD_US] * NSEC_PER_USEC;
	}
	return 0;
}

/*
 * The limit is above what is in view. Returns the slack, for a
 * period that is of the usual length.
 */
static u64 share_out_unseen_throttling(struct analysis *a, struct share *rest)
{
	u64 held = held_by_any(rest->series), period = 100 * NSEC_PER_MSEC;

	if (!held)
		return 0;
	if (has_stalls(a, rest->series))
		held += held / 2 + period;
	else
		held = prorate(held, 100, spread_of(a, rest->series));
	share_out(a, rest, (struct cause){ .kind = CAUSE_CPU_LIMIT }, held);
	return period;
}

/* Returns the slack: cpu.stat has a throttle only once it is over. */
static u64 share_out_throttling(struct analysis *a, struct share *rest)
{
	struct cause cause = { .kind = CAUSE_CPU_LIMIT, .file = LIMIT_CPU_MAX };
	const struct usage *limit;
	u64 held;

	cause.setter = tightest(rest->series, &held);
	if (!cause.setter || held < held_by_any(rest->series) / 2)
		return share_out_unseen_throttling(a, rest);
	limit = &cause.setter->usage;
	if (!has_stalls(a, rest->series))
		held = prorate(held, 100, spread_of(a, cause.setter));
	else if (rest->line->who.tid)
		held += (limit->counter[CPU_THROTTLES] + 1) * limit->cpu_period;
	else
		held = rest->ns;
	share_out(a, rest, cause, held);
	return limit->cpu_period;
}

static void divide_by_holders(struct analysis *a, struct share *rest)
{
	const struct cause contention = { .kind = CAUSE_CPU_CONTENTION };
	const struct cause runtime = { .kind = CAUSE_CPU_REALTIME_LIMIT };
	const struct stall *line = rest->line;
	bool is_realtime = is_out_of_runtime(thread_of(a, &line->who));
	struct cause affinity;
	u32 bound = affinity_of(a, rest, &affinity);

	for_each_of(part, line + 1, stalls_behind(&rest->series->stalls, line)) {
		u64 beside_idle = prorate(part->ns, bound, WHOLE);

		rest->line = part;
		if (is_realtime && part->holder.tid &&
		    !(thread_of(a, &part->holder)->flags & THREAD_REALTIME)) {
			share_out(a, rest, runtime, part->ns);
			continue;
		}
		share_out(a, rest, affinity, beside_idle);
		share_out(a, rest, contention, part->ns - beside_idle);
	}
	rest->line = line;
	if (is_realtime)
		share_out(a, rest, runtime, rest->ns);
	share_out_throttling(a, rest);
}

void divide_cpu_stall(struct analysis *a, struct share *rest)
{
	struct cause affinity;
	u32 bound;
	u64 slack;

	if (has_stalls(a, rest->series)) {
		divide_by_holders(a, rest);
		return;
	}

	share_out(a, rest, (struct cause){ .kind = CAUSE_CPU_REALTIME_LIMIT },
		  prorate(rest->ns, part_out_of_runtime(a, rest->series), WHOLE));
	slack = share_out_throttling(a, rest);
	if (rest->ns <= slack || !analysis_has(a, HAS_ALL_LIMITS) || may_be_waking(a, rest->series))
		return;
	bound = affinity_of(a, rest, &affinity);
	if (bound) {
		u64 beside_others = rest->ns - prorate(rest->ns, bound, WHOLE);

		rest->ns -= beside_others;
		share_out_by_elimination(a, rest, affinity);
		rest->ns += beside_others;
	}
	share_out_by_elimination(a, rest, (struct cause){ .kind = CAUSE_CPU_CONTENTION });
}

/* In percent of a CPU; 0 if it has no limit. */
static u64 quota_of(const struct series *series)
{
	const struct usage *usage = limits_of(series);

	return prorate(100, strtoull(usage->cpu_max, NULL, 10) * NSEC_PER_USEC, usage->cpu_period);
}

/* It wanted its quota and the time for which it was throttled, in each period in which it was. */
static void raise_quota(const struct analysis *a, struct draft *draft)
{
	const struct series *setter = draft->cause.setter;
	const u64 *counter = setter->usage.counter;
	struct proposal proposal = propose_to_raise(a, draft);
	u64 old = quota_of(setter), new;

	new = old + prorate(100, counter[CPU_THROTTLED_US] * NSEC_PER_USEC,
			    MAX(counter[CPU_THROTTLES], 1) * setter->usage.cpu_period);
	new = roundup(MAX(prorate(new, QUOTA_MARGIN, 100), 2 * old), QUOTA_STEP);
	new = MIN(new, 100ULL * a->summary->cpus);
	for (; old && old < new && setter; setter = setter->parent) {
		u64 period = limits_of(setter)->cpu_period / NSEC_PER_USEC;

		if (quota_of(setter) && quota_of(setter) < new)
			propose_change(&proposal, setter,
				       (struct change){ .knob = KNOB_CPU_MAX,
							.value = prorate(period, new, 100),
							.period = period });
	}
}

void describe_cpu_limit(struct analysis *a, struct draft *draft)
{
	const struct series *setter = draft->cause.setter;
	struct reason *reason = draft->reason;

	if (setter) {
		const u64 *counter = setter->usage.counter;

		draft_limit(draft, HELD_UNDER_LIMIT, setter->usage.cpu_max,
			    TEXT(setter->usage.cpu_max));
		ADD_FACT(&reason->evidence, FACT_THROTTLED, CGROUP(setter->cgroup),
			 COUNT(counter[CPU_THROTTLES]), COUNT(counter[CPU_PERIODS]),
			 TIME(counter[CPU_THROTTLED_US] * NSEC_PER_USEC));
		raise_quota(a, draft);
	} else {
		reason->trouble = TROUBLE_SETTING;
		ADD_FACT(&reason->evidence, FACT_THROTTLED_ABOVE,
			 TIME(held_by_any(victim_of(a, draft))));
		PROPOSE(a, draft, ADVICE_RAISE_HIDDEN_LIMIT, TEXT("CPU"));
	}
	PROPOSE_PLAINLY(a, draft, ADVICE_ASK_LESS);
}

void describe_cpu_contention(struct analysis *a, struct draft *draft)
{
	struct reason *reason = draft->reason;

	if (describe_holders(a, draft))
		draft->decisive = reason->evidence.nr;
	else if (is_throttled(draft->series))
		ADD_PLAIN_FACT(&reason->evidence, FACT_NOT_THROTTLED_MORE);
	else
		ADD_PLAIN_FACT(&reason->evidence, FACT_NOT_THROTTLED);

	if (reason->advice.nr)
		PROPOSE_PLAINLY(a, draft, ADVICE_SEPARATE);
	else
		PROPOSE_PLAINLY(a, draft, ADVICE_MORE_CPUS);
}
