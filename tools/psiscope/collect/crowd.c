// SPDX-License-Identifier: GPL-2.0
/* Of very many cgroups, a short run follows only those whose tasks are seen to run or stall. */
#include "collect.h"
#include "util/util.h"

/* No more than this many at once, to leave room for those that stall later; and in all. */
#define WANTED_MAX	48
#define FOLLOWED_MAX	96
/* A cgroup is followed once one of its tasks has stalled for this long. */
#define STALLED_NS	NSEC_PER_MSEC

void crowd_want(struct collector *c, const struct psiscope_group *group)
{
	struct psiscope_group *wanted;

	for_each_of(other, c->wanted, c->nr_wanted) {
		if (other->id == group->id)
			return;
	}
	if (!group->id || frame_find(&c->frame, group->id) || c->nr_wanted == WANTED_MAX)
		return;
	wanted = APPEND(c->wanted, c->nr_wanted);
	*wanted = *group;
	wanted->path = xstrdup(group->path);
}

/* The root comes first, and each cgroup after its parent. */
void crowd_want_path(struct collector *c, const char *path)
{
	struct psiscope_group group = { .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	char *prefix = xstrdup(path);

	crowd_want(c, &group);
	for (size_t len = 1, all = strlen(path); len <= all; len++) {
		u64 id;

		if (len > 1 && len < all && path[len] != '/')
			continue;
		snprintf(prefix, len + 1, "%s", path);
		id = hierarchy_id_at(&c->hierarchy, prefix);
		if (id != group.id)
			group = (struct psiscope_group){ .id = id,
							 .parent = group.id,
							 .path = prefix };
		crowd_want(c, &group);
	}
	free(prefix);
}

void crowd_want_cgroup_of(struct collector *c, u32 tid)
{
	const char *path = hierarchy_path_of(&c->hierarchy, tid);

	if (path)
		crowd_want_path(c, path);
}

static int longest_first(const void *left, const void *right)
{
	const struct stall *const *a = left, *const *b = right;

	return compare((*b)->ns, (*a)->ns);
}

/* Those that stalled most come first. Their holders are wanted for their paths. */
void crowd_want_stalled(struct collector *c, const struct stalls *stalls)
{
	const struct stall **lines = NULL;
	size_t nr = 0;

	for_each_of(line, stalls->lines, stalls->nr) {
		if (line->ns >= STALLED_NS)
			*APPEND(lines, nr) = line;
	}
	SORT(lines, nr, longest_first);
	for (size_t i = 0; i < nr && c->frame.nr_tracks + c->nr_wanted < FOLLOWED_MAX; i++) {
		crowd_want(c, &(struct psiscope_group){ .id = lines[i]->who.cgroup, .path = "" });
		crowd_want(c,
			   &(struct psiscope_group){ .id = lines[i]->holder.cgroup, .path = "" });
	}
	free((void *)lines);
}
