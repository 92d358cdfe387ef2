// SPDX-License-Identifier: GPL-2.0
#include "aggregate.h"
#include "decode.h"
#include "delta.h"

/* The share of an average that survives one period, in fixed point. */
static const u32 retention[PSISCOPE_NR_WINDOWS] = { 1677, 1981, 2034 };

u32 psiscope_weight(u32 nonidle, u32 hz)
{
	/*
	 * Where a jiffy is no whole number of ns, the kernel approximates
	 * it. For every HZ that Kconfig offers, the result is still this.
	 */
	return div_u64((u64)nonidle * hz, NSEC_PER_SEC);
}

u32 psiscope_taken(const struct psiscope_snapshot *snap,
		   const struct psiscope_cpu *cpu,
		   enum psiscope_aggregator aggregator,
		   enum psiscope_state state)
{
	u32 delta = psiscope_pending(cpu, aggregator, state);

	if (snap->kernel_clamp == PSISCOPE_YES)
		return psiscope_clamp(delta, snap->period_ns);
	return delta;
}

/* The mean of the deltas, with weights in units of 1/@hz seconds. */
static u64 weighted_mean(const struct psiscope_snapshot *snap,
			 enum psiscope_aggregator aggregator, u32 hz,
			 u64 mean[PSISCOPE_NR_STALLS])
{
	const struct psiscope_cpu *cpu;
	u64 weights = 0;
	int s;

	memset(mean, 0, PSISCOPE_NR_STALLS * sizeof(*mean));
	psiscope_for_each_cpu(cpu, snap) {
		u32 busy = psiscope_taken(snap, cpu, aggregator,
					  PSISCOPE_NONIDLE);
		u64 weight = psiscope_weight(busy, hz);

		weights += weight;
		for (s = 0; weight && s < PSISCOPE_NR_STALLS; s++)
			mean[s] += weight *
				   psiscope_taken(snap, cpu, aggregator, s);
	}
	for (s = 0; weights && s < PSISCOPE_NR_STALLS; s++)
		mean[s] = div64_u64(mean[s], weights);
	return weights;
}

u64 psiscope_project(const struct psiscope_snapshot *snap,
		     enum psiscope_aggregator aggregator,
		     u64 growth[PSISCOPE_NR_STALLS])
{
	return weighted_mean(snap, aggregator, snap->hz, growth);
}

u64 psiscope_discarded(const struct psiscope_snapshot *snap,
		       enum psiscope_aggregator aggregator)
{
	u64 growth[PSISCOPE_NR_STALLS];
	u64 most = 0;
	int s;

	if (psiscope_project(snap, aggregator, growth))
		return 0;

	weighted_mean(snap, aggregator, NSEC_PER_SEC, growth);
	for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (growth[s] > most)
			most = growth[s];
	}
	return most;
}

void psiscope_collect(struct psiscope_snapshot *snap,
		      enum psiscope_aggregator aggregator)
{
	u64 growth[PSISCOPE_NR_STALLS];
	struct psiscope_cpu *cpu;
	int s;

	psiscope_project(snap, aggregator, growth);
	for (s = 0; s < PSISCOPE_NR_STALLS; s++)
		snap->total[aggregator][s] += growth[s];

	/* Clamped or not: this is what rewinds a reader that ran ahead. */
	psiscope_for_each_cpu(cpu, snap) {
		for (s = 0; s < PSISCOPE_NR_STATES; s++)
			cpu->times_prev[aggregator][s] = psiscope_sample(cpu, s);
	}
}

static u32 multiply_rounded(u32 a, u32 b)
{
	return (a * b + PSISCOPE_FIXED_ONE / 2) >> PSISCOPE_FIXED_SHIFT;
}

/* By squaring from the lowest bit up: the order decides how it rounds. */
static u32 power(u32 base, u32 exponent)
{
	u32 product = PSISCOPE_FIXED_ONE;

	for (; exponent; exponent >>= 1) {
		if (exponent & 1)
			product = multiply_rounded(product, base);
		base = multiply_rounded(base, base);
	}
	return product;
}

/* Rounds towards @target, so that a steady load is reached at last. */
static u64 blend(u64 avg, u32 keep, u64 target)
{
	u64 sum = avg * keep + target * (PSISCOPE_FIXED_ONE - keep);

	if (target >= avg)
		sum += PSISCOPE_FIXED_ONE - 1;
	return sum >> PSISCOPE_FIXED_SHIFT;
}

u32 psiscope_backlog(const struct psiscope_snapshot *snap, enum psiscope_state state)
{
	return snap->total[PSISCOPE_AVGS][state] - snap->avg_total[state];
}

/* Feed one state's averages @missed idle periods, then one of @elapsed ns. */
static void average_state(struct psiscope_snapshot *snap, int s, u32 missed,
			  u64 elapsed)
{
	u32 stall = psiscope_backlog(snap, s);
	u32 divisor = elapsed;
	u64 percent = 0;
	int w;

	/* The excess stays between the two totals, for later periods. */
	if (stall > elapsed)
		stall = elapsed;
	snap->avg_total[s] += stall;

	/* Only a corrupt clock gives 0, on which the kernel would trap. */
	if (divisor)
		percent = div_u64(stall * 100ULL, divisor);

	for (w = 0; w < PSISCOPE_NR_WINDOWS; w++) {
		u64 avg = snap->avg[w][s];

		if (missed)
			avg = blend(avg, power(retention[w], missed), 0);
		snap->avg[w][s] = blend(avg, retention[w],
					percent * PSISCOPE_FIXED_ONE);
	}
}

bool psiscope_average(struct psiscope_snapshot *snap)
{
	u64 missed, skipped, elapsed;
	int s;

	if (snap->now < snap->next_update)
		return false;

	missed = div64_u64(snap->now - snap->next_update, snap->period_ns);
	skipped = missed * snap->period_ns;
	elapsed = snap->now - snap->last_update - skipped;
	for (s = 0; s < PSISCOPE_NR_STALLS; s++)
		average_state(snap, s, missed, elapsed);

	snap->last_update = snap->now;
	snap->next_update += skipped + snap->period_ns;
	return true;
}

void psiscope_aggregate(struct psiscope_snapshot *snap)
{
	psiscope_collect(snap, PSISCOPE_AVGS);
	psiscope_average(snap);
}

/*
 * The averages date the stall in them. A sample enters avg10 with 371/67, or
 * 5.54, times the weight that it has in avg60, and each period leaves 1677/1981
 * of that ratio. The bounds start from 6 and from 5, and allow avg60 an error of
 * 2048/67, for the kernel's rounding. That is enough for this many periods.
 */
#define DATABLE_PERIODS	16
#define AVG60_ERROR	32

/* How often the averages have fallen due from @time to their last update. */
static u64 periods_since(const struct psiscope_snapshot *snap, u64 time)
{
	if (snap->next_update <= time)
		return 0;
	return div64_u64(snap->next_update - time - 1, snap->period_ns);
}

static u64 decay(u64 value, u64 periods, u32 divisor)
{
	for (; periods; periods--)
		value = div_u64(value * retention[PSISCOPE_AVG10], divisor);
	return value;
}

bool psiscope_averaged_after(const struct psiscope_snapshot *snap,
			     enum psiscope_state state, u64 time)
{
	u64 avg10 = snap->avg[PSISCOPE_AVG10][state], avg60 = snap->avg[PSISCOPE_AVG60][state];
	u64 periods = periods_since(snap, time) ?: 1;

	if (snap->last_update <= time || avg10 > PSISCOPE_AVG_MAX || avg10 < AVG60_ERROR)
		return false;
	if (periods > DATABLE_PERIODS)
		periods = DATABLE_PERIODS;
	/* More than can be left of 100%, or of all that avg60 remembers? */
	return avg10 > decay(PSISCOPE_AVG_MAX * 33 / 32, periods, PSISCOPE_FIXED_ONE) ||
	       avg10 > decay((avg60 + AVG60_ERROR) * 6, periods, retention[PSISCOPE_AVG60]);
}

bool psiscope_averaged_before(const struct psiscope_snapshot *snap,
			      enum psiscope_state state, u64 time)
{
	u64 avg10 = snap->avg[PSISCOPE_AVG10][state], avg60 = snap->avg[PSISCOPE_AVG60][state];
	u64 periods = periods_since(snap, time);

	if (periods > DATABLE_PERIODS || avg60 > PSISCOPE_AVG_MAX || avg60 < AVG60_ERROR)
		return false;
	return avg10 + AVG60_ERROR <
	       decay((avg60 - AVG60_ERROR) * 5, periods, retention[PSISCOPE_AVG60]);
}
