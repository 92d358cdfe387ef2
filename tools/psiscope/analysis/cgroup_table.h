/* SPDX-License-Identifier: GPL-2.0 */
/* The pressure of every cgroup, from one sweep to the next. */
#ifndef PSISCOPE_CGROUP_TABLE_H
#define PSISCOPE_CGROUP_TABLE_H

#include "core/records.h"
#include "window.h"

/**
 * struct cgroup_entry - one cgroup
 * @group: which
 * @snap: its latest snapshot
 * @window: what it went through since the sweep before, or in a summing table since its first
 * @gap: whether @level is unknown
 * @level: its pressure in @window, in hundredths of a percent
 * @avg10: the avg10 that its pressure files would show, likewise
 */
struct cgroup_entry {
	struct psiscope_group group;
	struct psiscope_snapshot *snap;
	struct window window;
	bool gap;
	u32 level[PSISCOPE_NR_STALLS];
	u32 avg10[PSISCOPE_NR_STALLS];
};

/**
 * struct cgroup_table - start it zeroed
 * @entries: by rising id
 * @nr: their number
 * @sums: set it for windows that span all of its sweeps
 * @swept: when the latest sweep began, by the source's clock
 */
struct cgroup_table {
	struct cgroup_entry *entries;
	size_t nr;
	bool sums;
	u64 swept;
};

enum sweep_kind {
	SWEEP_ALL,	/* so one that @old lacks has been made since */
	SWEEP_SOME,	/* those that are not met are dropped all the same */
	SWEEP_MORE,	/* only ones that @old lacks, to join those that it has */
};

/**
 * struct cgroup_sweep - a pass over the groups; start it zeroed, but for the first two
 * @old: the table that it replaces
 * @kind: which groups it meets
 * @fresh: those that it has met
 * @interval: room for measuring them
 */
struct cgroup_sweep {
	struct cgroup_table *old;
	enum sweep_kind kind;
	struct cgroup_table fresh;
	struct interval interval;
};

void cgroup_sweep_add(struct cgroup_sweep *sweep, const struct psiscope_group *group,
		      const struct psiscope_snapshot *snap);
void cgroup_sweep_end(struct cgroup_sweep *sweep);

/* Give an entry the window of a closer look at its group. */
void cgroup_entry_set_window(struct cgroup_entry *entry, const struct window *window);

/* Its highest pressure in @states, a bit for each; in a gap, its highest avg10. */
u32 cgroup_entry_score(const struct cgroup_entry *entry, u32 states);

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
