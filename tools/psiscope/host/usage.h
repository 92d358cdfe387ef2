/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counters and limits, from this machine's files. A reading has running totals,
 * and the time at which it was taken as its length: see usage_subtract().
 */
#ifndef PSISCOPE_HOST_USAGE_H
#define PSISCOPE_HOST_USAGE_H

#include "analysis/evidence.h"
#include "controls.h"

/* Each fills a zeroed @usage. The first returns false if the cgroup is gone by its end. */
bool read_cgroup_usage(struct usage *usage, struct controls *files);
void read_machine_usage(struct usage *usage);

/* How many cgroups are below the one at @dir. */
u64 read_descendants(int dir);

#endif
