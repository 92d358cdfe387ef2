// SPDX-License-Identifier: GPL-2.0
#include "layout.h"

u32 psiscope_layout_states(const struct psiscope_layout *layout)
{
	return psiscope_layout_active(layout, U32_MAX) & ~BIT(PSISCOPE_ONCPU);
}

u32 psiscope_layout_active(const struct psiscope_layout *layout, u32 mask)
{
	u32 active = 0;
	int s;

	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		if (layout->index[s] != PSISCOPE_ABSENT &&
		    mask & BIT(layout->index[s]))
			active |= BIT(s);
	}
	if (mask & BIT(layout->oncpu))
		active |= BIT(PSISCOPE_ONCPU);
	return active;
}

void psiscope_layout_times(const struct psiscope_layout *layout,
			   u32 to[PSISCOPE_NR_STATES], const u32 *from)
{
	int s;

	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		int i = layout->index[s];

		to[s] = i == PSISCOPE_ABSENT ? 0 : from[i];
	}
}
