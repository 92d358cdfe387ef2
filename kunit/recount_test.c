// SPDX-License-Identifier: GPL-2.0
/*
 * The proof behind "task-count". Its races are too rare to wait for, so this file
 * plays the scheduler, in place of all that recount.c calls in module/kernel/.
 */
#include <linux/delay.h>
#include <linux/percpu.h>

#define psiscope_run_queue_sequence	played_run_queue_sequence
#define usleep_range(...)		cond_resched()
#include "../module/kernel/recount.c"
#include "kernel_compare.h"

enum race {
	NO_RACE,
	/* The counter was read first, and the tasks catch up with it. */
	CATCHES_UP,
	/* Every count of all tasks includes one that has since gone to sleep. */
	ONE_HAS_LEFT,
	/* A task changes state whenever they are counted. */
	NEVER_QUIET,
	/* Each count sees a task's new flags; the sequence moves only later. */
	FLAGS_FIRST,
	/* Each count misses a different number of tasks. */
	UNSTEADY,
	/* The hidden task ends its exit just before it is searched for. */
	EXIT_ENDS,
	/* The hidden tasks turn out to be dead ones, which are freed. */
	DEAD_ARE_FREED,
	/* Every other search misses the hidden task. */
	SEARCH_SLIPS,
	SEQUENCE_ODD,
	NO_RUN_QUEUE,
	NO_MEMORY,
};

enum outcome { CLEAN, ERROR, DOUBT, NOT_EXAMINED };

static const struct play {
	const char *name;
	enum psiscope_count count;
	u32 value;
	u32 holders;
	u32 hidden;
	enum race race;
	enum outcome outcome;
} plays[] = {
	{ "they agree", PSISCOPE_IOWAIT, 2, 2, 0, NO_RACE, CLEAN },
	{ "iowait too high", PSISCOPE_IOWAIT, 3, 2, 1, NO_RACE, ERROR },
	{ "memstall too low", PSISCOPE_MEMSTALL, 0, 1, 0, NO_RACE, ERROR },
	{ "running too low", PSISCOPE_RUNNING, 1, 2, U32_MAX, NO_RACE, ERROR },
	{ "running too high", PSISCOPE_RUNNING, 2, 1, 0, NO_RACE, ERROR },
	{ "too high for one exiting task", PSISCOPE_RUNNING, 3, 1, 1, NO_RACE, ERROR },
	{ "too high once the dead are freed", PSISCOPE_RUNNING, 2, 1, 5, DEAD_ARE_FREED, ERROR },
	{ "a task held up in exit", PSISCOPE_RUNNING, 2, 1, 1, NO_RACE, DOUBT },
	{ "no bound on exiting tasks", PSISCOPE_RUNNING, 9, 1, U32_MAX, NO_RACE, DOUBT },
	{ "an exit that ends meanwhile", PSISCOPE_RUNNING, 2, 1, 0, EXIT_ENDS, DOUBT },
	{ "a search that slips", PSISCOPE_RUNNING, 2, 1, 1, SEARCH_SLIPS, DOUBT },
	{ "a passing difference", PSISCOPE_IOWAIT, 3, 2, 0, CATCHES_UP, CLEAN },
	{ "agreement by chance", PSISCOPE_RUNNING, 2, 2, 0, ONE_HAS_LEFT, DOUBT },
	{ "agreement on a busy CPU", PSISCOPE_RUNNING, 2, 2, 0, NEVER_QUIET, CLEAN },
	{ "a CPU that is never quiet", PSISCOPE_IOWAIT, 3, 2, 0, NEVER_QUIET, DOUBT },
	{ "flags change outside the sequence", PSISCOPE_IOWAIT, 2, 3, 0, FLAGS_FIRST, DOUBT },
	{ "never the same difference", PSISCOPE_IOWAIT, 9, 2, 0, UNSTEADY, DOUBT },
	{ "an update that never ends", PSISCOPE_IOWAIT, 3, 2, 0, SEQUENCE_ODD, DOUBT },
	{ "a run queue out of reach", PSISCOPE_IOWAIT, 3, 2, 0, NO_RUN_QUEUE, DOUBT },
	{ "no memory to count in", PSISCOPE_IOWAIT, 3, 2, 0, NO_MEMORY, NOT_EXAMINED },
};

DEFINE_TABLE(plays);

static struct {
	const struct play *play;
	u32 cpu;
	seqcount_t *seq;
	u32 rounds;
	int refs;
} stage;

static void task_changes_state(void)
{
	raw_write_seqcount_begin(stage.seq);
	raw_write_seqcount_end(stage.seq);
}

int psiscope_task_counts_take(struct psiscope_task_counts *counts)
{
	stage.rounds++;
	if (stage.play->race == NEVER_QUIET || stage.play->race == ONE_HAS_LEFT)
		task_changes_state();
	return stage.play->race == NO_MEMORY ? -ENOMEM : 0;
}

u32 psiscope_task_counts_of(struct psiscope_task_counts *counts, const struct psi_group *group,
			    u32 cpu, enum psiscope_count count)
{
	const struct play *play = stage.play;

	if (cpu != stage.cpu || count != play->count)
		return 0;
	if (play->race == CATCHES_UP && stage.rounds > 3)
		return play->value;
	return play->holders + (play->race == UNSTEADY ? stage.rounds % 2 : 0);
}

u32 psiscope_task_counts_again(struct psiscope_task_counts *counts, const struct psi_group *group,
			       u32 cpu, enum psiscope_count count)
{
	return psiscope_task_counts_of(counts, group, cpu, count) -
	       (stage.play->race == ONE_HAS_LEFT);
}

void psiscope_task_counts_free(struct psiscope_task_counts *counts)
{
}

u32 psiscope_hidden_tasks(const struct psiscope_ref *ref, u32 cpu,
			  struct psiscope_task_counts *counts)
{
	enum race race = stage.play->race;

	if (race == EXIT_ENDS)
		task_changes_state();
	if ((race == DEAD_ARE_FREED && stage.rounds > 2) ||
	    (race == SEARCH_SLIPS && stage.rounds % 2))
		return 0;
	return stage.play->hidden;
}

bool played_run_queue_sequence(unsigned long ticket, int cpu, const seqcount_t *seq,
			       unsigned int *value)
{
	if (stage.play->race == FLAGS_FIRST)
		task_changes_state();
	*value = raw_read_seqcount(seq);
	return stage.play->race != NO_RUN_QUEUE;
}

struct psiscope_ref psiscope_ref_get(const struct psiscope_ref *ref)
{
	stage.refs++;
	return *ref;
}

void psiscope_ref_put(struct psiscope_ref *ref)
{
	stage.refs--;
}

static void perform(struct comparison *cmp, struct psiscope_recount *recount,
		    struct psiscope_report *report)
{
	struct psiscope_ref ref = { .group = cmp->group, .id = 42 };

	stage.seq = per_cpu_ptr(psiscope_seq_of(cmp->group, psiscope_kernel.seq), stage.cpu);
	stage.rounds = 0;
	stage.refs = 0;
	if (stage.play->race == SEQUENCE_ODD)
		raw_write_seqcount_begin(stage.seq);

	psiscope_recount_begin(recount, report);
	psiscope_recount_compare(recount, &ref, cmp->input);
	psiscope_recount_settle(recount);
	while (psiscope_recount_report(recount))
		;
	psiscope_recount_end(recount);
}

static void only_a_proven_difference_is_an_error(struct kunit *test)
{
	struct psiscope_recount *recount = fixture_alloc(test, sizeof(*recount));
	struct psiscope_report report = fixture_report(test);
	seqcount_t __percpu *live = psiscope_kernel.seq;
	const struct play *row = test->param_value;
	struct comparison *cmp = test->priv;
	struct psiscope_cpu *last = &cmp->input->cpu[cmp->input->nr_cpus - 1];
	char evidence[32];

	stage.play = row;
	stage.cpu = last->id;
	last->tasks[row->count] = row->value;
	comparison_store(cmp);

	/* The kernel's own sequences must never be written to. */
	psiscope_kernel.seq = comparison_alloc_sequences(test);
	perform(cmp, recount, &report);
	free_percpu(psiscope_kernel.seq);
	psiscope_kernel.seq = live;

	KUNIT_EXPECT_EQ(test, report.errors, row->outcome == ERROR);
	KUNIT_EXPECT_EQ(test, report.undecided, row->outcome == DOUBT);
	KUNIT_EXPECT_EQ(test, psiscope_report_skipped(&report),
			row->outcome >= DOUBT ? BIT(PSISCOPE_FIND_TASK_COUNT) : 0);
	KUNIT_EXPECT_EQ(test, stage.refs, 0);
	if (row->outcome == ERROR) {
		snprintf(evidence, sizeof(evidence), " value=%u holders=%u\n",
			 row->value, row->holders);
		EXPECT_HAS(test, report_text(&report), evidence);
	}
}

static struct kunit_case cases[] = {
	TABLE_CASE(only_a_proven_difference_is_an_error, plays),
	{}
};

DEFINE_KERNEL_SUITE(recount, cases);
