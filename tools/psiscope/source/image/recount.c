// SPDX-License-Identifier: GPL-2.0
/*
 * A task's flags and the counts of its CPU change together, under that CPU's
 * run-queue lock, and the change steps the sequence counter. So the two must
 * agree if the lock was free and the counter the same both before the tasks
 * were read and after the counts were. In a stopped guest, that is nearly always.
 */
#include <search.h>
#include <stdlib.h>

#include "object/capture.h"
#include "recount.h"
#include "object/tasks.h"

#define BUSY		U64_MAX
#define TALLIES_MAX	(1U << 20)

struct tally {
	u64 group;
	u32 cpu;
	u32 holders[PSISCOPE_NR_COUNTS];
};

static int compare(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	return (a->cpu > b->cpu) - (a->cpu < b->cpu);
}

/* Every change of a count reaches the root, so its counter stands for all. */
static u64 stamp(struct kernel *k, const struct kernel_cpu *cpu)
{
	const struct schema *s = &k->schema;
	u64 rq = kernel_symbol(k, SYM_RUNQUEUES) + cpu->offset;
	u64 lock, sequence, shared = 0;

	/* Under core scheduling, the lock that counts is a sibling's. */
	if ((s->rq.core_enabled.count && kernel_get(k, rq, &s->rq.core_enabled, &shared)) ||
	    kernel_get(k, rq, &s->rq.lock, &lock) ||
	    capture_sequence(k, kernel_symbol(k, SYM_SYSTEM_PCPU), cpu, &sequence))
		return BUSY;
	return shared || lock || sequence & 1 ? BUSY : sequence;
}

static int add_holder(struct kernel *k, struct recount *recount, const struct holder *holder,
		      u32 *nr_tallies)
{
	struct tally key = { .group = holder->group, .cpu = holder->task.cpu };

	for (u32 depth = 0; key.group; depth++) {
		struct tally **slot = tsearch(&key, &recount->tallies, compare);

		if (!slot)
			return -1;
		if (*slot == &key) {
			*slot = xzalloc(sizeof(key));
			**slot = key;
			++*nr_tallies;
		}
		for (int count = 0; count < PSISCOPE_NR_COUNTS; count++)
			(*slot)->holders[count] += !!(holder->task.flags & BIT(count));
		/* Only a circle of parents is longer than there are tallies. */
		if (depth >= *nr_tallies || *nr_tallies > TALLIES_MAX ||
		    kernel_get(k, key.group, &k->schema.group.parent, &key.group))
			return -1;
	}
	return 0;
}

/* A fork may reuse a task that the walk stands on, and so carry it past others. */
static int count_holders(struct kernel *k, struct recount *recount)
{
	u64 total_forks = kernel_symbol(k, SYM_TOTAL_FORKS), before, after;
	struct holders holders = {};
	u32 nr_tallies = 0;
	int ret;

	ret = kernel_integer(k, total_forks, sizeof(u64), &before) || tasks_read(k, &holders) ||
	      kernel_integer(k, total_forks, sizeof(u64), &after) ||
	      before != after || holders.blurred;
	for (size_t i = 0; !ret && i < holders.count; i++)
		ret = add_holder(k, recount, &holders.holder[i], &nr_tallies);
	free(holders.holder);
	return ret;
}

void recount_tasks(struct kernel *k, struct recount *recount)
{
	if (schema_load(&k->schema, k->btf, SCHEMA_TASKS))
		return;
	recount->stamps = xzalloc(k->nr_cpus * sizeof(*recount->stamps));
	for (u32 i = 0; i < k->nr_cpus; i++)
		recount->stamps[i] = stamp(k, &k->cpus[i]);
	if (count_holders(k, recount))
		recount_free(recount);
}

void recount_free(struct recount *recount)
{
	tdestroy(recount->tallies, free);
	free(recount->stamps);
	*recount = (struct recount){};
}

static void check_cpu(const struct recount *recount, const struct cgroup *cgroup,
		      const struct psiscope_cpu *cpu, bool steady, source_count_fn *fn, void *arg)
{
	const struct tally none = { .group = cgroup->group, .cpu = cpu->id };
	struct tally **found = tfind(&none, &recount->tallies, compare);
	const u32 *holders = found ? (*found)->holders : none.holders;

	for (int count = 0; count < PSISCOPE_NR_COUNTS; count++) {
		/* An exiting task still runs after it has left the lists. */
		const struct psiscope_recounted recounted = {
			cgroup->id, cpu->id, count, cpu->tasks[count], holders[count],
			count == PSISCOPE_RUNNING ? U32_MAX : 0, steady
		};

		fn(&recounted, arg);
	}
}

void recount_check(struct kernel *k, const struct recount *recount, const struct cgroup *cgroup,
		   const struct psiscope_snapshot *snap, source_count_fn *fn, void *arg)
{
	for (u32 i = 0; i < k->nr_cpus; i++)
		check_cpu(recount, cgroup, &snap->cpu[i], recount->stamps[i] != BUSY &&
			  recount->stamps[i] == stamp(k, &k->cpus[i]), fn, arg);
}
