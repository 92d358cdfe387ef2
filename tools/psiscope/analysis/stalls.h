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

/*
 * Add @line to sorted @stalls, and return whether it is new there. *@hint is 0 at first,
 * and makes that quick for lines that come in order.
 */
bool stalls_add(struct stalls *stalls, const struct stall *line, size_t *hint);

/*
 * Name only the @nr longest stalls, and their main holders, if they reach @least ns.
 * The time of the rest stays, with each cgroup's unnamed tasks. Leaves them sorted.
 */
void stalls_keep(struct stalls *stalls, size_t nr, u64 least);

void stalls_copy(struct stalls *to, const struct stalls *from);
/* Leaves it zeroed. */
void stalls_free(struct stalls *stalls);

/* How many "behind" lines follow the one at @line. */
size_t stalls_behind(const struct stalls *stalls, const struct stall *line);

#endif
