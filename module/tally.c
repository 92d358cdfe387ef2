// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "tally.h"
#include "tasks.h"

struct tally_entry {
	struct hlist_node node;
	/* Only compared: the group may be gone. */
	const struct psi_group *group;
	u32 cpu;
	u32 holders[PSISCOPE_NR_COUNTS];
};

static unsigned long key_of(const struct psi_group *group, u32 cpu)
{
	return (unsigned long)group + cpu;
}

static struct tally_entry *find(struct psiscope_tally *tally,
				const struct psi_group *group, u32 cpu)
{
	struct tally_entry *entry;

	hash_for_each_possible(tally->table, entry, node, key_of(group, cpu)) {
		if (entry->group == group && entry->cpu == cpu)
			return entry;
	}
	return NULL;
}

static int add(struct psiscope_tally *tally, const struct psi_group *group,
	       const struct psiscope_task *task)
{
	struct tally_entry *entry = find(tally, group, task->cpu);
	int i;

	if (!entry) {
		entry = kzalloc(sizeof(*entry), GFP_KERNEL);
		if (!entry)
			return -ENOMEM;
		entry->group = group;
		entry->cpu = task->cpu;
		hash_add(tally->table, &entry->node, key_of(group, task->cpu));
	}
	for (i = 0; i < PSISCOPE_NR_COUNTS; i++)
		entry->holders[i] += !!(task->flags & BIT(i));
	return 0;
}

int psiscope_tally_take(struct psiscope_tally *tally)
{
	struct psiscope_task task = {};
	const struct psi_group *group;
	struct tally_entry *entry;
	struct psiscope_ref ref;
	int bucket, err = 0;

	/* Keep the entries: an allocation may sleep, and so stir this CPU. */
	hash_for_each(tally->table, bucket, entry, node)
		memset(entry->holders, 0, sizeof(entry->holders));

	while (!err && psiscope_next_task(&task, &ref)) {
		for (group = ref.group; group && !err; group = group->parent)
			err = add(tally, group, &task);
		psiscope_ref_put(&ref);
	}
	return err;
}

u32 psiscope_tally_of(struct psiscope_tally *tally,
		      const struct psi_group *group, u32 cpu,
		      enum psiscope_count count)
{
	const struct tally_entry *entry = find(tally, group, cpu);

	return entry ? entry->holders[count] : 0;
}

void psiscope_tally_free(struct psiscope_tally *tally)
{
	struct tally_entry *entry;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(tally->table, bucket, next, entry, node) {
		hash_del(&entry->node);
		kfree(entry);
	}
}
