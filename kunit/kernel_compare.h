/* SPDX-License-Identifier: GPL-2.0 */
/* One state, handed to the running kernel's psi_show() and to the core. */
#ifndef PSISCOPE_KUNIT_KERNEL_COMPARE_H
#define PSISCOPE_KUNIT_KERNEL_COMPARE_H

#include "../module/kernel/compat.h"
#include "fixture.h"

/**
 * struct comparison - what comparison_init() leaves in test->priv
 * @group: a scratch group
 * @size: the size of each snapshot
 * @input: the state for a case to fill in. It starts idle and never due.
 * @kernel: what the kernel made of @input
 * @core: what the core made of it
 * @kernel_text: the pressure file as the kernel printed it
 * @core_text: the same from the core
 */
struct comparison {
	struct psi_group *group;
	size_t size;
	struct psiscope_snapshot *input;
	struct psiscope_snapshot *kernel;
	struct psiscope_snapshot *core;
	char kernel_text[256];
	char core_text[256];
};

/* Set it to play a CPU that stands still with interrupts off: no grace period ends. */
extern bool comparison_cpu_stalled;

int comparison_init(struct kunit *test);
void comparison_exit(struct kunit *test);

#define DEFINE_KERNEL_SUITE(subject, cases)				\
	static struct kunit_suite subject##_suite = {			\
		.name = "psiscope-" #subject,				\
		.init = comparison_init,					\
		.exit = comparison_exit,					\
		.test_cases = cases,					\
	};								\
	kunit_test_suite(subject##_suite)

/**
 * comparison_alloc_sequences() - sequence counters that a case may write to
 * @test: the case, which fails if there is no memory
 *
 * Return: one for each CPU, for free_percpu().
 */
seqcount_t __percpu *comparison_alloc_sequences(struct kunit *test);

/**
 * comparison_read_clocks() - set a snapshot's clocks to the kernel's
 * @snap: the snapshot
 */
void comparison_read_clocks(struct psiscope_snapshot *snap);

/**
 * comparison_await_uptime() - sleep until an update can have been due two periods ago
 * @cmp: the comparison, whose input gets fresh clocks
 */
void comparison_await_uptime(struct comparison *cmp);

/**
 * comparison_store() - copy the input to the scratch group
 * @cmp: the comparison, whose input gets the raw masks that go with its active states
 */
void comparison_store(struct comparison *cmp);

/**
 * comparison_run() - aggregate the input in the kernel and in the core
 * @test: the case. If the two differ in any bit, it fails and shows all three
 *	states.
 * @res: the file whose text is compared
 *
 * The input's clocks are replaced with those that the kernel read.
 *
 * Return: whether the two agree.
 */
bool comparison_run(struct kunit *test, enum psi_res res);

#endif
