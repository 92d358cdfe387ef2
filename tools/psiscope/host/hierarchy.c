// SPDX-License-Identifier: GPL-2.0
/* Between the paths that the kernel gives for cgroups, and the directories that are mounted. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"
#include "source/cgroup.h"
#include "util/util.h"

/* mountinfo has a space or a backslash as a backslash and three octal digits. */
static void unescape(char *text)
{
	char *to = text;

	for (; *text; text++, to++) {
		*to = *text;
		if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
			*to = (char)((text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0'));
			text += 3;
		}
	}
	*to = '\0';
}

/*
 * What is mounted on @mount may be a part of the hierarchy. The
 * last such mount covers the others.
 */
static char *mounted_part(const char *mount)
{
	FILE *mounts = fopen("/proc/self/mountinfo", "re");
	char *root, *dir, *part = xstrdup("");

	if (!mounts)
		return part;
	while (fscanf(mounts, "%*d %*d %*s %ms %ms %*[^\n]", &root, &dir) == 2) {
		unescape(root);
		unescape(dir);
		if (!strcmp(dir, mount)) {
			free(part);
			part = xstrdup(root);
		}
		free(root);
		free(dir);
	}
	fclose(mounts);
	if (!strcmp(part, "/"))
		*part = '\0';
	return part;
}

void hierarchy_open(struct hierarchy *hierarchy)
{
	*hierarchy->mount = '\0';
	find_mount("cgroup2", hierarchy->mount);
	hierarchy->top = open(hierarchy->mount, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	hierarchy->top_path = mounted_part(hierarchy->mount);
}

void hierarchy_close(struct hierarchy *hierarchy)
{
	if (hierarchy->top >= 0)
		close(hierarchy->top);
	free(hierarchy->top_path);
}

/* A path as the kernel gives it, from the top of the mount; or NULL if it is outside that. */
static const char *from_top(const struct hierarchy *hierarchy, const char *path)
{
	if (!path || !begins(path, hierarchy->top_path))
		return NULL;
	path += strlen(hierarchy->top_path);
	if (!*path)
		return "/";
	/* In a cgroup namespace, the path of an outsider begins with "/..". */
	if (*path != '/' || begins(path, "/../") || !strcmp(path, "/.."))
		return NULL;
	return path;
}

const char *hierarchy_path_of(const struct hierarchy *hierarchy, u32 tid)
{
	return from_top(hierarchy, task_cgroup(tid));
}

u64 hierarchy_id_at(const struct hierarchy *hierarchy, const char *path)
{
	struct stat st;

	if (!path || fstatat(hierarchy->top, path + strspn(path, "/"), &st, AT_EMPTY_PATH))
		return 0;
	return st.st_ino;
}

int name_cgroup_of(u32 pid, char name[PATH_MAX])
{
	struct hierarchy hierarchy;
	struct task task;
	u64 id;

	if (!task_read(&task, pid))
		return fail("there is no process %u", pid);
	hierarchy_open(&hierarchy);
	id = hierarchy_id_at(&hierarchy, hierarchy_path_of(&hierarchy, pid));
	*name = '\0';
	if (id)
		snprintf(name, PATH_MAX, "%llu", id);
	else if (hierarchy.top < 0)
		snprintf(name, PATH_MAX, "%s", text_or(task_cgroup(pid), ""));
	hierarchy_close(&hierarchy);
	if (!*name)
		return fail("process %u is in no cgroup of the v2 hierarchy that is in view", pid);
	return 0;
}

int hierarchy_open_cgroup(const struct hierarchy *hierarchy, const struct psiscope_group *group)
{
	struct psiscope_group within = { .id = group->id,
					 .path = from_top(hierarchy, group->path) };
	int dir = open_cgroup(hierarchy->top, group);

	/*
	 * The pressure files' paths are from the top of the mount,
	 * and the other sources' are not.
	 */
	if (dir < 0 && within.path)
		dir = open_cgroup(hierarchy->top, &within);
	return dir;
}

void hierarchy_read_ids(const struct hierarchy *hierarchy, const struct psiscope_group *group,
			const char *name, struct ids *ids)
{
	int dir = hierarchy_open_cgroup(hierarchy, group);

	if (dir < 0)
		return;
	ids_parse(ids, text_file(dir, name));
	close(dir);
}

/* Each line of a task's "cgroup" but the last lists the controllers of a version 1 hierarchy. */
u32 hierarchy_hidden(const struct hierarchy *hierarchy)
{
	static const char *const in_version_1[NR_CONTROLLERS] = {
		[CONTROLLER_CPU]	= "cpu",
		[CONTROLLER_CPUSET]	= "cpuset",
		[CONTROLLER_MEMORY]	= "memory",
		[CONTROLLER_IO]		= "blkio",
		[CONTROLLER_PIDS]	= "pids",
	};
	char *lines = text_file(AT_FDCWD, "/proc/self/cgroup"), *line;
	u32 hidden = 0;

	if (*lines && hierarchy_id_at(hierarchy, "/") != PSISCOPE_ROOT_CGROUP)
		return BIT(NR_CONTROLLERS) - 1;
	while ((line = strsep(&lines, "\n")) && *line) {
		char *names, *name;

		strsep(&line, ":");
		for (names = strsep(&line, ":"); (name = strsep(&names, ","));) {
			for (int i = 0; i < NR_CONTROLLERS; i++) {
				if (!strcmp(name, in_version_1[i]))
					hidden |= BIT(i);
			}
		}
	}
	return hidden;
}
