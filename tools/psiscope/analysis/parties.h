/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks, each with some time: summed, and ranked. */
#ifndef PSISCOPE_PARTIES_H
#define PSISCOPE_PARTIES_H

#include "core/ledger.h"

/* With no tid, all of one name in one cgroup; with no name either, all of the cgroup. */
struct party {
	struct psiscope_who who;
	u64 ns;
};

/* Start it zeroed, and free @list. */
struct parties {
	struct party *list;
	size_t nr;
};

void parties_add(struct parties *parties, const struct psiscope_who *who, u64 ns);

/* Sum each one's entries, and put the most time first. */
void parties_rank(struct parties *parties);

/* The same; but where those that have exited lost most under a name, sum all of that name. */
void parties_rank_with_exited(struct parties *parties);

#endif
