/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counters and limits, from this machine's files. A reading has running totals,
 * and the time at which it was taken as its length: see usage_subtract().
 */
#ifndef PSISCOPE_HOST_USAGE_H
#define PSISCOPE_HOST_USAGE_H

#include "analysis/evidence.h"

/* Each fills a zeroed @usage. @dir is the cgroup's directory. */
void read_cgroup_usage(struct usage *usage, int dir);
void read_machine_usage(struct usage *usage);

/* How many cgroups are below the one at @dir. */
u64 read_descendants(int dir);

#endif
