// SPDX-License-Identifier: GPL-2.0
/*
 * A psi_group does not point to its cgroup, so keep a table. It follows the
 * cgroup_mkdir and cgroup_release tracepoints, which unlike kprobes cannot be
 * missed or disarmed: an entry is gone before its group's memory is reused.
 */
#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "../kernel/groups.h"
#include "../kernel/symbols.h"
#include "group_ids.h"

#if defined(CONFIG_CGROUPS) && defined(CONFIG_TRACEPOINTS)

/* A tracepoint cannot allocate. Rows begin to overflow at some 30,000 cgroups. */
#define ROW_BITS	11
#define ROW_SIZE	32

struct entry {
	const struct psi_group *group;
	u64 id;
};

/* Raw, for the probe handler; it nests in a lock that interrupts take. */
static DEFINE_RAW_SPINLOCK(table_lock);
static struct entry (*table)[ROW_SIZE];

/* The entry that holds @wanted, in the row to which @group belongs. */
static struct entry *find(const struct psi_group *group, const struct psi_group *wanted)
{
	struct entry *row = table[hash_ptr(group, ROW_BITS)];
	int i;

	for (i = 0; i < ROW_SIZE; i++) {
		if (row[i].group == wanted)
			return &row[i];
	}
	return NULL;
}

static void set(struct cgroup *cgroup, bool exists)
{
	const struct psi_group *group = cgroup->psi;
	struct entry *entry;
	unsigned long flags;

	if (cgroup->root != &cgrp_dfl_root || !group)
		return;

	raw_spin_lock_irqsave(&table_lock, flags);
	entry = find(group, group) ?: find(group, NULL);
	if (entry) {
		entry->group = exists ? group : NULL;
		entry->id = cgroup_ino(cgroup);
	}
	raw_spin_unlock_irqrestore(&table_lock, flags);
}

static u64 look_up(const struct psi_group *group)
{
	struct entry *entry;
	unsigned long flags;
	u64 id;

	raw_spin_lock_irqsave(&table_lock, flags);
	entry = find(group, group);
	id = entry ? entry->id : 0;
	raw_spin_unlock_irqrestore(&table_lock, flags);
	return id;
}

static void on_mkdir(void *unused, struct cgroup *cgroup, const char *path)
{
	set(cgroup, true);
}

static void on_release(void *unused, struct cgroup *cgroup, const char *path)
{
	set(cgroup, false);
}

static struct tracepoint *mkdir_point, *release_point;

int psiscope_group_ids_start(void)
{
	struct psiscope_ref ref = {};
	int err;

	mkdir_point = psiscope_find_tracepoint("cgroup_mkdir");
	release_point = psiscope_find_tracepoint("cgroup_release");
	if (!mkdir_point || !release_point)
		return -EOPNOTSUPP;
	table = kvcalloc(BIT(ROW_BITS), sizeof(*table), GFP_KERNEL);
	if (!table)
		return -ENOMEM;

	/* In this order, so that no cgroup is added and then released unseen. */
	err = tracepoint_probe_register(release_point, on_release, NULL);
	if (err)
		goto free;
	err = tracepoint_probe_register(mkdir_point, on_mkdir, NULL);
	if (err)
		goto unregister;

	while (psiscope_next_descendant(&ref, NULL)) {
		set(ref.cgroup, true);
		cond_resched();
	}
	return 0;

unregister:
	tracepoint_probe_unregister(release_point, on_release, NULL);
	tracepoint_synchronize_unregister();
free:
	kvfree(table);
	return err;
}

void psiscope_group_ids_stop(void)
{
	tracepoint_probe_unregister(mkdir_point, on_mkdir, NULL);
	tracepoint_probe_unregister(release_point, on_release, NULL);
	tracepoint_synchronize_unregister();
	kvfree(table);
}

#else /* Only the root's id is known. */

static u64 look_up(const struct psi_group *group)
{
	return 0;
}

int psiscope_group_ids_start(void)
{
	return 0;
}

void psiscope_group_ids_stop(void)
{
}

#endif

u64 psiscope_group_id(const struct psi_group *group)
{
	return group == psiscope_kernel.system ? PSISCOPE_ROOT_CGROUP : look_up(group);
}
