// SPDX-License-Identifier: GPL-2.0
#include "layout.h"

u32 psiscope_layout_states(const struct psiscope_layout *layout)
{
	return psiscope_layout_active(layout, U32_MAX) & ~BIT(PSISCOPE_ONCPU);
}
