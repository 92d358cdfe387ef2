// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "units.h"

struct word duration(u64 ns)
{
	static const char *const names[] = { "ns", "us", "ms", "s" };
	struct word word;
	u64 unit = 1;
	int i = 0;

	for (; i < 3 && ns / unit >= 1000; i++)
		unit *= 1000;
	if (i)
		snprintf(word.s, sizeof(word.s), "%llu.%02llu %s", ns / unit,
			 ns % unit * 100 / unit, names[i]);
	else
		snprintf(word.s, sizeof(word.s), "%llu ns", ns);
	return word;
}

struct word long_duration(u64 ns)
{
	u64 hours = ns / NSEC_PER_HOUR, minutes = ns / NSEC_PER_MINUTE % 60;
	u64 secs = ns / NSEC_PER_SEC % 60;
	struct word word = duration(ns);

	if (hours)
		snprintf(word.s, sizeof(word.s), "%lluh%02llum%02llus", hours, minutes, secs);
	else if (minutes)
		snprintf(word.s, sizeof(word.s), "%llum%02llus", minutes, secs);
	return word;
}

struct word bytes(u64 count)
{
	struct word word;
	int shift = 0;
	u8 hundredths;

	while (shift < 40 && count >> shift >= 1024)
		shift += 10;
	hundredths = (count & ((1ULL << shift) - 1)) * 100 >> shift;
	if (shift)
		snprintf(word.s, sizeof(word.s), "%llu.%02u %ciB", count >> shift, hundredths,
			 " KMGT"[shift / 10]);
	else
		snprintf(word.s, sizeof(word.s), "%llu B", count);
	return word;
}

struct word percent(u64 hundredths)
{
	struct word word;

	snprintf(word.s, sizeof(word.s), "%llu.%02llu%%", hundredths / 100, hundredths % 100);
	return word;
}

struct word seconds(u64 ns)
{
	struct word word;

	snprintf(word.s, sizeof(word.s), "%llu.%09llu", ns / NSEC_PER_SEC, ns % NSEC_PER_SEC);
	return word;
}

u64 round_figure(u64 value)
{
	u64 step = 1;

	while (value / step >= 100)
		step *= 10;
	return value - value % step;
}

const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

u32 ratio(u64 part, u64 whole)
{
	if (!whole)
		return 0;
	if (part >= whole)
		return WHOLE;
	for (; whole > U64_MAX / WHOLE; whole >>= 1)
		part >>= 1;
	return part * WHOLE / whole;
}

u64 prorate(u64 amount, u64 part, u64 whole)
{
	long double result = whole ? (long double)amount * part / whole : 0;

	return result < (long double)U64_MAX ? (u64)result : U64_MAX;
}
