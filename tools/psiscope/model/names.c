// SPDX-License-Identifier: GPL-2.0
#include "names.h"
#include "util/util.h"

#define HEX		"0123456789abcdef"
#define UNIT_LETTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:-_.\\@"
/* As the runtimes' own commands print them. */
#define SHORT_ID	12
#define SHORT_UID	8

bool is_unit_type(const char *suffix)
{
	static const char *const types[] = {
		".service", ".scope", ".slice", ".socket", ".mount", ".swap", NULL
	};

	return suffix && name_index(types, suffix) >= 0;
}

const char *container_id(const char *component)
{
	/* Podman and CRI-O name the cgroup of a container's monitor by its id too. */
	if (strstr(component, "conmon-"))
		return NULL;
	for (const char *at = component; at; at = strpbrk(at, "-:")) {
		at += strspn(at, "-:");
		if (strspn(at, HEX) == CONTAINER_ID_LEN)
			return at;
	}
	return NULL;
}

const char *pod_uid(const char *component)
{
	for (const char *at = component; (at = strstr(at, "pod")); at++) {
		size_t len = strspn(at + strlen("pod"), HEX "-_");

		/* That of a static pod is a hash, without the four dashes. */
		if (len == POD_UID_LEN || len == POD_UID_LEN - 4)
			return at + strlen("pod");
	}
	return NULL;
}

static bool take_container(struct names *names, const char *component)
{
	static const char *const prefixes[] = { "crun-", "runc-", "lxc.payload." };
	const char *id = container_id(component);

	if (id) {
		snprintf(names->container, SHORT_ID + 1, "%s", id);
		return true;
	}
	for_each_of(prefix, prefixes, ARRAY_SIZE(prefixes)) {
		char *type;

		if (!begins(component, *prefix))
			continue;
		snprintf(names->container, NAME_MAX + 1, "%s", component + strlen(*prefix));
		type = strrchr(names->container, '.');
		if (type && !strcmp(type, ".scope"))
			*type = '\0';
		else if (strchr(*prefix, '-'))
			*names->container = '\0';
		return *names->container;
	}
	return false;
}

/* Returns whether units can lie below this one: systemd delegates the cgroups of all others. */
static bool take_unit(struct names *names, const char *component)
{
	if (begins(names->unit, "user@")) {
		names->of_user = true;
		names->uid = (u32)strtoul(names->unit + strlen("user@"), NULL, 10);
	}
	/* systemd puts a "_" before a name that could be taken for a control file's. */
	snprintf(names->unit, NAME_MAX + 1, "%s", component + (*component == '_'));
	return !strcmp(strrchr(component, '.'), ".slice") || begins(component, "user@");
}

/* The names that were found on the machine's disk take the place of ids. */
static void take_labels(struct names *names, const struct cgroup *cgroup)
{
	const char *container = NULL, *pod = NULL;

	for (; cgroup; cgroup = cgroup->parent) {
		container = text_or(container, cgroup->container);
		pod = text_or(pod, cgroup->pod);
	}
	if (*names->container && container)
		snprintf(names->container, NAME_MAX + 1, "%s", container);
	if (pod)
		snprintf(names->pod, NAME_MAX + 1, "%s", pod);
}

void names_of(struct names *names, const struct cgroup *cgroup)
{
	const char *at = cgroup->path;
	bool among_units = true;

	*names = (struct names){ .rest = at };
	while (*at == '/' && at[1]) {
		size_t len = strcspn(at + 1, "/");
		char component[NAME_MAX + 1];

		snprintf(component, sizeof(component), "%.*s", (int)len, at + 1);
		at += len + 1;
		if (take_container(names, component)) {
			names->rest = at;
		} else if (pod_uid(component)) {
			snprintf(names->pod, SHORT_UID + 1, "%s", pod_uid(component));
			names->rest = at;
		} else if (among_units && is_unit_type(strrchr(component, '.')) &&
			   strspn(component, UNIT_LETTERS) == len) {
			among_units = take_unit(names, component);
			names->rest = at;
		} else {
			among_units = false;
		}
		names->of_runtime |= !!strstr(component, "kubepods");
		if (*names->container || *names->pod) {
			names->of_runtime = true;
			among_units = false;
			*names->unit = '\0';
		}
	}
	/* crun moves a container's tasks one level down. */
	if (*names->container && !strcmp(names->rest, "/container"))
		names->rest = "";
	if (names->of_runtime)
		take_labels(names, cgroup);
}
