// SPDX-License-Identifier: GPL-2.0
/*
 * A total grows by the mean of the CPUs' stall times, each weighted by its time
 * not idle. Three things are left to the kernel: a weight may be off by a jiffy,
 * less than a jiffy may go uncounted, and so may more than one and a half periods.
 */
#include <stdio.h>
#include <string.h>

#include "oracle.h"

struct term {
	double stall, light, heavy;
};

static u64 less(u64 a, u64 b)
{
	return a > b ? a - b : 0;
}

static bool must_count(const struct span *span)
{
	const struct range *busy = &span->time[NONIDLE];

	return busy->low >= jiffy + leeway && busy->high + leeway <= PERIOD + PERIOD / 2;
}

static struct term term_of(const struct ledger *ledger, int cpu, enum state state, bool most)
{
	const struct span *span = &ledger->cpu[cpu];
	const struct range *busy = &span->time[NONIDLE], *stall = &span->time[state];
	struct term term = { .heavy = busy->high + leeway ? busy->high + leeway + jiffy : 0 };

	if (must_count(span) && !ledger->blurred) {
		term.light = max(less(busy->low, leeway + jiffy), jiffy >> 1);
		term.stall = less(stall->low, leeway);
	}
	if (most)
		term.stall = stall->high + leeway;
	return term;
}

/* The extreme mean: give the most weight to those beyond the mean, until it stays put. */
static u64 extreme_mean(const struct ledger *ledger, enum state state, bool most)
{
	double sign = most ? 1 : -1, mean = most ? -1 : 1e30, better;
	struct term terms[MAX_CPUS];
	u64 sum = 0;

	for (int cpu = 0; cpu < machine.cpus; cpu++) {
		terms[cpu] = term_of(ledger, cpu, state, most);
		sum += terms[cpu].stall;
	}
	if (!sum || ledger->blurred)
		return sum;
	for (;; mean = better) {
		double weighted = 0, weights = 0;

		for (const struct term *term = terms; term < terms + machine.cpus; term++) {
			bool beyond = sign * (term->stall - mean) >= 0;
			double weight = beyond ? term->heavy : term->light;

			weighted += term->stall * weight;
			weights += weight;
		}
		better = weights ? weighted / weights : 0;
		if (sign * (better - mean) <= 0)
			return mean + 0.001;
	}
}

void ledger_aggregate(struct group *group)
{
	struct ledger *ledger = group->ledger;
	struct range growth[NR_STATES];

	for (int s = 0; s < NR_STATES; s++) {
		growth[s].low = extreme_mean(ledger, s, false);
		growth[s].high = extreme_mean(ledger, s, true);
		ledger->total[s].low += growth[s].low;
		ledger->total[s].high += growth[s].high;
		for (int cpu = 0; cpu < machine.cpus; cpu++)
			if (ledger->cpu[cpu].time[NONIDLE].low < jiffy)
				ledger->owed[s] += ledger->cpu[cpu].time[s].high;
	}
	for (int cpu = 0; cpu < machine.cpus; cpu++)
		memset(ledger->cpu[cpu].time, 0, sizeof(ledger->cpu[cpu].time));
	ledger->blurred = false;
	averages_add(ledger, growth);
}

void expect_total(struct group *group, enum state state, const struct reading *reading)
{
	struct range *total = &group->ledger->total[state];
	u64 *owed = &group->ledger->owed[state];
	u64 least = reading->total * US, most = least + US - 1;
	char wanted[64];

	if (most >= total->low && least <= total->high + *owed) {
		/* From now on, hold the kernel to what it has said. */
		*owed -= less(least, total->high);
		total->low = max(total->low, least);
		total->high = least > total->high ? most : min(total->high, most);
		return;
	}
	if (total->low / US == total->high / US)
		snprintf(wanted, sizeof(wanted), "%llu", total->low / US);
	else
		snprintf(wanted, sizeof(wanted), "%llu to %llu", total->low / US, total->high / US);
	fail("\"%s\" of %s has a total of %llu us, and must have %s.\nIt is the time in which %s.%s",
	     states[state].name, group->path, reading->total, wanted, states[state].definition,
	     stale_clock_written ? "\n" STALE_CLOCK : "");
}
