// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cgroups.h"

/* A cgroup that is yet to be visited. */
struct pending {
	u64 address;
	struct kcgroup parent;
	/* Of the parent's path, were it not cut at PATH_MAX. */
	size_t length;
};

struct walk {
	struct kernel *k;
	u64 root;
	struct objects children;
	struct pending *stack;
	size_t depth, room;
	char path[PATH_MAX];
};

struct kcgroup cgroup_root(const struct kernel *k)
{
	return (struct kcgroup){
		.group = kernel_symbol(k, SYM_PSI_SYSTEM),
		.id = PSISCOPE_ROOT_CGROUP,
	};
}

/**
 * struct links - what a struct cgroup leads to
 * @online: a removed cgroup stays on its parent's list until nothing refers to it
 * @parent: the address of its parent's css
 * @name: and that of its name
 */
struct links {
	bool online;
	u64 parent;
	u64 name;
};

/* What has been removed may not be readable to the end, so @links->online is set first. */
static int identify(struct kernel *k, u64 address, struct kcgroup *cgroup, struct links *links)
{
	const struct schema *s = &k->schema;
	const struct member of_cgroup[] = {
		s->cgroup.flags, s->cgroup.parent, s->cgroup.psi, s->cgroup.kn
	};
	const struct member of_node[] = { s->cgroup.id, s->cgroup.name };
	u64 own[ARRAY_SIZE(of_cgroup)], node[ARRAY_SIZE(of_node)];

	links->online = true;
	cgroup->address = address;
	if (kernel_get_all(k, address, of_cgroup, ARRAY_SIZE(own), own))
		return -1;
	links->online = own[0] & s->css_online;
	links->parent = own[1];
	cgroup->group = own[2];
	if (kernel_get_all(k, own[3], of_node, ARRAY_SIZE(node), node))
		return -1;
	cgroup->id = node[0];
	links->name = node[1];
	return 0;
}

bool cgroup_gone(struct kernel *k, const struct kcgroup *cgroup)
{
	struct links links;
	struct kcgroup now;

	if (!cgroup->address || !kernel_moving(k))
		return false;
	return identify(k, cgroup->address, &now, &links) || !links.online ||
	       now.id != cgroup->id || now.group != cgroup->group;
}

int cgroup_captured(struct kernel *k, const struct kcgroup *cgroup, int result)
{
	if (cgroup_gone(k, cgroup))
		return 0;
	return result ? fail("cgroup %llu is corrupt: %s", cgroup->id, failure()) : 1;
}

int cgroup_of_task(struct kernel *k, u64 task, struct kcgroup *cgroup)
{
	const struct schema *s = &k->schema;
	struct links links;
	u64 set, address;

	cgroup->group = 0;
	if (kernel_symbol(k, SYM_CGROUP_ROOT) &&
	    (kernel_get(k, task, &s->task.cgroups, &set) ||
	     kernel_get(k, set, &s->task.dfl_cgrp, &address) ||
	     identify(k, address, cgroup, &links)))
		return -1;
	if (!cgroup->group)
		*cgroup = cgroup_root(k);
	return 0;
}

static u64 address_of(const struct walk *walk, const struct kcgroup *cgroup)
{
	return cgroup->address ?: walk->root;
}

static int push_children(struct walk *walk, const struct kcgroup *parent, size_t length)
{
	struct kernel *k = walk->k;
	const struct schema *s = &k->schema;
	u64 head = address_of(walk, parent) + s->cgroup.children.offset;
	int tries = 0;

	while (kernel_list(k, head, &s->cgroup.sibling, &walk->children)) {
		if (cgroup_gone(k, parent))
			return 0;
		if (!kernel_retry(k, &tries))
			return fail("the children of cgroup %llu are corrupt: %s",
				    parent->id, failure());
	}
	if (walk->depth + walk->children.count > LIST_MAX)
		return fail("it has over %u cgroups", LIST_MAX);

	for (size_t i = walk->children.count; i--;) {
		if (walk->depth == walk->room)
			walk->stack = xgrow(walk->stack, walk->room++, sizeof(*walk->stack));
		walk->stack[walk->depth++] = (struct pending){
			walk->children.address[i], *parent, length
		};
	}
	return 0;
}

/*
 * Return 1 with @cgroup and @name set, or 0 if there is nothing to visit. Since
 * each must name the parent that it was found under, no walk can go in a circle.
 */
static int read_child(struct walk *walk, const struct pending *child, struct kcgroup *cgroup,
		      char name[NAME_MAX + 1])
{
	struct kernel *k = walk->k;
	const struct schema *s = &k->schema;
	struct links links;
	int err = identify(k, child->address, cgroup, &links);

	if (!links.online)
		return 0;
	if (err)
		return -1;
	if (links.parent != address_of(walk, &child->parent) + s->cgroup.self.offset ||
	    child->address == walk->root)
		return fail("it has another parent");
	if (kernel_string(k, links.name, name, NAME_MAX + 1))
		return -1;
	/* None has a group under cgroup_disable=pressure. */
	return cgroup->group != 0;
}

/* Whether @child has left its list, which explains why it could not be read. */
static bool unlinked(struct walk *walk, const struct pending *child)
{
	struct kernel *k = walk->k;
	u64 head = address_of(walk, &child->parent) + k->schema.cgroup.children.offset;

	if (cgroup_gone(k, &child->parent))
		return true;
	if (kernel_list(k, head, &k->schema.cgroup.sibling, &walk->children))
		return false;
	for (size_t i = 0; i < walk->children.count; i++) {
		if (walk->children.address[i] == child->address)
			return false;
	}
	return true;
}

static int visit(struct walk *walk, struct pending child, cgroup_fn *fn, void *arg)
{
	struct psiscope_group group = { .parent = child.parent.id, .path = walk->path };
	size_t length = MIN(child.length, sizeof(walk->path) - 1);
	char name[NAME_MAX + 1];
	struct kcgroup cgroup;
	int ret, tries = 0;

	while ((ret = read_child(walk, &child, &cgroup, name)) < 0) {
		if (unlinked(walk, &child))
			return 0;
		if (!kernel_retry(walk->k, &tries))
			return fail("a child of cgroup %llu is corrupt: %s",
				    child.parent.id, failure());
	}
	if (!ret)
		return 0;

	length += snprintf(walk->path + length, sizeof(walk->path) - length, "/%s", name);
	group.id = cgroup.id;
	group.truncated = length >= sizeof(walk->path);
	return fn(&cgroup, &group, arg) ?: push_children(walk, &cgroup, length);
}

int cgroups_walk(struct kernel *k, cgroup_fn *fn, void *arg)
{
	const struct psiscope_group name = { .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	const struct kcgroup root = cgroup_root(k);
	struct walk walk = { .k = k };
	int ret = fn(&root, &name, arg);

	if (ret || !kernel_symbol(k, SYM_CGROUP_ROOT))
		return ret;
	if (schema_load(&k->schema, k->btf, SCHEMA_CGROUPS))
		return -1;

	walk.root = kernel_symbol(k, SYM_CGROUP_ROOT) + k->schema.cgroup.root.offset;
	ret = push_children(&walk, &root, 0);
	while (!ret && walk.depth)
		ret = visit(&walk, walk.stack[--walk.depth], fn, arg);
	free(walk.children.address);
	free(walk.stack);
	return ret;
}
