/* SPDX-License-Identifier: GPL-2.0 */
/* A cgroup, apart from types.h because in older trees it holds a whole struct psi_group. */
#ifndef STANDIN_CGROUP_H
#define STANDIN_CGROUP_H

#include "types.h"

#define EMBEDDED_BYTES	4096

struct cgroup {
	struct cgroup *parent;
	u64 id;
	int level;
	u64 spare[SPARE_WORDS];
	union {
#ifdef TREE_EMBEDS_GROUP
		struct psi_group psi;
#else
		struct psi_group *psi;
#endif
		char room[EMBEDDED_BYTES] __aligned(64);
	};
};

#endif
