// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>

#include "analysis/parties.h"
#include "inquiry.h"
#include "sampler.h"
#include "util/util.h"

/* With more cgroups than this a machine is crowded, and at most so many are followed. */
#define CROWD		500
#define FOLLOWED	96
/* No more than this many at first, to leave room for those that stall later. */
#define FOLLOWED_AT_ONCE	48
/* A cgroup is followed once its tasks have stalled for this long, ns. */
#define STALLED_NS	NSEC_PER_MSEC
/* With the module, /proc serves only the notes and the culprits, and gets this long. */
#define THREADS_NS	(400 * NSEC_PER_MSEC)

void inquiry_open(struct inquiry *inquiry, const struct options *opts, struct scene *scene)
{
	*inquiry = (struct inquiry){ .opts = opts, .scene = scene };
	inquiry->local = opts->src->via < NR_LIVE_VIAS;
	scene->table.sums = true;
	if (inquiry->local)
		host_open(&inquiry->host);
	inquiry->crowded = inquiry->host.cgroups > CROWD;
}

void inquiry_close(struct inquiry *inquiry)
{
	if (inquiry->local)
		host_close(&inquiry->host);
	stalls_free(&inquiry->before);
	free(inquiry->wanted);
}

static void add_wanted(struct inquiry *inquiry, const struct psiscope_group *group)
{
	*APPEND(inquiry->wanted, inquiry->nr_wanted) = (struct psiscope_group){
		.id = group->id, .parent = group->parent, .path = xstrdup(group->path)
	};
}

static void want(const struct psiscope_group *group, void *arg)
{
	struct inquiry *inquiry = arg;

	for (size_t i = 0; i < inquiry->nr_wanted; i++) {
		if (inquiry->wanted[i].id == group->id)
			return;
	}
	if (group->id && !cgroup_table_find(&inquiry->scene->table, group->id) &&
	    inquiry->nr_wanted < FOLLOWED_AT_ONCE)
		add_wanted(inquiry, group);
}

static void want_id(struct inquiry *inquiry, u64 id)
{
	want(&(struct psiscope_group){ .id = id, .path = "" }, inquiry);
}

static int read_wanted(struct inquiry *inquiry, enum sweep_kind kind)
{
	int err = 0;

	if (inquiry->nr_wanted)
		err = sample_some_cgroups(&inquiry->scene->table, inquiry->opts->src, inquiry->wanted,
					  inquiry->nr_wanted, kind);
	while (inquiry->nr_wanted)
		free((char *)inquiry->wanted[--inquiry->nr_wanted].path);
	return err;
}

/* The module names a cgroup by its id alone, and its parent only once it has been read. */
static int follow_wanted(struct inquiry *inquiry)
{
	const struct cgroup_table *table = &inquiry->scene->table;

	for (size_t known = SIZE_MAX; inquiry->nr_wanted && known != table->nr;) {
		known = table->nr;
		if (read_wanted(inquiry, SWEEP_MORE))
			return -1;
		for (size_t i = 0; known != table->nr && i < table->nr; i++)
			want_id(inquiry, table->entries[i].group.parent);
	}
	return 0;
}

/* Those that stalled most come first. Their holders are wanted for their paths. */
static int follow_stalled(struct inquiry *inquiry, const struct stalls *stalls)
{
	const struct cgroup_table *table = &inquiry->scene->table;
	struct parties cgroups = {};

	for (size_t i = 0; i < stalls->nr; i++) {
		const struct stall *line = &stalls->lines[i];
		u64 id = line->behind ? line->holder.cgroup : line->who.cgroup;

		parties_add(&cgroups, &(struct psiscope_who){ .cgroup = id }, line->ns);
	}
	parties_rank(&cgroups);
	for (size_t i = 0; i < cgroups.nr && cgroups.list[i].ns >= STALLED_NS &&
			   table->nr + inquiry->nr_wanted < FOLLOWED; i++)
		want_id(inquiry, cgroups.list[i].who.cgroup);
	free(cgroups.list);
	return follow_wanted(inquiry);
}

static int stalls_so_far(const struct inquiry *inquiry, struct stalls *stalls)
{
	int err = sample_stalls(stalls, inquiry->opts->src);

	stalls_subtract(stalls, &inquiry->before);
	return err;
}

int inquiry_sweep(struct inquiry *inquiry)
{
	struct cgroup_table *table = &inquiry->scene->table;

	if (!inquiry->crowded)
		return sample_cgroups(table, inquiry->opts->src);
	for (size_t i = 0; i < table->nr; i++)
		add_wanted(inquiry, &table->entries[i].group);
	return read_wanted(inquiry, SWEEP_SOME);
}

/*
 * The stalls enclose the pressure, so that they account for all of it. What is
 * slow to read lies outside both, so that little of either is our own doing.
 */
int inquiry_begin(struct inquiry *inquiry)
{
	struct evidence *evidence = &inquiry->scene->evidence;
	const struct options *opts = inquiry->opts;

	if (opts->src->gives & SOURCE_STALLS) {
		evidence->has_stalls = !sample_stalls(&inquiry->before, opts->src);
		inquiry->no_stalls = evidence->has_stalls ? NULL : xstrdup(failure());
	}
	if (inquiry->crowded) {
		host_lineage(&inquiry->host, opts->group.path, want, inquiry);
		want(&opts->group, inquiry);
	}
	if (inquiry->local)
		host_begin_threads(&inquiry->host, evidence->has_stalls ? THREADS_NS : 0,
				   inquiry->crowded ? want : NULL, inquiry);

	if (evidence->has_stalls && sample_stalls(&inquiry->before, opts->src))
		return -1;
	if (inquiry->crowded ? follow_wanted(inquiry) : inquiry_sweep(inquiry))
		return -1;
	if (inquiry->local)
		host_begin_usage(&inquiry->host, &inquiry->scene->table);
	return 0;
}

int inquiry_look(struct inquiry *inquiry)
{
	struct stalls stalls = {};
	int err;

	if (!inquiry->crowded || !inquiry->scene->evidence.has_stalls)
		return 0;
	err = stalls_so_far(inquiry, &stalls) ?: follow_stalled(inquiry, &stalls);
	host_begin_usage(&inquiry->host, &inquiry->scene->table);
	stalls_free(&stalls);
	return err;
}

int inquiry_end(struct inquiry *inquiry)
{
	struct evidence *evidence = &inquiry->scene->evidence;

	if (inquiry_sweep(inquiry) ||
	    (evidence->has_stalls && stalls_so_far(inquiry, &evidence->stalls)) ||
	    (inquiry->crowded && follow_stalled(inquiry, &evidence->stalls)))
		return -1;
	if (inquiry->local)
		host_end(&inquiry->host, &inquiry->scene->table, !inquiry->crowded, evidence);
	return 0;
}
