/* SPDX-License-Identifier: GPL-2.0 */
/* A sum of intervals, which unlike one of them can be of any length. */
#ifndef PSISCOPE_WINDOW_H
#define PSISCOPE_WINDOW_H

#include "interval.h"

/* An interval that is no longer than this is safe from the wrap of the kernel's counters. */
#define WINDOW_PIECE_NS	(3 * NSEC_PER_SEC)

/* A CPU's time in each state, in ns, and its weight. */
struct window_cpu {
	u32 id;
	u64 time[PSISCOPE_NR_STATES];
	u64 weight;
};

/**
 * struct window - start it zeroed
 * @gap: why nothing is known of it, or NULL. A gap beside measured intervals is left out.
 * @elapsed: the length of its intervals, ns
 * @exact: as for an interval. One that is not gives way to any that is.
 * @growth: the sum of their weighted means, ns
 * @cpus: the CPUs, if the source has them
 * @nr_cpus: their number
 */
struct window {
	const char *gap;
	u64 elapsed;
	bool exact;
	u64 growth[PSISCOPE_NR_STALLS];
	struct window_cpu *cpus;
	u32 nr_cpus;
};

void window_add(struct window *window, const struct interval *interval);
void window_copy(struct window *to, const struct window *from);
/* Leaves it zeroed. */
void window_free(struct window *window);

/* The pressure, in hundredths of a percent. */
u32 window_level(const struct window *window, enum psiscope_state state);

/* The CPU with the most time in @state, or NULL if there are none. */
const struct window_cpu *window_worst_cpu(const struct window *window, enum psiscope_state state);

#endif
