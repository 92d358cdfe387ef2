/* SPDX-License-Identifier: GPL-2.0 */
/* What a cgroup's path says of the unit, container or pod that it stands for. */
#ifndef PSISCOPE_MODEL_NAMES_H
#define PSISCOPE_MODEL_NAMES_H

#include <limits.h>

#include "cgroup.h"

#define CONTAINER_ID_LEN	64
#define POD_UID_LEN		36

/**
 * struct names - of one cgroup; each is "" if there is none
 * @unit: the unit that it is or lies in, unless it is a container's or a pod's
 * @of_user: whether that unit belongs to the service manager of the user @uid
 * @uid: that user
 * @container: the container that it is or lies in: its name, or else the start of its id
 * @pod: likewise
 * @rest: the part of its path that lies below the last of these; all of it if there is none
 * @of_runtime: whether a container runtime or the kubelet sets its limits
 */
struct names {
	char unit[NAME_MAX + 1];
	bool of_user;
	u32 uid;
	char container[NAME_MAX + 1];
	char pod[NAME_MAX + 1];
	const char *rest;
	bool of_runtime;
};

void names_of(struct names *names, const struct cgroup *cgroup);

/* These three take one component of a path. */

/* Whether @suffix is ".service" or the like. */
bool is_unit_type(const char *suffix);
/* The id in "docker-ID.scope" or "ID", or NULL. */
const char *container_id(const char *component);
/* The uid in "kubepods-podUID.slice" or "podUID", or NULL. */
const char *pod_uid(const char *component);

#endif
