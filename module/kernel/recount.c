// SPDX-License-Identifier: GPL-2.0
/*
 * A tally races with the scheduler, so a first disagreement only makes a
 * suspect. Each further round reads the suspect's sequence counter and value,
 * takes a new counts, and reads the sequence again. If that has not moved, no
 * task on that CPU has changed state, and the two numbers are comparable.
 *
 * But a task's flags change just before the sequence does, so the tally could
 * have seen half an update. The whole update runs with interrupts off: after a
 * fence, it shows in the sequence. What is left are freak races, such as with
 * an exec that swaps two tids mid-walk, which do not recur three times alike.
 */
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "recount.h"
#include "symbols.h"
#include "sync_cpus.h"

#define MAX_SUSPECTS	4096
#define MAX_ROUNDS	64
#define SETTLE_NS	(500 * NSEC_PER_MSEC)
#define PROOFS		3

struct suspect {
	struct list_head node;
	struct psiscope_ref ref;
	u32 cpu;
	enum psiscope_count count;
	/* This round */
	unsigned int seq;
	u32 value;
	u32 holders;
	/* How many quiet rounds have found the same excess */
	int proofs;
	u32 excess;
};

static void give_up(struct psiscope_recount *recount)
{
	psiscope_unexamined(recount->report, PSISCOPE_OF_COUNT, PSISCOPE_WHY_NO_ROOM);
}

static void count_tasks(struct psiscope_recount *recount)
{
	recount->failed = psiscope_task_counts_take(&recount->counts);
	if (recount->failed)
		give_up(recount);
}

void psiscope_recount_begin(struct psiscope_recount *recount,
			    struct psiscope_report *report)
{
	recount->report = report;
	INIT_LIST_HEAD(&recount->suspects);
	count_tasks(recount);
}

static void add_suspect(struct psiscope_recount *recount,
			const struct psiscope_ref *ref, u32 cpu, int count)
{
	struct suspect *suspect = NULL;

	if (recount->nr_suspects < MAX_SUSPECTS)
		suspect = kzalloc(sizeof(*suspect), GFP_KERNEL);
	if (!suspect) {
		recount->report->undecided++;
		give_up(recount);
		return;
	}
	suspect->ref = psiscope_ref_get(ref);
	suspect->cpu = cpu;
	suspect->count = count;
	list_add_tail(&suspect->node, &recount->suspects);
	recount->nr_suspects++;
}

static void drop_suspect(struct suspect *suspect)
{
	list_del(&suspect->node);
	psiscope_ref_put(&suspect->ref);
	kfree(suspect);
}

void psiscope_recount_compare(struct psiscope_recount *recount,
			      const struct psiscope_ref *ref,
			      const struct psiscope_snapshot *snap)
{
	const struct psiscope_cpu *cpu;
	int i;

	if (recount->failed)
		return;
	psiscope_for_each_cpu(cpu, snap) {
		for (i = 0; i < PSISCOPE_NR_COUNTS; i++) {
			if (cpu->tasks[i] != psiscope_task_counts_of(&recount->counts,
								     ref->group, cpu->id, i))
				add_suspect(recount, ref, cpu->id, i);
		}
	}
}

static seqcount_t *seq_of(const struct suspect *suspect)
{
	return per_cpu_ptr(psiscope_seq_of(suspect->ref.group, psiscope_kernel.seq),
			   suspect->cpu);
}

static void read_counter(struct suspect *suspect)
{
	struct psi_group_cpu *cpu = per_cpu_ptr(suspect->ref.group->pcpu,
						suspect->cpu);

	suspect->seq = raw_read_seqcount(seq_of(suspect));
	suspect->value = READ_ONCE(cpu->tasks[suspect->count]);
}

static bool still_quiet(const struct suspect *suspect)
{
	return !(suspect->seq & 1) &&
	       !read_seqcount_retry(seq_of(suspect), suspect->seq);
}

/* Dismiss the suspects that now agree, and move those proven to @settled. */
static void run_round(struct psiscope_recount *recount,
		      struct list_head *settled)
{
	struct suspect *suspect, *next;
	bool any_quiet = false;

	list_for_each_entry(suspect, &recount->suspects, node)
		read_counter(suspect);
	count_tasks(recount);
	if (recount->failed)
		return;

	list_for_each_entry_safe(suspect, next, &recount->suspects, node) {
		suspect->holders = psiscope_task_counts_of(&recount->counts,
							   suspect->ref.group,
							   suspect->cpu, suspect->count);
		if (suspect->holders == suspect->value)
			drop_suspect(suspect);
		else
			any_quiet |= still_quiet(suspect);
	}
	if (!any_quiet || !psiscope_sync_cpus())
		return;

	list_for_each_entry_safe(suspect, next, &recount->suspects, node) {
		u32 excess = suspect->value - suspect->holders;

		if (!still_quiet(suspect))
			continue;
		suspect->proofs = excess == suspect->excess ? suspect->proofs + 1 : 1;
		suspect->excess = excess;
		if (suspect->proofs == PROOFS)
			list_move_tail(&suspect->node, settled);
	}
}

void psiscope_recount_settle(struct psiscope_recount *recount)
{
	u64 deadline = ktime_get_ns() + SETTLE_NS;
	LIST_HEAD(settled);
	int round;

	/* However slow a tally is, allow for enough of them to make a proof. */
	for (round = 0; round < MAX_ROUNDS; round++) {
		if (list_empty(&recount->suspects) || recount->failed ||
		    (round >= 2 * PROOFS && ktime_get_ns() > deadline))
			break;
		run_round(recount, &settled);
	}
	list_splice(&settled, &recount->suspects);
}

bool psiscope_recount_report(struct psiscope_recount *recount)
{
	struct psiscope_recounted count;
	struct suspect *suspect;

	suspect = list_first_entry_or_null(&recount->suspects, struct suspect, node);
	if (!suspect)
		return false;

	count = (struct psiscope_recounted) {
		.cgroup = suspect->ref.id,
		.cpu = suspect->cpu,
		.counter = suspect->count,
		.value = suspect->value,
		.holders = suspect->holders,
		/* An exiting task leaves the pid table first, and holds no other flag. */
		.hidden = suspect->count == PSISCOPE_RUNNING ? U32_MAX : 0,
		.steady = suspect->proofs == PROOFS,
	};
	PSISCOPE_EXAMINE(recount->report, COUNT, count.cgroup, .count = &count);
	drop_suspect(suspect);
	return true;
}

void psiscope_recount_end(struct psiscope_recount *recount)
{
	struct suspect *suspect, *next;

	list_for_each_entry_safe(suspect, next, &recount->suspects, node)
		drop_suspect(suspect);
	psiscope_task_counts_free(&recount->counts);
}
