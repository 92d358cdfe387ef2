// SPDX-License-Identifier: GPL-2.0
/* Adding up the stalls of tasks, in a bounded number of lines. */
#include "evidence.h"
#include "util/util.h"

/* Of the holders in one wait, so many keep their names. The rest keep their cgroups. */
#define NAMED_HOLDERS	3
/* That many cgroups are more than a machine runs at once, and so only bound a long summary. */
#define PLACED_HOLDERS	64
/* So many lines are tried in turn before a search. */
#define NEARBY		4

const char *const stalls_via_names[NR_STALLS_VIAS + 1] = {
	[STALLS_BY_NONE]	= "none",
	[STALLS_BY_MODULE]	= "module",
	[STALLS_BY_BPF]		= "bpf",
};

static int compare_who(const struct psiscope_who *a, const struct psiscope_who *b)
{
	if (a->cgroup != b->cgroup)
		return compare(a->cgroup, b->cgroup);
	if (a->tid != b->tid)
		return compare(a->tid, b->tid);
	/* The usual case, which the compiler tests without a call. */
	if (!memcmp(a->comm, b->comm, sizeof(a->comm)))
		return 0;
	return strcmp(a->comm, b->comm);
}

static int by_key(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;
	int order = compare_who(&a->who, &b->who);

	if (!order)
		order = compare(a->wait, b->wait);
	if (!order && (*a->site || *b->site))
		order = strcmp(a->site, b->site);
	if (!order)
		order = compare(a->behind, b->behind);
	if (!order)
		order = compare_who(&a->holder, &b->holder);
	return order;
}

static bool comes_before(const void *line, const void *other)
{
	return by_key(line, other) < 0;
}

bool stalls_add(struct stalls *stalls, const struct stall *line, size_t *next)
{
	size_t i = *next;
	int order = 1;

	while (i < stalls->nr && i < *next + NEARBY &&
	       (order = by_key(&stalls->lines[i], line)) < 0)
		i++;
	/* Unless it is there, or lies between the last two that were tried. */
	if (order < 0 || (order && i == *next)) {
		i = lower_bound(line, stalls->lines, stalls->nr, sizeof(*line), comes_before);
		if (i < stalls->nr)
			order = by_key(&stalls->lines[i], line);
	}
	if (order)
		*INSERT(stalls->lines, stalls->nr, i) = *line;
	else
		stalls->lines[i].ns += line->ns;
	*next = i + 1;
	return order;
}

/* Sort the lines, of which there is at least one, and sum those that have the same key. */
static void merge(struct stalls *stalls)
{
	size_t last = 0;

	SORT(stalls->lines, stalls->nr, by_key);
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

/* The time that a line needs to be among the @nr longest of those that are like the first. */
static u64 threshold(const struct stall *lines, size_t count, size_t nr)
{
	u64 *times = NULL, needed = 0;
	size_t all = 0;

	if (count <= nr)
		return 0;
	for_each_of(line, lines, count) {
		if (line->behind == lines->behind)
			*APPEND(times, all) = line->ns;
	}
	SORT(times, all, longest_first);
	if (all > nr)
		needed = times[nr] + 1;
	free(times);
	return needed;
}

static struct psiscope_who unnamed(u64 cgroup)
{
	return (struct psiscope_who){ .cgroup = cgroup, .comm = PSISCOPE_UNNAMED };
}

static void keep_holders(struct stalls *stalls, size_t nr, u64 least, bool keep_cgroups)
{
	bool changed = false;

	for (size_t i = 0, behind; i < stalls->nr; i += behind + 1) {
		struct stall *parts = &stalls->lines[i + 1];
		u64 needed;

		behind = stalls_behind(stalls, &stalls->lines[i]);
		needed = threshold(parts, behind, nr);
		for_each_of(part, parts, behind) {
			if (part->ns >= MAX(needed, least))
				continue;
			part->holder = unnamed(part->holder.cgroup);
			if (!keep_cgroups)
				part->holder.cgroup = 0;
			changed = true;
		}
	}
	if (changed)
		merge(stalls);
}

void stalls_keep(struct stalls *stalls, size_t nr, u64 least)
{
	bool named = true, changed = false;
	u64 needed;

	if (!stalls->nr)
		return;
	merge(stalls);
	needed = threshold(stalls->lines, stalls->nr, nr);
	for_each_of(line, stalls->lines, stalls->nr) {
		if (!line->behind)
			named = line->ns >= MAX(needed, least);
		if (!named)
			line->who = unnamed(line->who.cgroup);
		changed |= !named;
	}
	if (changed)
		merge(stalls);
	keep_holders(stalls, NAMED_HOLDERS, least, true);
	keep_holders(stalls, PLACED_HOLDERS, 0, false);
}

size_t stalls_behind(const struct stalls *stalls, const struct stall *line)
{
	size_t nr = 0;

	while (line + nr + 1 < stalls->lines + stalls->nr && line[nr + 1].behind)
		nr++;
	return nr;
}
