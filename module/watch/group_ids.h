/* SPDX-License-Identifier: GPL-2.0 */
/* From a psi_group to its cgroup's id in constant time, for a probe handler. */
#ifndef PSISCOPE_GROUP_IDS_H
#define PSISCOPE_GROUP_IDS_H

#include <linux/types.h>

struct psi_group;

/* The caller serialises these, and looks nothing up outside them. Both sleep. */
int psiscope_group_ids_start(void);
void psiscope_group_ids_stop(void);

/* Returns 0 if the id is unknown, as it is once the cgroup is being freed. */
u64 psiscope_group_id(const struct psi_group *group);

#endif
