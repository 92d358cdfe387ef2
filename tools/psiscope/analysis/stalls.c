// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "stalls.h"
#include "util/util.h"

/* A task may change its name, so that tells apart only those without a tid. */
static int compare_who(const struct psiscope_who *a, const struct psiscope_who *b)
{
	return compare(a->cgroup, b->cgroup) ?: compare(a->tid, b->tid) ?:
	       a->tid ? 0 : strcmp(a->comm, b->comm);
}

static int by_key(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return compare_who(&a->who, &b->who) ?: compare(a->wait, b->wait) ?:
	       strcmp(a->site, b->site) ?: compare(a->behind, b->behind) ?:
	       compare_who(&a->holder, &b->holder);
}

static struct stall *find(const struct stalls *stalls, const struct stall *key)
{
	return bsearch(key, stalls->lines, stalls->nr, sizeof(*key), by_key);
}

/* The line that now has the time of @old. The module merges lines, and so may have moved it. */
static struct stall *heir(const struct stalls *later, const struct stall *old)
{
	struct stall key = *old, *line;

	key.behind = false;
	key.holder = (struct psiscope_who){};
	if (!find(later, &key))
		key.who.tid = 0;
	if (!old->behind)
		return find(later, &key);

	key.behind = true;
	key.holder = old->holder;
	line = find(later, &key);
	key.holder.tid = 0;
	line = line ?: find(later, &key);
	key.holder = (struct psiscope_who){ .comm = PSISCOPE_UNNAMED };
	return line ?: find(later, &key);
}

void stalls_subtract(struct stalls *later, const struct stalls *earlier)
{
	size_t kept = 0;

	later->elapsed -= MIN(later->elapsed, earlier->elapsed);
	later->lost -= MIN(later->lost, earlier->lost);
	if (!later->nr)
		return;

	qsort(later->lines, later->nr, sizeof(*later->lines), by_key);
	for (size_t i = 0; i < earlier->nr; i++) {
		struct stall *line = heir(later, &earlier->lines[i]);

		if (line)
			line->ns -= MIN(line->ns, earlier->lines[i].ns);
	}
	for (size_t i = 0, waited = 0; i < later->nr; i++) {
		const struct stall *line = &later->lines[i];

		if (!line->behind)
			waited = line->ns > 0;
		if (waited && line->ns)
			later->lines[kept++] = *line;
	}
	later->nr = kept;
}

void stalls_copy(struct stalls *to, const struct stalls *from)
{
	stalls_free(to);
	to->elapsed = from->elapsed;
	to->lost = from->lost;
	for (size_t i = 0; i < from->nr; i++)
		*APPEND(to->lines, to->nr) = from->lines[i];
}

void stalls_free(struct stalls *stalls)
{
	free(stalls->lines);
	*stalls = (struct stalls){};
}

size_t stalls_behind(const struct stalls *stalls, const struct stall *line)
{
	size_t nr = 0;

	while (line + nr + 1 < stalls->lines + stalls->nr && line[nr + 1].behind)
		nr++;
	return nr;
}
