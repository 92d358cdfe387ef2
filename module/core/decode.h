/* SPDX-License-Identifier: GPL-2.0 */
/* From the kernel's raw units to people's. Everything truncates. */
#ifndef PSISCOPE_CORE_DECODE_H
#define PSISCOPE_CORE_DECODE_H

#include "types.h"

/* An average is percent in fixed point, with this many fractional bits. */
#define PSISCOPE_FIXED_SHIFT	11
#define PSISCOPE_FIXED_ONE	(1U << PSISCOPE_FIXED_SHIFT)
#define PSISCOPE_AVG_MAX	(100ULL * PSISCOPE_FIXED_ONE)

/* An average in hundredths of a percent, as the kernel prints it: with no cap. */
u64 psiscope_hundredths(u64 avg);

/* The same, capped at 100%. */
u32 psiscope_percent(u64 avg);

/* A total in whole microseconds, as the kernel prints it. */
u64 psiscope_usecs(u64 ns);

#endif
