// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "stalls.h"
#include "util/util.h"

/* Of a wait's holders, so many keep their names, and then so many their cgroups. */
#define NAMED_HOLDERS	2
#define PLACED_HOLDERS	8

/* A task may change its name, so that tells apart only those without a tid. */
static int compare_who(const struct psiscope_who *a, const struct psiscope_who *b)
{
	if (a->cgroup != b->cgroup)
		return compare(a->cgroup, b->cgroup);
	if (a->tid != b->tid)
		return compare(a->tid, b->tid);
	return a->tid ? 0 : strcmp(a->comm, b->comm);
}

static int by_key(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return compare_who(&a->who, &b->who) ?: compare(a->wait, b->wait) ?:
	       (*a->site || *b->site ? strcmp(a->site, b->site) : 0) ?:
	       compare(a->behind, b->behind) ?: compare_who(&a->holder, &b->holder);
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

bool stalls_add(struct stalls *stalls, const struct stall *line, size_t *hint)
{
	size_t low = 0, high = stalls->nr;

	for (size_t at = *hint < high ? *hint : high / 2; low < high; at = (low + high) / 2) {
		int order = by_key(&stalls->lines[at], line);

		if (!order) {
			stalls->lines[at].ns += line->ns;
			*hint = at + 1;
			return false;
		}
		low = order < 0 ? at + 1 : low;
		high = order < 0 ? high : at;
	}
	*INSERT(stalls->lines, stalls->nr, low) = *line;
	*hint = low + 1;
	return true;
}

static void merge(struct stalls *stalls)
{
	size_t last = 0;

	qsort(stalls->lines, stalls->nr, sizeof(*stalls->lines), by_key);
	for (size_t i = 1; i < stalls->nr; i++) {
		if (by_key(&stalls->lines[last], &stalls->lines[i]))
			stalls->lines[++last] = stalls->lines[i];
		else
			stalls->lines[last].ns += stalls->lines[i].ns;
	}
	stalls->nr = last + 1;
}

static int longest_first(const void *left, const void *right)
{
	return compare(*(const u64 *)right, *(const u64 *)left);
}

/* What a line needs to be among the @nr longest of its kind in @lines, and to reach @least. */
static u64 bar(const struct stall *lines, size_t count, size_t nr, u64 least)
{
	u64 *times = NULL;
	size_t all = 0;

	for (size_t i = 0; count > nr && i < count; i++) {
		if (lines[i].behind == lines->behind)
			*APPEND(times, all) = lines[i].ns;
	}
	if (all > nr) {
		qsort(times, all, sizeof(*times), longest_first);
		least = MAX(least, times[nr] + 1);
	}
	free(times);
	return least;
}

static struct psiscope_who unnamed(u64 cgroup)
{
	return (struct psiscope_who){ .cgroup = cgroup, .comm = PSISCOPE_UNNAMED };
}

static void keep_holders(struct stalls *stalls, size_t nr, u64 least, bool placed)
{
	for (size_t i = 0, behind; i < stalls->nr; i += behind + 1) {
		struct stall *lines = &stalls->lines[i + 1];
		u64 needed;

		behind = stalls_behind(stalls, lines - 1);
		needed = bar(lines, behind, nr, least);
		for_each_of(line, lines, behind) {
			if (line->ns < needed)
				line->holder = unnamed(placed ? line->holder.cgroup : 0);
		}
	}
	merge(stalls);
}

void stalls_keep(struct stalls *stalls, size_t nr, u64 least)
{
	u64 needed = bar(stalls->lines, stalls->nr, nr, least);
	bool named = true;

	if (!stalls->nr)
		return;
	for_each_of(line, stalls->lines, stalls->nr) {
		named = line->behind ? named : line->ns >= needed;
		if (!named)
			line->who = unnamed(line->who.cgroup);
	}
	merge(stalls);
	keep_holders(stalls, NAMED_HOLDERS, least, true);
	keep_holders(stalls, PLACED_HOLDERS, least, false);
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
