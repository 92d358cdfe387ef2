/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at a sequence counter while none of the scheduler's updates is under way. */
#ifndef PSISCOPE_RUN_QUEUE_H
#define PSISCOPE_RUN_QUEUE_H

#include <linux/seqlock.h>

/* Returns a ticket for the function below, valid once an RCU grace period has passed. */
unsigned long psiscope_run_queue_ticket(void);

/**
 * psiscope_run_queue_sequence() - read a sequence under its CPU's run queue lock
 * @ticket: from psiscope_run_queue_ticket()
 * @cpu: a possible CPU, which is not interrupted
 * @seq: a sequence counter of that CPU
 * @value: set to the count
 *
 * Return: false, at once, if the lock cannot be taken safely yet.
 */
bool psiscope_run_queue_sequence(unsigned long ticket, int cpu, const seqcount_t *seq,
				 unsigned int *value);

#endif
