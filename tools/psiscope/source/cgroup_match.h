/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a cgroup by the last components of its path, its unit or its container. */
#ifndef PSISCOPE_CGROUP_MATCH_H
#define PSISCOPE_CGROUP_MATCH_H

#include "core/records.h"

#define CANDIDATES_MAX	10

/* How a cgroup fits a name. The NEAR_ kinds are only ever suggested, in this order. */
enum fit {
	FIT_ID,
	FIT_COMPONENTS,
	FIT_UNIT,
	FIT_INSTANCE,
	FIT_CONTAINER,
	NEAR_END,
	NEAR_PART,
	NEAR_SPELLING,
	NR_FITS
};

/**
 * struct candidates - the cgroups that fit a name in one way
 * @groups: the first of them, each with a path of its own
 * @nr: their number
 * @more: whether there are others
 */
struct candidates {
	struct psiscope_group groups[CANDIDATES_MAX];
	size_t nr;
	bool more;
};

/**
 * struct cgroup_match - a search; start it zeroed, with @name set
 * @name: what was typed
 * @fits: the cgroups so far, by enum fit
 */
struct cgroup_match {
	const char *name;
	struct candidates fits[NR_FITS];
};

/* Consider @group, whose id may be the name too. One path counts once, however often it comes. */
void cgroup_match_add(struct cgroup_match *match, const struct psiscope_group *group);

/*
 * Returns 1 with the one cgroup that the name can mean in @group, whose path the caller frees;
 * 0 if there is none; or the result of fail(), which lists them.
 */
int cgroup_match_choose(struct cgroup_match *match, struct psiscope_group *group);

/* Add the cgroups with similar names, if there are any, to the message of the latest fail(). */
void cgroup_match_suggest(const struct cgroup_match *match);

void cgroup_match_free(struct cgroup_match *match);

#endif
