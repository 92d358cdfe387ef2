/* SPDX-License-Identifier: GPL-2.0 */
/* A group's task counts against the flags that tasks hold. */
#ifndef PSISCOPE_IMAGE_RECOUNT_H
#define PSISCOPE_IMAGE_RECOUNT_H

#include "object/cgroups.h"
#include "core/check.h"

/**
 * struct recount - the holders of each flag; start it zeroed
 * @tallies: a tsearch() tree of them, by group and CPU
 * @stamps: the state of each CPU's scheduler from before they were counted, or
 *	NULL if they could not be counted
 */
struct recount {
	void *tallies;
	u64 *stamps;
};

/* Count them. Where that fails, recount_check() marks the finding as skipped. */
void recount_tasks(struct kernel *k, struct recount *recount);
void recount_free(struct recount *recount);

/**
 * recount_check() - report each difference that is proven
 * @k: the kernel
 * @recount: the holders
 * @cgroup: a cgroup
 * @snap: its snapshot, which was taken after recount_tasks()
 * @report: with room for a finding per count and CPU
 */
void recount_check(struct kernel *k, const struct recount *recount, const struct cgroup *cgroup,
		   const struct psiscope_snapshot *snap, struct psiscope_report *report);

#endif
