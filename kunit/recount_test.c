// SPDX-License-Identifier: GPL-2.0
/*
 * The proof behind "task-count". Its races are too rare to wait for, so this
 * file plays the scheduler, in place of tally.c, fence.c and groups.c.
 */
#include <linux/percpu.h>

#include "../module/kernel/recount.c"
#include "kernel_compare.h"

enum race {
	NO_RACE,
	/* The counter was read first, and the tasks catch up with it. */
	CATCHES_UP,
	/* A task changes state during every tally. */
	NEVER_QUIET,
	/* Each tally sees a task's new flags; the sequence moves only later. */
	FLAGS_FIRST,
	/* Each tally misses a different number of tasks. */
	UNSTEADY,
	SEQUENCE_ODD,
	FENCE_FAILS,
	NO_MEMORY,
};

static const struct play {
	const char *name;
	enum psiscope_count count;
	u32 value;
	u32 holders;
	enum race race;
	u32 errors;
	u32 undecided;
} plays[] = {
	{ "they agree", PSISCOPE_IOWAIT, 2, 2, NO_RACE, 0, 0 },
	{ "iowait too high", PSISCOPE_IOWAIT, 3, 2, NO_RACE, 1, 0 },
	{ "memstall too low", PSISCOPE_MEMSTALL, 0, 1, NO_RACE, 1, 0 },
	{ "running too low", PSISCOPE_RUNNING, 1, 2, NO_RACE, 1, 0 },
	{ "an exiting task is still counted", PSISCOPE_RUNNING, 2, 1, NO_RACE, 0, 1 },
	{ "a passing difference", PSISCOPE_IOWAIT, 3, 2, CATCHES_UP, 0, 0 },
	{ "a CPU that is never quiet", PSISCOPE_IOWAIT, 3, 2, NEVER_QUIET, 0, 1 },
	{ "flags change outside the sequence", PSISCOPE_IOWAIT, 2, 3, FLAGS_FIRST, 0, 1 },
	{ "never the same difference", PSISCOPE_IOWAIT, 9, 2, UNSTEADY, 0, 1 },
	{ "an update that never ends", PSISCOPE_IOWAIT, 3, 2, SEQUENCE_ODD, 0, 1 },
	{ "a CPU that takes no interrupt", PSISCOPE_IOWAIT, 3, 2, FENCE_FAILS, 0, 1 },
	{ "no memory for a tally", PSISCOPE_IOWAIT, 3, 2, NO_MEMORY, 0, 0 },
};

DEFINE_TABLE(plays);

static struct {
	const struct play *play;
	u32 cpu;
	seqcount_t *seq;
	u32 tallies;
	int refs;
} stage;

static void task_changes_state(void)
{
	raw_write_seqcount_begin(stage.seq);
	raw_write_seqcount_end(stage.seq);
}

int psiscope_task_counts_take(struct psiscope_task_counts *tally)
{
	stage.tallies++;
	if (stage.play->race == NEVER_QUIET)
		task_changes_state();
	return stage.play->race == NO_MEMORY ? -ENOMEM : 0;
}

u32 psiscope_task_counts_of(struct psiscope_task_counts *tally, const struct psi_group *group,
			    u32 cpu, enum psiscope_count count)
{
	const struct play *play = stage.play;

	if (cpu != stage.cpu || count != play->count)
		return 0;
	if (play->race == CATCHES_UP && stage.tallies > 3)
		return play->value;
	return play->holders + (play->race == UNSTEADY ? stage.tallies % 2 : 0);
}

void psiscope_task_counts_free(struct psiscope_task_counts *tally)
{
}

bool psiscope_sync_cpus(void)
{
	if (stage.play->race == FLAGS_FIRST)
		task_changes_state();
	return stage.play->race != FENCE_FAILS;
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
	stage.tallies = 0;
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

	KUNIT_EXPECT_EQ(test, report.errors, row->errors);
	KUNIT_EXPECT_EQ(test, report.undecided, row->undecided);
	KUNIT_EXPECT_EQ(test, psiscope_report_skipped(&report),
			row->undecided || row->race == NO_MEMORY ? BIT(PSISCOPE_FIND_TASK_COUNT) : 0);
	KUNIT_EXPECT_EQ(test, stage.refs, 0);
	if (row->errors) {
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
