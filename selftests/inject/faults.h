/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to damage a live psi_group, and to stall a task. */
#ifndef PSISCOPE_INJECT_FAULTS_H
#define PSISCOPE_INJECT_FAULTS_H

#include "../../module/kernel/groups.h"

#define INJECT_ALL_CPUS	(-1)

/**
 * struct inject_fault - the arguments of a fault, each of which uses some
 * @ref: the group
 * @cpu: a possible CPU, or INJECT_ALL_CPUS
 * @state: in the kernel's numbering
 * @aggregator: likewise
 * @counter: likewise
 * @number: ms, ns, a change, a value or a site
 * @missed: whether kprobes is to miss the call
 */
struct inject_fault {
	struct psiscope_ref ref;
	int cpu;
	int state;
	int aggregator;
	int counter;
	int number;
	bool missed;
};

/* See main.c for what they do. The caller serialises them. */
int inject_defer(const struct inject_fault *fault);
int inject_oversample(const struct inject_fault *fault);
int inject_count(const struct inject_fault *fault);
int inject_mask(const struct inject_fault *fault);
int inject_avg(const struct inject_fault *fault);
int inject_sequence(const struct inject_fault *fault);
int inject_hold(const struct inject_fault *fault);
int inject_dawdle(const struct inject_fault *fault);
int inject_release(const struct inject_fault *fault);
int inject_scratch(const struct inject_fault *fault);
int inject_enter(const struct inject_fault *fault);
int inject_leave(const struct inject_fault *fault);

#endif
