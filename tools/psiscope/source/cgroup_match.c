// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cgroup_match.h"
#include "labels.h"
#include "model/names.h"
#include "text/line.h"
#include "util/util.h"

#define HEX		"0123456789abcdef"
/* The least of a container's id that will do; more, if it could be a cgroup's id. */
#define PREFIX_MIN	4
#define DIGITS_MIN	12
/* Any two words that are shorter than this are within a typing error of each other. */
#define SPELLING_MIN	4

static const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (slash)
		return slash + 1;
	return path;
}

static bool is_unit(const char *last, const char *name)
{
	return begins(last, name) && is_unit_type(last + strlen(name));
}

/* As "postgresql@15-main.service" is of "postgresql", and of "postgresql.service". */
static bool is_instance(const char *last, const char *name)
{
	const char *type = strrchr(last, '.');
	size_t len = strcspn(last, "@");

	if (!last[len] || !is_unit_type(type) || strncmp(last, name, len) != 0)
		return false;
	return !name[len] || !strcmp(name + len, type);
}

/* By the names that are printed for it. */
static bool is_called(const char *path, const char *name)
{
	struct cgroup cgroup = { .path = (char *)path };
	const char *last = last_component(path);
	struct names names;
	bool called;

	labels_find(last, &cgroup.container, &cgroup.pod);
	names_of(&names, &cgroup);
	if (pod_uid(last))
		called = !strcmp(names.pod, name);
	else
		called = !strcmp(names.container, name) && strcmp(last, "container") != 0;
	free(cgroup.container);
	free(cgroup.pod);
	return called && !*names.rest;
}

static bool is_container(const char *last, const char *name, size_t least)
{
	const char *id = container_id(last);
	size_t len = strlen(name);

	return id && len >= least && strspn(name, HEX) == len && begins(id, name);
}

/* Copy the last component of @path, without ".service" or the like and any container's id. */
static void copy_stem(char stem[NAME_MAX + 1], const char *path)
{
	const char *id;
	char *type;

	snprintf(stem, NAME_MAX + 1, "%s", last_component(path));
	type = strrchr(stem, '.');
	if (is_unit_type(type))
		*type = '\0';
	id = container_id(stem);
	if (id)
		stem[id - stem] = '\0';
}

/* Whether the words differ in no more than two neighbouring letters, as "nginx" and "ngnix" do. */
static bool is_misspelt(const char *a, const char *b)
{
	size_t len_a = strlen(a), len_b = strlen(b), same = 0;

	if (MIN(len_a, len_b) < SPELLING_MIN)
		return false;
	while (a[same] && a[same] == b[same])
		same++;
	while (MIN(len_a, len_b) > same && a[len_a - 1] == b[len_b - 1]) {
		len_a--;
		len_b--;
	}
	return MAX(len_a, len_b) - same <= 2;
}

static enum fit fit_of_stems(const char *path, const char *name)
{
	char real[NAME_MAX + 1], typed[NAME_MAX + 1];

	copy_stem(real, path);
	copy_stem(typed, name);
	if (*typed && strcasestr(real, typed))
		return NEAR_PART;
	if (is_misspelt(real, typed))
		return NEAR_SPELLING;
	return NR_FITS;
}

static enum fit fit_of_path(const char *path, const char *name)
{
	const char *last = last_component(path);
	const char *end = path + strlen(path) - MIN(strlen(path), strlen(name));
	bool same_end = end > path && !strcmp(end, name);

	if (!*name)
		return NR_FITS;
	if (same_end && (*end == '/' || end[-1] == '/'))
		return FIT_COMPONENTS;
	if (is_unit(last, name))
		return FIT_UNIT;
	if (is_instance(last, name))
		return FIT_INSTANCE;
	if (is_container(last, name, PREFIX_MIN) || is_called(path, name))
		return FIT_CONTAINER;
	if (same_end)
		return NEAR_END;
	return fit_of_stems(path, name);
}

/* Returns NR_FITS if @group is nothing like @name. */
static enum fit fit_of(const struct psiscope_group *group, const char *name)
{
	const char *last = last_component(group->path);
	size_t len = strlen(name);
	enum fit fit;
	char *trimmed;
	u64 id;

	if (parse_u64(name, &id)) {
		if (id == group->id)
			return FIT_ID;
		if (is_container(last, name, DIGITS_MIN))
			return FIT_CONTAINER;
		if (!strcmp(last, name) || is_container(last, name, PREFIX_MIN))
			return NEAR_END;
		return NR_FITS;
	}

	trimmed = xstrdup(name);
	while (len && trimmed[len - 1] == '/')
		trimmed[--len] = '\0';
	fit = fit_of_path(group->path, trimmed);
	free(trimmed);
	return fit;
}

void cgroup_match_add(struct cgroup_match *match, const struct psiscope_group *group)
{
	enum fit fit = fit_of(group, match->name);
	struct candidates *list;

	if (fit == NR_FITS)
		return;
	list = &match->fits[fit];
	for (size_t i = 0; i < list->nr; i++) {
		if (!strcmp(list->groups[i].path, group->path))
			return;
	}
	if (list->nr == CANDIDATES_MAX) {
		list->more = true;
		return;
	}
	list->groups[list->nr] = *group;
	list->groups[list->nr++].path = xstrdup(group->path);
}

static void clear(struct candidates *list)
{
	while (list->nr)
		free((char *)list->groups[--list->nr].path);
	list->more = false;
}

static size_t count(const struct cgroup_match *match, enum fit first, enum fit last)
{
	size_t nr = 0;

	for (enum fit fit = first; fit <= last; fit++)
		nr += match->fits[fit].nr;
	return nr;
}

/* Add the paths that fit in the ways from @first to @last to the message of the latest fail(). */
static void list_paths(const struct cgroup_match *match, enum fit first, enum fit last)
{
	const char *separator = " ";
	bool more = false;

	for (enum fit fit = first; fit <= last; fit++) {
		const struct candidates *list = &match->fits[fit];

		for (size_t i = 0; i < list->nr; i++) {
			set_failure("%s%s%s", failure(), separator, list->groups[i].path);
			separator = ", ";
		}
		more |= list->more;
	}
	if (more)
		set_failure("%s and more", failure());
}

int cgroup_match_choose(struct cgroup_match *match, struct psiscope_group *group)
{
	/* An id, or a unit's name, keeps its meaning whatever id a container is given. */
	if (match->fits[FIT_ID].nr || match->fits[FIT_UNIT].nr)
		clear(&match->fits[FIT_CONTAINER]);
	if (count(match, FIT_ID, FIT_UNIT))
		clear(&match->fits[FIT_INSTANCE]);

	if (count(match, FIT_ID, FIT_CONTAINER) > 1) {
		set_failure("%s could be any of these cgroups:", match->name);
		list_paths(match, FIT_ID, FIT_CONTAINER);
		return fail("%s; give more of the path", failure());
	}
	for (enum fit fit = FIT_ID; fit <= FIT_CONTAINER; fit++) {
		if (!match->fits[fit].nr)
			continue;
		*group = match->fits[fit].groups[0];
		group->path = xstrdup(group->path);
		if (fit != FIT_ID)
			notice("%s is cgroup %s", match->name, group->path);
		return 1;
	}
	return 0;
}

void cgroup_match_suggest(const struct cgroup_match *match)
{
	if (!count(match, NEAR_END, NEAR_SPELLING))
		return;
	add_to_failure("Similar names:");
	list_paths(match, NEAR_END, NEAR_SPELLING);
}

void cgroup_match_free(struct cgroup_match *match)
{
	for (enum fit fit = 0; fit < NR_FITS; fit++)
		clear(&match->fits[fit]);
}
