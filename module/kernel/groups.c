// SPDX-License-Identifier: GPL-2.0
/* Nothing here takes cgroup_mutex, since a wait for it could have no deadline. */
#include <linux/cgroup.h>
#include <linux/nsproxy.h>

#include "groups.h"
#include "symbols.h"

static bool refer_to_system(struct psiscope_ref *ref)
{
	*ref = (struct psiscope_ref) {
		.group = psiscope_kernel.system,
		.id = PSISCOPE_ROOT_CGROUP,
	};
	return true;
}

#ifdef CONFIG_CGROUPS

#define ROOT_CSS	(&cgrp_dfl_root.cgrp.self)

/* Hand @ref a reference to @cgroup that the caller has taken. */
static bool refer_to(struct psiscope_ref *ref, struct cgroup *cgroup)
{
	ref->group = cgroup_parent(cgroup) ? cgroup->psi : psiscope_kernel.system;
	ref->cgroup = cgroup;
	ref->id = cgroup_ino(cgroup);
	return true;
}

static bool next_cgroup(struct psiscope_ref *ref, struct cgroup *top, bool removed)
{
	struct cgroup_subsys_state *css = ref->cgroup ? &ref->cgroup->self : NULL;

	/* Our reference keeps the place, even if that cgroup was removed. */
	rcu_read_lock();
	do {
		css = css_next_descendant_pre(css, top ? &top->self : ROOT_CSS);
	} while (css && !(removed ? css_tryget(css) : css_tryget_online(css)));
	rcu_read_unlock();

	psiscope_ref_put(ref);
	return css && refer_to(ref, css->cgroup);
}

bool psiscope_ref_by_id(struct psiscope_ref *ref, u64 id)
{
	struct cgroup *cgroup = cgroup_get_from_id(id);

	return !IS_ERR_OR_NULL(cgroup) && refer_to(ref, cgroup);
}

bool psiscope_ref_by_task(struct psiscope_ref *ref, struct task_struct *task)
{
	struct cgroup *cgroup;

	if (!psiscope_kernel.cgroups)
		return refer_to_system(ref);
	cgroup = task_dfl_cgroup(task);
	return cgroup_tryget(cgroup) && refer_to(ref, cgroup);
}

struct psiscope_ref psiscope_ref_get(const struct psiscope_ref *ref)
{
	if (ref->cgroup)
		cgroup_get(ref->cgroup);
	return *ref;
}

void psiscope_ref_put(struct psiscope_ref *ref)
{
	if (ref->cgroup)
		cgroup_put(ref->cgroup);
	*ref = (struct psiscope_ref) {};
}

void psiscope_ref_describe(const struct psiscope_ref *ref,
			   struct psiscope_group *record, char *path)
{
	struct cgroup *top = current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;
	struct cgroup *parent = cgroup_parent(ref->cgroup);
	int len;

	path[0] = '\0';
	len = kernfs_path_from_node(ref->cgroup->kn, top->kn, path, PATH_MAX);
	record->id = ref->id;
	record->parent = parent ? cgroup_ino(parent) : 0;
	record->path = path;
	record->truncated = len < 0 || len >= PATH_MAX - 1;
}

#else /* !CONFIG_CGROUPS: psi_system is all there is */

static bool next_cgroup(struct psiscope_ref *ref, struct cgroup *top, bool removed)
{
	psiscope_ref_put(ref);
	return false;
}

bool psiscope_ref_by_id(struct psiscope_ref *ref, u64 id)
{
	return false;
}

bool psiscope_ref_by_task(struct psiscope_ref *ref, struct task_struct *task)
{
	return refer_to_system(ref);
}

struct psiscope_ref psiscope_ref_get(const struct psiscope_ref *ref)
{
	return *ref;
}

void psiscope_ref_put(struct psiscope_ref *ref)
{
	*ref = (struct psiscope_ref) {};
}

void psiscope_ref_describe(const struct psiscope_ref *ref,
			   struct psiscope_group *record, char *path)
{
	*record = (struct psiscope_group) { .id = ref->id, .path = "/" };
}

#endif /* CONFIG_CGROUPS */

bool psiscope_next_group(struct psiscope_ref *ref)
{
	if (psiscope_kernel.cgroups)
		return next_cgroup(ref, NULL, false);
	if (!ref->group)
		return refer_to_system(ref);
	psiscope_ref_put(ref);
	return false;
}

bool psiscope_next_descendant(struct psiscope_ref *ref, struct cgroup *top)
{
	return next_cgroup(ref, top, true);
}
