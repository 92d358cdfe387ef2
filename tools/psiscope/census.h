/* SPDX-License-Identifier: GPL-2.0 */
/* The pressure of every cgroup, from one sweep to the next. */
#ifndef PSISCOPE_CENSUS_H
#define PSISCOPE_CENSUS_H

#include "source.h"

/**
 * struct member - one cgroup
 * @group: which
 * @snap: its latest snapshot
 * @gap: whether @level is unknown
 * @level: its pressure since the sweep before, in hundredths of a percent
 * @avg10: the avg10 that its pressure files would show, likewise
 */
struct member {
	struct psiscope_group group;
	struct psiscope_snapshot *snap;
	bool gap;
	u32 level[PSISCOPE_NR_STALLS];
	u32 avg10[PSISCOPE_NR_STALLS];
};

/* By rising id; start it zeroed. */
struct census {
	struct member *members;
	size_t nr;
};

/* Sweep over the source's groups. Returns 0, or the result of fail(). */
int census_take(struct census *census, struct source *src);
void census_free(struct census *census);

/* The member with this id, or NULL. */
struct member *census_find(const struct census *census, u64 id);

/* Whether cgroup @id is @ancestor or lies below it. */
bool census_within(const struct census *census, u64 id, u64 ancestor);

/**
 * census_worst() - the cgroups under most pressure
 * @census: the census
 * @ancestor: look only below this cgroup
 * @states: a bit per state that counts
 * @worst: set to them, worst first. A cgroup is left out if one child
 *	accounts for nearly all of its pressure.
 * @room: the size of @worst
 *
 * Return: their number.
 */
size_t census_worst(const struct census *census, u64 ancestor, u32 states,
		    const struct member **worst, size_t room);

#endif
