// SPDX-License-Identifier: GPL-2.0
/*
 * Counting the tasks races with the scheduler, and two numbers that are not of one
 * moment prove nothing, whether they differ or agree. They are of one moment if the
 * CPU's sequence counter has stood still. A counter is a suspect until it is seen
 * to agree in that way, for which a second look at the tasks just found will do.
 * To prove it wrong, the sequence has to stand still for a count of all tasks.
 *
 * A task's flags change just before the sequence does, so the last reading is made
 * under the run queue lock, where no update can be half done. What is left are
 * freak races, such as with an exec that swaps two tids mid-walk, which do not
 * recur three times alike.
 */
#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "hidden_tasks.h"
#include "recount.h"
#include "run_queue.h"
#include "symbols.h"

#define MAX_SUSPECTS	4096
#define MAX_ROUNDS	160
#define SETTLE_NS	NSEC_PER_SEC
/* The pause after a round grows by this much each time. */
#define PAUSE_STEP_US	100
/* Each search for hidden tasks may walk all tasks again. */
#define MAX_SEARCHES	32
#define GLANCES		4
#define PROOFS		3

struct suspect {
	struct list_head node;
	struct psiscope_ref ref;
	/* From the latest round in which the CPU was quiet, if there was one */
	struct psiscope_recounted seen;
	/* How many such rounds in a row have found that same fault */
	int proofs;
	/* At the start of this round */
	unsigned int seq;
	u32 value;
};

static void count_tasks(struct psiscope_recount *recount)
{
	recount->failed = psiscope_task_counts_take(&recount->counts);
	if (recount->failed)
		psiscope_unexamined(recount->report, PSISCOPE_OF_COUNT, PSISCOPE_WHY_NO_ROOM);
}

void psiscope_recount_begin(struct psiscope_recount *recount,
			    struct psiscope_report *report)
{
	recount->report = report;
	INIT_LIST_HEAD(&recount->suspects);
	count_tasks(recount);
}

static void add_suspect(struct psiscope_recount *recount, const struct psiscope_ref *ref,
			const struct psiscope_recounted *seen)
{
	struct suspect *suspect = NULL;

	if (recount->nr_suspects < MAX_SUSPECTS)
		suspect = kzalloc(sizeof(*suspect), GFP_KERNEL);
	if (!suspect) {
		psiscope_report_doubt(recount->report, PSISCOPE_FIND_TASK_COUNT,
				      PSISCOPE_WHY_NO_ROOM);
		return;
	}
	suspect->ref = psiscope_ref_get(ref);
	suspect->seen = *seen;
	list_add_tail(&suspect->node, &recount->suspects);
	recount->nr_suspects++;
}

static void drop_suspect(struct suspect *suspect)
{
	list_del(&suspect->node);
	psiscope_ref_put(&suspect->ref);
	kfree(suspect);
}

static seqcount_t *seq_of(const struct psiscope_ref *ref, u32 cpu)
{
	return per_cpu_ptr(psiscope_seq_of(ref->group, psiscope_kernel.seq), cpu);
}

static u32 value_of(const struct psiscope_ref *ref, const struct psiscope_recounted *which)
{
	return READ_ONCE(per_cpu_ptr(ref->group->pcpu, which->cpu)->tasks[which->counter]);
}

static bool agrees(struct psiscope_recount *recount, const struct psiscope_ref *ref,
		   const struct psiscope_recounted *which)
{
	const seqcount_t *seq = seq_of(ref, which->cpu);
	unsigned int start;
	u32 value, holders;
	int glance;

	for (glance = 0; glance < GLANCES; glance++) {
		start = raw_read_seqcount(seq);
		value = value_of(ref, which);
		holders = psiscope_task_counts_again(&recount->counts, ref->group, which->cpu,
						     which->counter);
		if (value == holders && !(start & 1) && !read_seqcount_retry(seq, start))
			return true;
	}
	return false;
}

void psiscope_recount_compare(struct psiscope_recount *recount,
			      const struct psiscope_ref *ref,
			      const struct psiscope_snapshot *snap)
{
	struct psiscope_recounted seen = { .cgroup = ref->id };
	const struct psiscope_cpu *cpu;

	if (recount->failed)
		return;
	psiscope_for_each_cpu(cpu, snap) {
		if (!cpu->coherent) {
			psiscope_unexamined(recount->report, PSISCOPE_OF_COUNT, PSISCOPE_WHY_TORN);
			continue;
		}
		seen.cpu = cpu->id;
		for (seen.counter = 0; seen.counter < PSISCOPE_NR_COUNTS; seen.counter++) {
			seen.value = cpu->tasks[seen.counter];
			seen.holders = psiscope_task_counts_of(&recount->counts, ref->group,
							       seen.cpu, seen.counter);
			if ((seen.value || seen.holders) && !agrees(recount, ref, &seen))
				add_suspect(recount, ref, &seen);
		}
	}
}

static bool stayed_quiet(const struct psiscope_recount *recount, const struct suspect *suspect)
{
	const seqcount_t *seq = seq_of(&suspect->ref, suspect->seen.cpu);
	unsigned int end;

	/* Leave the lock of a busy CPU alone. */
	if (suspect->seq & 1 || read_seqcount_retry(seq, suspect->seq))
		return false;
	return psiscope_run_queue_sequence(recount->ticket, suspect->seen.cpu, seq, &end) &&
	       end == suspect->seq;
}

/* Returns whether this round has added to the proof against @suspect. */
static bool weigh(struct psiscope_recount *recount, struct suspect *suspect, int *searches)
{
	struct psiscope_recounted *seen = &suspect->seen;
	u32 holders = psiscope_task_counts_of(&recount->counts, suspect->ref.group, seen->cpu,
					      seen->counter);
	u32 excess = suspect->value - holders, hidden = 0;

	/* An exiting task holds no other flag that is counted. */
	if (seen->counter == PSISCOPE_RUNNING && suspect->value > holders) {
		if (*searches == MAX_SEARCHES || !stayed_quiet(recount, suspect))
			return false;
		++*searches;
		hidden = psiscope_hidden_tasks(&suspect->ref, seen->cpu, &recount->counts);
	}
	if (!stayed_quiet(recount, suspect))
		return false;

	if (excess <= hidden)
		suspect->proofs = 0;
	else if (excess != seen->value - seen->holders)
		suspect->proofs = 1;
	else
		suspect->proofs++;
	seen->value = suspect->value;
	seen->holders = holders;
	seen->hidden = hidden;
	seen->steady = excess <= hidden || suspect->proofs == PROOFS;
	return suspect->proofs;
}

/*
 * Dismiss the suspects that now agree, and move those proven to @settled. Returns
 * whether some proof has advanced.
 */
static bool run_round(struct psiscope_recount *recount, struct list_head *settled)
{
	struct suspect *suspect, *next;
	bool advanced = false;
	int searches = 0;

	list_for_each_entry(suspect, &recount->suspects, node) {
		suspect->seq = raw_read_seqcount(seq_of(&suspect->ref, suspect->seen.cpu));
		suspect->value = value_of(&suspect->ref, &suspect->seen);
	}
	count_tasks(recount);
	if (recount->failed)
		return false;

	list_for_each_entry_safe(suspect, next, &recount->suspects, node) {
		if (agrees(recount, &suspect->ref, &suspect->seen)) {
			drop_suspect(suspect);
			continue;
		}
		advanced |= weigh(recount, suspect, &searches);
		if (suspect->proofs == PROOFS)
			list_move_tail(&suspect->node, settled);
	}
	return advanced;
}

void psiscope_recount_settle(struct psiscope_recount *recount)
{
	u64 deadline = ktime_get_ns() + SETTLE_NS;
	bool advanced = true;
	LIST_HEAD(settled);
	int round;

	for (round = 0; round < MAX_ROUNDS; round++) {
		/* However slow the counting is, allow for enough rounds to make a proof. */
		if (list_empty(&recount->suspects) || recount->failed ||
		    (round >= 2 * PROOFS && ktime_get_ns() > deadline))
			break;
		if (!round)
			recount->ticket = psiscope_run_queue_ticket();
		/* Let exiting tasks finish, and grace periods pass. */
		if (!advanced)
			usleep_range(round * PAUSE_STEP_US, (round + 1) * PAUSE_STEP_US);
		advanced = run_round(recount, &settled);
	}
	list_splice(&settled, &recount->suspects);
}

bool psiscope_recount_report(struct psiscope_recount *recount)
{
	struct suspect *suspect;

	suspect = list_first_entry_or_null(&recount->suspects, struct suspect, node);
	if (!suspect)
		return false;
	/* These may be equal by chance, which to the core would be agreement. */
	if (suspect->seen.value == suspect->seen.holders)
		psiscope_report_doubt(recount->report, PSISCOPE_FIND_TASK_COUNT,
				      PSISCOPE_WHY_MOVING);
	else
		PSISCOPE_EXAMINE(recount->report, COUNT, suspect->ref.id, .count = &suspect->seen);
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
