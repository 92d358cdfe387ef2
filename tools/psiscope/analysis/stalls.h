/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of the module's "stalls", and what they gained between two reads. */
#ifndef PSISCOPE_STALLS_H
#define PSISCOPE_STALLS_H

#include "util/stall.h"

/**
 * struct stalls - start it zeroed
 * @lines: once sorted, each task's in one cgroup are together, and its "behind"
 *	lines follow that of its wait for a CPU
 * @nr: their number
 * @elapsed: the time that they cover, ns
 * @lost: the stalls that are in none of them
 */
struct stalls {
	struct stall *lines;
	size_t nr;
	u64 elapsed;
	u64 lost;
};

/* Sort @later, and take from it all that is in @earlier. */
void stalls_subtract(struct stalls *later, const struct stalls *earlier);

void stalls_copy(struct stalls *to, const struct stalls *from);
/* Leaves it zeroed. */
void stalls_free(struct stalls *stalls);

/* How many "behind" lines follow the one at @line. */
size_t stalls_behind(const struct stalls *stalls, const struct stall *line);

#endif
