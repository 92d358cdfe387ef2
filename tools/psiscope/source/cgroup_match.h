/* SPDX-License-Identifier: GPL-2.0 */
/* Finding a cgroup by the end of its path, its unit or its container. */
#ifndef PSISCOPE_CGROUP_MATCH_H
#define PSISCOPE_CGROUP_MATCH_H

#include "core/records.h"

#define CANDIDATES_MAX	10

/**
 * struct cgroup_match - a search; start it zeroed, with @name set
 * @name: what was typed
 * @closeness: how well the candidates fit it; worse ones are dropped
 * @candidates: the first of them, each with a path of its own
 * @nr: their number
 * @more: whether there are others
 */
struct cgroup_match {
	const char *name;
	int closeness;
	struct psiscope_group candidates[CANDIDATES_MAX];
	size_t nr;
	bool more;
};

/* Consider @group, whose id may be the name too. One path counts once, however often it comes. */
void cgroup_match_add(struct cgroup_match *match, const struct psiscope_group *group);

void cgroup_match_drop(struct cgroup_match *match);

/*
 * End the search. Returns 1 with the one candidate in @group, whose path the caller frees;
 * 0 if there is none; or the result of fail(), which lists them.
 */
int cgroup_match_end(struct cgroup_match *match, struct psiscope_group *group);

#endif
