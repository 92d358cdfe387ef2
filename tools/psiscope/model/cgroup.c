// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "cgroup.h"
#include "util/util.h"

static void *table;
static u64 last_key;

static int by_path(const void *left, const void *right)
{
	const struct cgroup *a = left, *b = right;

	if (a->system != b->system)
		return compare(a->system, b->system);
	return strcmp(a->path, b->path);
}

struct cgroup *cgroup_hold(struct cgroup *cgroup)
{
	cgroup->users++;
	return cgroup;
}

struct cgroup *cgroup_get(const char *path, bool system, struct cgroup *parent)
{
	const struct cgroup wanted = { .path = (char *)path, .system = system };
	struct cgroup **found = tfind(&wanted, &table, by_path), *cgroup;

	if (found)
		return cgroup_hold(*found);
	cgroup = xzalloc(sizeof(*cgroup));
	cgroup->path = xstrdup(path);
	cgroup->system = system;
	cgroup->key = ++last_key;
	if (parent)
		cgroup->parent = cgroup_hold(parent);
	return cgroup_hold(xtsearch(cgroup, &table, by_path));
}

struct cgroup *cgroup_below(struct cgroup *above, const char *path)
{
	struct cgroup *cgroup = cgroup_hold(above);
	char *prefix = xstrdup(path);

	for (size_t len = strnlen(path, strlen(cgroup->path)); path[len];) {
		struct cgroup *parent = cgroup;

		len += 1 + strcspn(path + len + 1, "/");
		prefix[len] = '\0';
		cgroup = cgroup_get(prefix, false, parent);
		prefix[len] = path[len];
		cgroup_put(parent);
	}
	free(prefix);
	return cgroup;
}

static void relabel(char **label, const char *name)
{
	if (!name || !*name)
		return;
	free(*label);
	*label = xstrdup(name);
}

void cgroup_label(struct cgroup *cgroup, const char *container, const char *pod)
{
	relabel(&cgroup->container, container);
	relabel(&cgroup->pod, pod);
}

void cgroup_put(struct cgroup *cgroup)
{
	while (cgroup && !--cgroup->users) {
		struct cgroup *parent = cgroup->parent;

		tdelete(cgroup, &table, by_path);
		free(cgroup->path);
		free(cgroup->container);
		free(cgroup->pod);
		free(cgroup);
		cgroup = parent;
	}
}

static bool key_is_below(const void *element, const void *cgroup)
{
	return (**(const struct cgroup *const *const *)element)->key <
	       ((const struct cgroup *)cgroup)->key;
}

size_t cgroup_place(const void *list, size_t nr, const struct cgroup *cgroup)
{
	return lower_bound(cgroup, list, nr, sizeof(void *), key_is_below);
}

bool path_within(const char *path, const char *top)
{
	size_t len = strlen(top);

	return len == 1 || (!strncmp(path, top, len) && (!path[len] || path[len] == '/'));
}
