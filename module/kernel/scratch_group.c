// SPDX-License-Identifier: GPL-2.0
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "../core/delta.h"
#include "capture.h"
#include "scratch_group.h"
#include "symbols.h"

void psiscope_scratch_free(struct psi_group *group)
{
	free_percpu(group->pcpu);
	kfree(group);
}

/* Even for a scratch group, the aggregator may read the live psi_seq. */
static int prepare_sequences(struct psi_group *group)
{
	struct psiscope_snapshot *snap = psiscope_snapshot_alloc();
	struct psiscope_wait_budget budget = {};
	int cpu;

	if (!snap)
		return -ENOMEM;
	if (PSISCOPE_SEQ_IN_GROUP) {
		for_each_possible_cpu(cpu)
			seqcount_init(per_cpu_ptr(psiscope_seq_of(group, NULL), cpu));
	}
	psiscope_capture(snap, group, &budget);
	kvfree(snap);
	return budget.expired ? -EBUSY : 0;
}

struct psi_group *psiscope_scratch_alloc(void)
{
	struct psi_group *group;
	int a, err;

	if (!psiscope_kernel.system)
		return ERR_PTR(-EOPNOTSUPP);

	group = kzalloc(sizeof(*group), GFP_KERNEL);
	if (!group)
		return ERR_PTR(-ENOMEM);
	group->enabled = true;
	group->avg_next_update = U64_MAX;
	/* Never queued: psiscope_held_group() knows a group by it. */
	group->avgs_work.work.func = psiscope_kernel.system->avgs_work.work.func;
	mutex_init(&group->avgs_lock);
	mutex_init(&group->rtpoll_trigger_lock);
	for (a = 0; a < NR_PSI_AGGREGATORS; a++) {
		struct list_head *triggers = psiscope_triggers_of(group, a);

		if (triggers)
			INIT_LIST_HEAD(triggers);
	}

	group->pcpu = alloc_percpu(struct psi_group_cpu);
	err = group->pcpu ? prepare_sequences(group) : -ENOMEM;
	if (err) {
		psiscope_scratch_free(group);
		return ERR_PTR(err);
	}
	return group;
}

int psiscope_scratch_show(struct psi_group *group, enum psi_res res, char *buf,
			  size_t size)
{
	struct seq_file m = { .buf = buf, .size = size };
	int err = psiscope_psi_show(&m, group, res);

	if (err)
		return err;
	if (seq_has_overflowed(&m))
		return -EOVERFLOW;
	buf[m.count] = '\0';
	return m.count;
}

/* What the kernel adds to a total for @delta on the only busy CPU. */
static u64 added_for(struct psi_group *group, u32 delta)
{
	struct psi_group_cpu *cpu;
	char text[256];

	cpu = per_cpu_ptr(group->pcpu, cpumask_first(cpu_possible_mask));
	cpu->times[PSI_IO_SOME] += delta;
	cpu->times[PSI_NONIDLE] += NSEC_PER_SEC;
	group->total[PSI_AVGS][PSI_IO_SOME] = 0;
	if (psiscope_scratch_show(group, PSI_IO, text, sizeof(text)) < 0)
		return U64_MAX;
	return group->total[PSI_AVGS][PSI_IO_SOME];
}

enum psiscope_answer psiscope_kernel_clamps(void)
{
	u32 limit = psiscope_clamp_ns(psiscope_kernel.period_ns);
	struct psi_group *group = psiscope_scratch_alloc();
	u64 at, above, negative;

	if (IS_ERR(group))
		return PSISCOPE_UNKNOWN;
	at = added_for(group, limit);
	above = added_for(group, limit + 1);
	negative = added_for(group, U32_MAX);
	psiscope_scratch_free(group);

	if (at == limit && !above && !negative)
		return PSISCOPE_YES;
	if (at == limit && above == limit + 1 && negative == U32_MAX)
		return PSISCOPE_NO;
	/* Some other remedy, which the core does not model. */
	return PSISCOPE_UNKNOWN;
}
