// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "parties.h"
#include "util/util.h"

void parties_add(struct parties *parties, const struct psiscope_who *who, u64 ns)
{
	*APPEND(parties->list, parties->nr) = (struct party){ *who, ns };
}

static int by_name(const void *left, const void *right)
{
	const struct psiscope_who *a = left, *b = right;

	return compare(a->cgroup, b->cgroup) ?: strcmp(a->comm, b->comm) ?: compare(a->tid, b->tid);
}

static int by_time(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	return compare(b->ns, a->ns) ?: by_name(a, b);
}

static void sum(struct parties *parties)
{
	struct party *list = parties->list;
	size_t last = 0;

	qsort(list, parties->nr, sizeof(*list), by_name);
	for (size_t i = 1; i < parties->nr; i++) {
		if (by_name(&list[last], &list[i]))
			list[++last] = list[i];
		else
			list[last].ns += list[i].ns;
	}
	parties->nr = last + 1;
}

void parties_rank(struct parties *parties)
{
	if (!parties->nr)
		return;
	sum(parties);
	qsort(parties->list, parties->nr, sizeof(*parties->list), by_time);
}

void parties_rank_with_exited(struct parties *parties)
{
	const struct party *exited = NULL;

	if (parties->nr)
		sum(parties);
	for (size_t i = 0; i < parties->nr; i++) {
		struct party *party = &parties->list[i];

		if (!party->who.tid)
			exited = party;
		else if (exited && psiscope_namesakes(&exited->who, &party->who) &&
			 party->ns <= exited->ns)
			party->who.tid = 0;
	}
	parties_rank(parties);
}
