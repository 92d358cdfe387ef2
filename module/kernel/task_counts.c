// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "task_counts.h"
#include "tasks.h"

#define RECENT_TASKS	32

struct counts_entry {
	struct hlist_node node;
	/* Only compared: the group may be gone. */
	const struct psi_group *group;
	u32 cpu;
	u32 holders[PSISCOPE_NR_COUNTS];
	/* The tasks that the latest count found there, with any flag */
	u32 found;
	/* A ring of those that this or an earlier count found, and how many were put in */
	int recent[RECENT_TASKS];
	u32 remembered;
};

static unsigned long key_of(const struct psi_group *group, u32 cpu)
{
	return (unsigned long)group + cpu;
}

static struct counts_entry *find(struct psiscope_task_counts *counts,
				 const struct psi_group *group, u32 cpu)
{
	struct counts_entry *entry;

	hash_for_each_possible(counts->table, entry, node, key_of(group, cpu)) {
		if (entry->group == group && entry->cpu == cpu)
			return entry;
	}
	return NULL;
}

static void remember(struct counts_entry *entry, int tid)
{
	int i;

	for (i = 0; i < RECENT_TASKS; i++) {
		if (entry->recent[i] == tid)
			return;
	}
	entry->recent[entry->remembered++ % RECENT_TASKS] = tid;
}

static int add(struct psiscope_task_counts *counts, const struct psi_group *group,
	       const struct psiscope_task *task)
{
	struct counts_entry *entry = find(counts, group, task->cpu);
	int i;

	if (!entry) {
		entry = kzalloc(sizeof(*entry), GFP_KERNEL);
		if (!entry)
			return -ENOMEM;
		entry->group = group;
		entry->cpu = task->cpu;
		hash_add(counts->table, &entry->node, key_of(group, task->cpu));
	}
	for (i = 0; i < PSISCOPE_NR_COUNTS; i++)
		entry->holders[i] += !!(task->flags & BIT(i));
	if (++entry->found <= RECENT_TASKS)
		remember(entry, task->tid);
	return 0;
}

int psiscope_task_counts_take(struct psiscope_task_counts *counts)
{
	struct psiscope_task task = {};
	const struct psi_group *group;
	struct counts_entry *entry;
	struct psiscope_ref ref;
	int bucket, err = 0;

	/* Keep the entries: an allocation may sleep, and so stir this CPU. */
	hash_for_each(counts->table, bucket, entry, node) {
		memset(entry->holders, 0, sizeof(entry->holders));
		entry->found = 0;
	}

	while (!err && psiscope_next_task(&task, &ref)) {
		for (group = ref.group; group && !err; group = group->parent)
			err = add(counts, group, &task);
		psiscope_ref_put(&ref);
	}
	return err;
}

u32 psiscope_task_counts_of(struct psiscope_task_counts *counts,
			    const struct psi_group *group, u32 cpu,
			    enum psiscope_count count)
{
	const struct counts_entry *entry = find(counts, group, cpu);

	return entry ? entry->holders[count] : 0;
}

static bool still_holds(int tid, const struct counts_entry *entry, enum psiscope_count count)
{
	const struct psi_group *group;
	struct psiscope_task task;
	struct psiscope_ref ref;

	if (!psiscope_task_by_id(&task, &ref, tid))
		return false;
	for (group = ref.group; group && group != entry->group; group = group->parent)
		;
	psiscope_ref_put(&ref);
	return group && task.cpu == entry->cpu && task.flags & BIT(count);
}

u32 psiscope_task_counts_again(struct psiscope_task_counts *counts,
			       const struct psi_group *group, u32 cpu,
			       enum psiscope_count count)
{
	const struct counts_entry *entry = find(counts, group, cpu);
	u32 holders = 0;
	int i;

	if (!entry)
		return 0;
	if (entry->found > RECENT_TASKS)
		return entry->holders[count];
	for (i = 0; i < RECENT_TASKS && entry->recent[i]; i++)
		holders += still_holds(entry->recent[i], entry, count);
	return holders;
}

void psiscope_task_counts_free(struct psiscope_task_counts *counts)
{
	struct counts_entry *entry;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(counts->table, bucket, next, entry, node) {
		hash_del(&entry->node);
		kfree(entry);
	}
}
