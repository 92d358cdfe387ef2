/* SPDX-License-Identifier: GPL-2.0 */
/* A line of the module's "stalls", as sources give it and analyses take it. */
#ifndef PSISCOPE_STALL_H
#define PSISCOPE_STALL_H

#include "core/ledger.h"

#define SITE_LEN	64

/**
 * struct stall - a "stall" line, or a "behind" line with the one that it belongs to
 * @who: the task; or with no tid, those of one name that have exited
 * @tgid: its process
 * @wait: what it waited for
 * @site: where, or "" if that is unknown
 * @behind: whether it is a "behind" line
 * @holder: if so, who had the CPU; with no cgroup, tasks that the module could not name
 * @ns: the time
 */
struct stall {
	struct psiscope_who who;
	u32 tgid;
	enum psiscope_wait wait;
	char site[SITE_LEN];
	bool behind;
	struct psiscope_who holder;
	u64 ns;
};

#endif
