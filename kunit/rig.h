/* SPDX-License-Identifier: GPL-2.0 */
/* One state, handed to the running kernel's psi_show() and to the core. */
#ifndef PSISCOPE_KUNIT_RIG_H
#define PSISCOPE_KUNIT_RIG_H

#include "../module/compat.h"
#include "fixture.h"

/**
 * struct rig - what rig_init() leaves in test->priv
 * @group: a private group
 * @size: the size of each snapshot
 * @input: the state for a case to fill in. It starts idle and never due.
 * @kernel: what the kernel made of @input
 * @core: what the core made of it
 * @kernel_text: the pressure file as the kernel printed it
 * @core_text: the same from the core
 */
struct rig {
	struct psi_group *group;
	size_t size;
	struct psiscope_snapshot *input;
	struct psiscope_snapshot *kernel;
	struct psiscope_snapshot *core;
	char kernel_text[256];
	char core_text[256];
};

int rig_init(struct kunit *test);
void rig_exit(struct kunit *test);

#define DEFINE_RIG_SUITE(subject, cases)				\
	static struct kunit_suite subject##_suite = {			\
		.name = "psiscope-" #subject,				\
		.init = rig_init,					\
		.exit = rig_exit,					\
		.test_cases = cases,					\
	};								\
	kunit_test_suite(subject##_suite)

/**
 * rig_alloc_sequences() - sequence counters that a case may write to
 * @test: the case, which fails if there is no memory
 *
 * Return: one for each CPU, for free_percpu().
 */
seqcount_t __percpu *rig_alloc_sequences(struct kunit *test);

/**
 * rig_read_clocks() - set a snapshot's clocks to the kernel's
 * @snap: the snapshot
 */
void rig_read_clocks(struct psiscope_snapshot *snap);

/**
 * rig_await_uptime() - sleep until an update can have been due two periods ago
 * @rig: the rig, whose input gets fresh clocks
 */
void rig_await_uptime(struct rig *rig);

/**
 * rig_store() - copy the input to the private group
 * @rig: the rig, whose input gets the raw masks that go with its active states
 */
void rig_store(struct rig *rig);

/**
 * rig_compare() - aggregate the input in the kernel and in the core
 * @test: the case. If the two differ in any bit, it fails and shows all three
 *	states.
 * @res: the file whose text is compared
 *
 * The input's clocks are replaced with those that the kernel read.
 *
 * Return: whether the two agree.
 */
bool rig_compare(struct kunit *test, enum psi_res res);

#endif
