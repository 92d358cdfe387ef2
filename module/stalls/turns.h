/* SPDX-License-Identifier: GPL-2.0 */
/* Who has had each CPU lately, and so who was in a waiter's way. */
#ifndef PSISCOPE_TURNS_H
#define PSISCOPE_TURNS_H

#include "../core/ledger.h"
#include "throttles.h"

/* Returns 0 or -ENOMEM. Stopping is harmless after a failure. */
int psiscope_turns_start(void);
void psiscope_turns_stop(void);

/* Note who is on each CPU. Call it once every switch is being reported; may sleep. */
void psiscope_turns_seed(void);

/* This CPU goes from @prev to @next. Interrupts must be off, here and below. */
void psiscope_turn_ends(struct task_struct *prev, struct task_struct *next, u64 now);

/* Add to @ledger who had the CPU of @task during @wait, but for when it was throttled. */
void psiscope_turns_blame(struct psiscope_ledger *ledger, const struct task_struct *task,
			  struct psiscope_span wait);

#endif
