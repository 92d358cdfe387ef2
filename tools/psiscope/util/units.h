/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers with their units. Like the kernel, these truncate. */
#ifndef PSISCOPE_UNITS_H
#define PSISCOPE_UNITS_H

#include "core/types.h"

/* All of something, in hundredths of a percent. */
#define WHOLE	10000

#define NSEC_PER_MINUTE	(60ULL * NSEC_PER_SEC)
#define NSEC_PER_HOUR	(60 * NSEC_PER_MINUTE)
#define NSEC_PER_DAY	(24 * NSEC_PER_HOUR)

/* Returned by value, so that several fit in one printf(): duration(ns).s */
struct word {
	char s[48];
};

/* "12 ns", "4.29 s". */
struct word duration(u64 ns);
/* The same below a minute, and then "1m05s" or "8h00m05s", as options take it. */
struct word long_duration(u64 ns);
/* "71.57%". */
struct word percent(u64 hundredths);
/* "15.724431977", exactly. */
struct word seconds(u64 ns);
/* "512 B", "1.50 GiB". */
struct word bytes(u64 count);

/* @value, cut down to its first two digits. */
u64 round_figure(u64 value);

/* "" or "s". */
const char *plural(u64 count);

/* @part of @whole in hundredths of a percent, at most WHOLE; 0 of nothing. */
u32 ratio(u64 part, u64 whole);

/* What is to @amount as @part is to @whole; 0 of nothing. */
u64 prorate(u64 amount, u64 part, u64 whole);

#endif
