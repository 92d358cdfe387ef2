// SPDX-License-Identifier: GPL-2.0
/* The tree of a summary's series. Until summary_close(), a series' @size counts its children. */
#include <search.h>

#include "summary.h"
#include "util/util.h"

/* A series begins with its key. */
static int by_key(const void *left, const void *right)
{
	return compare(*(const u64 *)left, *(const u64 *)right);
}

struct series *summary_find(const struct summary *summary, u64 key)
{
	struct series **found = tfind(&key, &summary->by_key, by_key);

	if (!found)
		return NULL;
	return *found;
}

static struct series *make_series(struct summary *summary, struct cgroup *cgroup)
{
	struct series *series = xzalloc(sizeof(*series));

	series->key = cgroup->key;
	series->cgroup = cgroup_hold(cgroup);
	series->place = summary->nr;
	*APPEND(summary->list, summary->nr) = series;
	return xtsearch(series, &summary->by_key, by_key);
}

struct series *summary_series(struct summary *summary, struct cgroup *cgroup)
{
	struct series *series = summary_find(summary, cgroup->key);

	if (series)
		return series;
	series = make_series(summary, cgroup);
	for (struct series *child = series; child->cgroup->parent; child = child->parent) {
		struct series *known = summary_find(summary, child->cgroup->parent->key);

		child->parent = known;
		if (!known)
			child->parent = make_series(summary, child->cgroup->parent);
		child->parent->size++;
		if (known)
			break;
	}
	return series;
}

static void free_series(void *arg)
{
	struct series *series = arg;

	cgroup_put(series->cgroup);
	free(series->usage.devices);
	free(series->tuning.disks);
	free(series->stalls.lines);
	free(series->threads.list);
	free(series->traffics.list);
	free(series->hot.list);
	free(series->cpus);
	free(series);
}

void summary_remove(struct summary *summary, struct series *series)
{
	struct series *last = summary->list[--summary->nr];

	last->place = series->place;
	summary->list[last->place] = last;
	if (series->parent)
		series->parent->size--;
	tdelete(series, &summary->by_key, by_key);
	free_series(series);
}

void series_end_life(struct series *series, u64 when)
{
	if (series->present)
		series->elapsed += when - series->since;
	series->present = false;
}

static int parents_first(const void *left, const void *right)
{
	return by_key(*(const void *const *)left, *(const void *const *)right);
}

static int by_place(const void *left, const void *right)
{
	const struct series *const *a = left, *const *b = right;

	return compare((*a)->place, (*b)->place);
}

/* Give each series a stretch of the list for itself and those within it. */
static void arrange(struct summary *summary)
{
	size_t *free_from = xzalloc((summary->nr + 1) * sizeof(*free_from));

	SORT(summary->list, summary->nr, parents_first);
	for_each_of(series, summary->list, summary->nr)
		(*series)->size = 1;
	for (size_t i = summary->nr; i--;) {
		if (summary->list[i]->parent)
			summary->list[i]->parent->size += summary->list[i]->size;
	}
	for (size_t i = 0; i < summary->nr; i++) {
		struct series *series = summary->list[i];
		size_t *next = &free_from[summary->nr];

		if (series->parent)
			next = &free_from[series->parent->place];
		series->place = *next;
		*next += series->size;
		free_from[series->place] = series->place + 1;
	}
	SORT(summary->list, summary->nr, by_place);
	free(free_from);
}

void summary_close(struct summary *summary)
{
	for (size_t i = 0; i < summary->nr; i++) {
		struct series *series = summary->list[i];

		series_end_life(series, summary->elapsed);
		if (series->stretch < 0)
			series->elapsed = less(series->elapsed, -(u64)series->stretch);
		else
			series->elapsed += series->stretch;
		if (series->elapsed)
			series->gap = NULL;
	}
	arrange(summary);
}

void summary_clear(struct summary *summary)
{
	tdestroy(summary->by_key, free_series);
	free((void *)summary->list);
	free(summary->sightings.list);
	*summary = (struct summary){ .waits = summary->waits,
				     .counters_only = summary->counters_only,
				     .is_slice = summary->is_slice };
}
