/* SPDX-License-Identifier: GPL-2.0 */
/* Who reads the pressure files, how often, and at what loss. */
#ifndef PSISCOPE_POLLERS_H
#define PSISCOPE_POLLERS_H

#include "../core/check.h"

#define PSISCOPE_MAX_POLLERS	32

struct psi_group;

/**
 * psiscope_pollers_note() - count an aggregation by this task; never sleeps
 * @group: the group
 * @cgroup: its id
 * @now: sched_clock()
 * @discarded_ns: the stall time that it lost
 */
void psiscope_pollers_note(const struct psi_group *group, u64 cgroup, u64 now,
			   u64 discarded_ns);

/**
 * psiscope_pollers_check() - report the fast ones, a line each
 * @report: the report
 */
void psiscope_pollers_check(struct psiscope_report *report);

void psiscope_pollers_forget(void);

#endif
