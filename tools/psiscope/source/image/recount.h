/* SPDX-License-Identifier: GPL-2.0 */
/* A group's task counts against the flags that tasks hold. */
#ifndef PSISCOPE_IMAGE_RECOUNT_H
#define PSISCOPE_IMAGE_RECOUNT_H

#include "object/cgroups.h"
#include "source/source.h"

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

/* Count them. Where that fails, @stamps stays NULL. */
void recount_tasks(struct kernel *k, struct recount *recount);
void recount_free(struct recount *recount);

/**
 * recount_check() - hand on a group's counters, each beside its holders
 * @k: the kernel
 * @recount: the holders
 * @cgroup: a cgroup
 * @snap: its snapshot, which was taken after recount_tasks()
 * @fn: gets each counter
 * @arg: its argument
 */
void recount_check(struct kernel *k, const struct recount *recount, const struct cgroup *cgroup,
		   const struct psiscope_snapshot *snap, source_count_fn *fn, void *arg);

#endif
