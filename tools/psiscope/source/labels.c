// SPDX-License-Identifier: GPL-2.0
#include <glob.h>

#include "labels.h"
#include "model/names.h"
#include "util/util.h"

static char *copy_until(const char *text, const char *ends)
{
	char *copy = xstrdup(text);

	copy[strcspn(copy, ends)] = '\0';
	return copy;
}

/* The string that follows @key in a file of JSON. No runtime takes a name that needs escapes. */
static char *string_after(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char *text = NULL, *found = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) > 0 && strstr(text, key))
		found = copy_until(strstr(text, key) + strlen(key), "\"");
	fclose(file);
	free(text);
	return found;
}

/* The name of the first file that fits @pattern, or NULL. */
static char *first_name(const char *pattern)
{
	char *name = NULL;
	glob_t found;

	if (!glob(pattern, 0, NULL, &found))
		name = xstrdup(strrchr(found.gl_pathv[0], '/') + 1);
	globfree(&found);
	return name;
}

static char *name_by_docker(const char *id)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/var/lib/docker/containers/%.*s/config.v2.json",
		 CONTAINER_ID_LEN, id);
	return string_after(path, "\"Name\":\"/");
}

static char *name_by_podman(const char *id)
{
	char key[2 * CONTAINER_ID_LEN];

	snprintf(key, sizeof(key), "\"id\":\"%.*s\",\"names\":[\"", CONTAINER_ID_LEN, id);
	return string_after("/var/lib/containers/storage/overlay-containers/containers.json", key);
}

/* The kubelet has a link POD_NAMESPACE_CONTAINER-ID.log for each container. */
static void container_by_kubelet(const char *id, char **container, char **pod)
{
	char pattern[PATH_MAX], *link;

	snprintf(pattern, sizeof(pattern), "/var/log/containers/*_*_*-%.*s.log", CONTAINER_ID_LEN,
		 id);
	link = first_name(pattern);
	if (!link)
		return;
	*strrchr(link, '-') = '\0';
	*container = xstrdup(strrchr(link, '_') + 1);
	*pod = copy_until(link, "_");
	free(link);
}

/* And a directory NAMESPACE_POD_UID for each pod. A slice has "_" for the uid's "-". */
static void pod_by_kubelet(const char *uid, char **pod)
{
	char pattern[PATH_MAX], *dir;
	int len = snprintf(pattern, sizeof(pattern), "/var/log/pods/*_*_");

	snprintf(pattern + len, sizeof(pattern) - len, "%.*s", (int)strcspn(uid, "."), uid);
	for (char *dash = pattern + len; (dash = strchr(dash, '_'));)
		*dash = '-';
	dir = first_name(pattern);
	if (dir)
		*pod = copy_until(strchr(dir, '_') + 1, "_");
	free(dir);
}

void labels_find(const char *component, char **container, char **pod)
{
	const char *id = container_id(component), *uid = pod_uid(component);
	char *name;

	if (!id) {
		if (uid)
			pod_by_kubelet(uid, pod);
		return;
	}
	name = name_by_docker(id);
	if (!name)
		name = name_by_podman(id);
	if (name)
		*container = name;
	else
		container_by_kubelet(id, container, pod);
}
