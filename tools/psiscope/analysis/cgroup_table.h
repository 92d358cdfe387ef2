/* SPDX-License-Identifier: GPL-2.0 */
/* The pressure of every cgroup, from one sweep to the next. */
#ifndef PSISCOPE_CGROUP_TABLE_H
#define PSISCOPE_CGROUP_TABLE_H

#include "core/records.h"
#include "interval.h"

/**
 * struct cgroup_entry - one cgroup
 * @group: which
 * @snap: its latest snapshot
 * @gap: whether @level is unknown
 * @level: its pressure since the sweep before, in hundredths of a percent
 * @avg10: the avg10 that its pressure files would show, likewise
 */
struct cgroup_entry {
	struct psiscope_group group;
	struct psiscope_snapshot *snap;
	bool gap;
	u32 level[PSISCOPE_NR_STALLS];
	u32 avg10[PSISCOPE_NR_STALLS];
};

/* By rising id; start it zeroed. */
struct cgroup_table {
	struct cgroup_entry *entries;
	size_t nr;
};

/* A pass over all groups, which replaces the table @old. Start it zeroed, but for that. */
struct cgroup_sweep {
	struct cgroup_table *old;
	struct cgroup_table fresh;
	struct interval interval;
};

void cgroup_sweep_add(struct cgroup_sweep *sweep, const struct psiscope_group *group,
		      const struct psiscope_snapshot *snap);
void cgroup_sweep_end(struct cgroup_sweep *sweep);

void cgroup_table_free(struct cgroup_table *table);

/* The entry with this id, or NULL. */
struct cgroup_entry *cgroup_table_find(const struct cgroup_table *table, u64 id);

/* Whether cgroup @id is @ancestor or lies below it. */
bool cgroup_table_within(const struct cgroup_table *table, u64 id, u64 ancestor);

/**
 * cgroup_table_worst() - the cgroups under most pressure
 * @table: the table
 * @ancestor: look only below this cgroup
 * @states: a bit per state that counts
 * @worst: set to them, worst first. A cgroup is left out if one child
 *	accounts for nearly all of its pressure.
 * @room: the size of @worst
 *
 * Return: their number.
 */
size_t cgroup_table_worst(const struct cgroup_table *table, u64 ancestor, u32 states,
			  const struct cgroup_entry **worst, size_t room);

#endif
