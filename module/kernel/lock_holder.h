/* SPDX-License-Identifier: GPL-2.0 */
/* Telling a lock that is stuck from one that is busy, by what its holder does. */
#ifndef PSISCOPE_LOCK_HOLDER_H
#define PSISCOPE_LOCK_HOLDER_H

#include "compat.h"

/**
 * struct psiscope_holder - a mutex's holder over one wait; start it zeroed
 * @task: the holder at the latest look. It may have been freed long ago.
 * @since_ns: how far into the wait it was first seen
 * @runtime_ns: its CPU time then
 * @ran_ns: its CPU time since
 * @switches: how often it had left a CPU, at the latest look
 * @awake_ns: how far into the wait it last showed a sign of being awake
 */
struct psiscope_holder {
	struct task_struct *task;
	u64 since_ns;
	u64 runtime_ns;
	u64 ran_ns;
	unsigned long switches;
	u64 awake_ns;
};

/* @waited_ns is how long the wait has lasted, here and below. */
void psiscope_holder_look(struct psiscope_holder *holder, struct mutex *lock, u64 waited_ns);

/*
 * Whether one task has slept with the lock for most of a whole wait, or has had it
 * and been running while a sequence is stuck, on which an aggregator spins.
 */
bool psiscope_holder_stuck(const struct psiscope_holder *holder, u64 waited_ns,
			   bool sequence_stuck);

#endif
