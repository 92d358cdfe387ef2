// SPDX-License-Identifier: GPL-2.0
#include "decode.h"

u64 psiscope_hundredths(u64 avg)
{
	u64 whole = avg >> PSISCOPE_FIXED_SHIFT;
	u32 fraction = avg & (PSISCOPE_FIXED_ONE - 1);

	/* In two parts, so that no value of @avg overflows. */
	return whole * 100 + (fraction * 100 >> PSISCOPE_FIXED_SHIFT);
}

u32 psiscope_percent(u64 avg)
{
	if (avg > PSISCOPE_AVG_MAX)
		avg = PSISCOPE_AVG_MAX;
	return psiscope_hundredths(avg);
}

u64 psiscope_usecs(u64 ns)
{
	return div_u64(ns, NSEC_PER_USEC);
}
