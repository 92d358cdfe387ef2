/* SPDX-License-Identifier: GPL-2.0 */
/* From the kernel's raw units to people's. Everything truncates. */
#ifndef PSISCOPE_CORE_DECODE_H
#define PSISCOPE_CORE_DECODE_H

#include "types.h"

/* An average is percent in fixed point, with this many fractional bits. */
#define PSISCOPE_FIXED_SHIFT	11
#define PSISCOPE_FIXED_ONE	(1U << PSISCOPE_FIXED_SHIFT)
#define PSISCOPE_AVG_MAX	(100ULL * PSISCOPE_FIXED_ONE)

/**
 * psiscope_hundredths() - an average as the kernel prints it, with no cap
 * @avg: percent * 2048
 *
 * Return: hundredths of a percent.
 */
u64 psiscope_hundredths(u64 avg);

/**
 * psiscope_percent() - an average, capped at 100%
 * @avg: percent * 2048
 *
 * Return: hundredths of a percent, at most 10000.
 */
u32 psiscope_percent(u64 avg);

/**
 * psiscope_usecs() - a total as the kernel prints it
 * @ns: the total
 *
 * Return: whole microseconds.
 */
u64 psiscope_usecs(u64 ns);

#endif
