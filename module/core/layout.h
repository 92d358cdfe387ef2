/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a kernel's own order of states to the snapshot's. What runs for each CPU
 * is inline, so that the module's constant layout folds it to a few moves.
 */
#ifndef PSISCOPE_CORE_LAYOUT_H
#define PSISCOPE_CORE_LAYOUT_H

#include "snapshot.h"

#define PSISCOPE_ABSENT	(-1)

/**
 * struct psiscope_layout - a kernel's enum psi_states
 * @index: the kernel's value for each psiscope_state, or PSISCOPE_ABSENT
 * @oncpu: the number of its PSI_ONCPU bit
 */
struct psiscope_layout {
	int index[PSISCOPE_NR_STATES];
	int oncpu;
};

/* A bit per psiscope_state that the kernel has. */
u32 psiscope_layout_states(const struct psiscope_layout *layout);

/**
 * psiscope_layout_active() - translate a state_mask
 * @layout: the kernel's layout
 * @mask: its state_mask
 *
 * Return: a bit per psiscope_state, and PSISCOPE_ONCPU.
 */
static inline u32 psiscope_layout_active(const struct psiscope_layout *layout,
					 u32 mask)
{
	u32 active = 0;
	int s;

#pragma GCC unroll 8
	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		if (layout->index[s] != PSISCOPE_ABSENT &&
		    mask & BIT(layout->index[s]))
			active |= BIT(s);
	}
	if (mask & BIT(layout->oncpu))
		active |= BIT(PSISCOPE_ONCPU);
	return active;
}

/**
 * psiscope_layout_times() - translate a row of times or times_prev
 * @layout: the kernel's layout
 * @to: the row in the snapshot's order, 0 where a state is absent
 * @from: the row in the kernel's order
 */
static inline void psiscope_layout_times(const struct psiscope_layout *layout,
					 u32 to[PSISCOPE_NR_STATES],
					 const u32 *from)
{
	int s;

#pragma GCC unroll 8
	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		int i = layout->index[s];

		to[s] = i == PSISCOPE_ABSENT ? 0 : from[i];
	}
}

#endif
