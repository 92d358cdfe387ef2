// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cgroup.h"
#include "cgroup_match.h"
#include "cgroup_tree.h"
#include "text/line.h"
#include "util/util.h"

#define USUAL_MOUNT	"/sys/fs/cgroup"

bool find_mount(const char *type, char dir[PATH_MAX])
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;

	if (!mounts)
		return false;
	do {
		entry = getmntent(mounts);
	} while (entry && strcmp(entry->mnt_type, type) != 0);
	if (entry)
		snprintf(dir, PATH_MAX, "%s", entry->mnt_dir);
	endmntent(mounts);
	return entry;
}

int open_cgroup(int top, const struct psiscope_group *group)
{
	const char *below = group->path + strspn(group->path, "/");
	int dir = openat(top, *below ? below : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat st;

	if (dir < 0 || (!fstat(dir, &st) && st.st_ino == group->id))
		return dir;
	close(dir);
	return -1;
}

/* @name as the module would print it. The caller frees the result. */
static char *normalize(const char *name)
{
	char *path = xzalloc(strlen(name) + 2), *end = path;
	size_t mount = strlen(USUAL_MOUNT);

	/* As in /proc/PID/cgroup. */
	if (!strncmp(name, "0::/", 4))
		name += 3;
	while (*(name += strspn(name, "/"))) {
		size_t len = strcspn(name, "/");

		*end++ = '/';
		end = mempcpy(end, name, len);
		name += len;
	}
	if (!strncmp(path, USUAL_MOUNT, mount) && (!path[mount] || path[mount] == '/'))
		memmove(path, path + mount, strlen(path + mount) + 1);
	if (!*path)
		memcpy(path, "/", 2);
	return path;
}

/* The magic number of the file system on which @base@path is a directory, or 0. */
static long probe(const char *base, const char *path, u64 *id)
{
	char full[2 * PATH_MAX];
	struct statfs fs;
	struct stat st;

	snprintf(full, sizeof(full), "%s%s", base, path);
	if (stat(full, &st) || !S_ISDIR(st.st_mode) || statfs(full, &fs))
		return 0;
	*id = st.st_ino;
	return fs.f_type;
}

static int consider(const struct psiscope_group *group, int dir, void *match)
{
	cgroup_match_add(match, group);
	return 0;
}

/* Returns as cgroup_match_choose() does. */
static int match_directory(struct cgroup_match *match, const char *mount, u64 *id)
{
	struct cgroup_tree tree = { .mount = mount, .visit = consider, .arg = match };
	struct psiscope_group group;
	int found;

	cgroup_tree_walk(&tree);
	found = cgroup_match_choose(match, &group);
	if (found > 0) {
		*id = group.id;
		free((char *)group.path);
	}
	return found;
}

static int stat_path(struct cgroup_match *match, const char *path, u64 *id)
{
	const char *name = match->name;
	char mount[PATH_MAX], v1[PATH_MAX];
	bool mounted = find_mount("cgroup2", mount);
	long direct = *name == '/' ? probe("", name, id) : 0;
	int found;

	if (direct == CGROUP2_SUPER_MAGIC)
		return 0;
	if (direct != CGROUP_SUPER_MAGIC && mounted &&
	    probe(mount, path, id) == CGROUP2_SUPER_MAGIC)
		return 0;
	found = mounted && direct != CGROUP_SUPER_MAGIC ? match_directory(match, mount, id) : 0;
	if (found)
		return found < 0 ? -1 : 0;
	if (direct == CGROUP_SUPER_MAGIC || probe(USUAL_MOUNT, path, id) == CGROUP_SUPER_MAGIC ||
	    (strcmp(path, "/") != 0 && find_mount("cgroup", v1) && probe(v1, path, id)))
		return fail("%s is on a cgroup v1 hierarchy, which has no PSI; %s", name,
			    "to find a task's v2 cgroup, type: grep ^0:: /proc/PID/cgroup");
	if (mounted) {
		set_failure("there is no cgroup %s", path);
		cgroup_match_suggest(match);
		return fail("%s; to list all cgroups, type: find %s -type d", failure(), mount);
	}
	*id = 0;
	return 0;
}

int cgroup_stat(const char *name, u64 *id)
{
	struct cgroup_match match = { .name = name };
	char mount[PATH_MAX];
	int result = 0;

	if (!parse_u64(name, id)) {
		char *path = normalize(name);

		result = stat_path(&match, path, id);
		free(path);
	} else if (*id > U32_MAX && find_mount("cgroup2", mount)) {
		/* A container's id may be all digits, and no kernel has made so many cgroups. */
		result = match_directory(&match, mount, id);
	}
	cgroup_match_free(&match);
	return result < 0 ? -1 : 0;
}

/* @path is NULL for a number, which a recording of several boots may have for more than one. */
struct search {
	struct cgroup_match match;
	char *path;
	struct psiscope_group *found;
	u64 passed;
};

static int match(const struct psiscope_group *group,
		 const struct psiscope_snapshot *snap, void *arg)
{
	struct search *search = arg;

	search->passed++;
	if (search->match.name && (!search->path || strcmp(group->path, search->path) != 0)) {
		cgroup_match_add(&search->match, group);
		return 0;
	}
	*search->found = *group;
	search->found->path = xstrdup(group->path);
	return 1;
}

static int refuse_name(const struct source *src, const struct search *search)
{
	const char *name = search->match.name;

	if (src->ops->frame)
		set_failure("there is no cgroup %s in the recording; %s", name,
			    "'psiscope episodes' lists those that stalled");
	else if (search->passed == 1)
		set_failure("there is no cgroup %s: the source has one group; leave out --cgroup",
			    name);
	else
		set_failure("there is no cgroup %s among the source's %llu; %s", name,
			    search->passed, "'psiscope top' lists those under pressure");
	cgroup_match_suggest(&search->match);
	return -1;
}

int cgroup_search(struct source *src, const char *name, struct psiscope_group *group)
{
	struct search search = { .match.name = name, .found = group };
	int found;
	u64 id;

	search.path = name && !parse_u64(name, &id) ? normalize(name) : NULL;
	found = src->ops->groups(src, match, &search);
	if (!found)
		found = cgroup_match_choose(&search.match, group);
	if (!found)
		found = refuse_name(src, &search);
	cgroup_match_free(&search.match);
	free(search.path);
	return found < 0 ? -1 : 0;
}

int cgroup_find(struct source *src, const char *name, struct psiscope_group *group)
{
	if (src->ops->find)
		return src->ops->find(src, name, group);
	return cgroup_search(src, name, group);
}
