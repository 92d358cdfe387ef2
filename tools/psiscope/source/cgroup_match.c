// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cgroup_match.h"
#include "text/line.h"
#include "util/util.h"

#define HEX		"0123456789abcdef"
#define CONTAINER_LEN	64
/* The least of a container's id that will do; more, if it could be a cgroup's id. */
#define PREFIX_MIN	4
#define DIGITS_MIN	12

enum closeness { UNLIKE, SAME_END, SAME_CONTAINER, SAME_UNIT, SAME_COMPONENTS, SAME_ID };

static bool is_unit(const char *last, const char *name, size_t len)
{
	static const char *const types[] = {
		".service", ".scope", ".slice", ".socket", ".mount", NULL
	};

	return !strncmp(last, name, len) && name_index(types, last + len) >= 0;
}

/* As in "docker-ID.scope" or "/docker/ID". Podman and CRI-O name the monitor's cgroup by it too. */
static bool is_container(const char *last, const char *name, size_t len)
{
	if (len < PREFIX_MIN || strspn(name, HEX) < len || strstr(last, "conmon-"))
		return false;
	for (const char *at = last; at; at = strpbrk(at, "-:")) {
		at += strspn(at, "-:");
		if (strspn(at, HEX) == CONTAINER_LEN && !strncmp(at, name, len))
			return true;
	}
	return false;
}

static enum closeness closeness_of(const struct psiscope_group *group, const char *name)
{
	const char *path = group->path, *last = strrchr(path, '/'), *end;
	size_t len = strlen(name), all = strlen(path);
	u64 id;

	last = last ? last + 1 : path;
	if (parse_u64(name, &id))
		return id == group->id ? SAME_ID :
		       len >= DIGITS_MIN && is_container(last, name, len) ? SAME_CONTAINER : UNLIKE;

	while (len && name[len - 1] == '/')
		len--;
	end = len && len < all && !strncmp(path + all - len, name, len) ? path + all - len : NULL;
	if (end && (*end == '/' || end[-1] == '/'))
		return SAME_COMPONENTS;
	if (len && is_unit(last, name, len))
		return SAME_UNIT;
	if (is_container(last, name, len))
		return SAME_CONTAINER;
	return end ? SAME_END : UNLIKE;
}

void cgroup_match_drop(struct cgroup_match *match)
{
	while (match->nr)
		free((char *)match->candidates[--match->nr].path);
	match->more = false;
}

void cgroup_match_add(struct cgroup_match *match, const struct psiscope_group *group)
{
	int closeness = closeness_of(group, match->name);

	if (!closeness || closeness < match->closeness)
		return;
	if (closeness > match->closeness)
		cgroup_match_drop(match);
	match->closeness = closeness;
	for (size_t i = 0; i < match->nr; i++) {
		if (!strcmp(match->candidates[i].path, group->path))
			return;
	}
	match->more |= match->nr == CANDIDATES_MAX;
	if (match->nr < CANDIDATES_MAX) {
		match->candidates[match->nr] = *group;
		match->candidates[match->nr++].path = xstrdup(group->path);
	}
}

int cgroup_match_end(struct cgroup_match *match, struct psiscope_group *group)
{
	if (match->nr == 1) {
		*group = *match->candidates;
		if (match->closeness != SAME_ID)
			notice("%s is cgroup %s", match->name, group->path);
		return 1;
	}
	if (!match->nr)
		return 0;

	set_failure("%s could be any of these cgroups:", match->name);
	for (size_t i = 0; i < match->nr; i++)
		set_failure("%s%s %s", failure(), i ? "," : "", match->candidates[i].path);
	set_failure("%s%s; give more of the path", failure(), match->more ? " and more" : "");
	cgroup_match_drop(match);
	return -1;
}
