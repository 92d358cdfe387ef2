/* SPDX-License-Identifier: GPL-2.0 */
/* A cgroup for one command, below the caller's own. */
#ifndef PSISCOPE_HOST_ISOLATE_H
#define PSISCOPE_HOST_ISOLATE_H

#include "analysis/evidence.h"

/**
 * struct isolation - such a cgroup
 * @dir: its directory, or NULL if there is none
 * @id: its id
 * @procs: its cgroup.procs, open for writing
 * @home: the same of the caller's cgroup
 * @left: its threads are the processes that were still in it at the end
 */
struct isolation {
	char *dir;
	u64 id;
	int procs;
	int home;
	struct evidence left;
};

/* Both return 0, or the result of fail(). The second sends what is left to the caller's cgroup. */
int isolation_make(struct isolation *isolation);
int isolation_remove(struct isolation *isolation);

#endif
