// SPDX-License-Identifier: GPL-2.0
/*
 * Each average forgets by e^(-2 s / its horizon) in a period, to 11 bits. A period
 * is sampled at the first aggregation after its end. Periods that had none count
 * as idle, and stall time beyond 100% waits for the next. The kernel may cut a
 * sample to a whole percent, and round each step by one bit.
 */
#include <math.h>

#include "oracle.h"

#define BIT_SIZE	(1.0 / 2048)

static const int horizons[NR_AVERAGES] = { 10, 60, 300 };

static double retention(int window)
{
	return round(exp(-2.0 / horizons[window]) / BIT_SIZE) * BIT_SIZE;
}

/* One bound of an average after @missed idle periods and one sample. @side is -1 or 1. */
static double step(double average, double keep, u64 missed, double percent, int side)
{
	if (missed) {
		/* A power that is taken in 11 bits gathers half a bit with each factor. */
		double error = fmin(missed - 1, 1 / (1 - keep)) * BIT_SIZE / 2;

		average = average * fmax(pow(keep, missed) + side * error, 0) + side * BIT_SIZE;
	}
	return average * keep + percent * (1 - keep) + side * BIT_SIZE;
}

static void sample(struct ledger *ledger, enum state s, u64 missed, u64 length)
{
	struct averages *averages = &ledger->averages;
	struct range *backlog = &averages->backlog[s];
	u64 low = min(backlog->low, length), high = min(backlog->high, length);
	u64 most = min(high + ledger->owed[s], length);

	backlog->low -= low;
	/* The kernel may take a backlog modulo 2^32. */
	if (backlog->high >> 32)
		low = 0;
	else
		backlog->high -= high;
	for (int w = 0; w < NR_AVERAGES; w++) {
		__auto_type percent = &averages->percent[s][w];
		double keep = retention(w);

		percent->low = step(percent->low, keep, missed, floor(100.0 * low / length), -1);
		percent->high = step(percent->high, keep, missed, 100.0 * most / length, 1);
	}
}

void averages_add(struct ledger *ledger, const struct range stall[NR_STATES])
{
	struct averages *averages = &ledger->averages;
	u64 missed = (now - averages->due) / PERIOD;

	for (int s = 0; s < NR_STATES; s++) {
		averages->backlog[s].low += stall[s].low;
		averages->backlog[s].high += stall[s].high;
	}
	if (now < averages->due)
		return;
	for (int s = 0; s < NR_STATES; s++)
		sample(ledger, s, missed, now - averages->sampled - missed * PERIOD);
	averages->sampled = now;
	averages->due += (missed + 1) * PERIOD;
}

void expect_averages(struct group *group, enum state state, const struct reading *reading)
{
	struct averages *averages = &group->ledger->averages;

	for (int w = 0; w < NR_AVERAGES; w++) {
		__auto_type percent = &averages->percent[state][w];
		double shown = reading->average[w];

		EXPECT(shown <= 100, "\"%s\" of %s has avg%d=%.2f, which is over 100%%",
		       states[state].name, group->path, horizons[w], shown);
		if (averages->unknown || leeway)
			continue;
		/* The text is cut to two decimals. */
		EXPECT(shown + 0.01 > percent->low && shown <= percent->high,
		       "\"%s\" of %s has avg%d=%.2f, and must have from %.2f to %.2f",
		       states[state].name, group->path, horizons[w], shown,
		       floor(100 * fmax(percent->low, 0)) / 100, floor(100 * percent->high) / 100);
		percent->low = fmax(percent->low, shown);
		percent->high = fmin(percent->high, shown + 0.01);
	}
}
