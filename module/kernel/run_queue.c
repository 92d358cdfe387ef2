// SPDX-License-Identifier: GPL-2.0
/*
 * Every update of a CPU's counts, and of its tasks' flags, is made under its run
 * queue lock. task_call_func() takes that for the CPU's idle task, which is
 * always runnable there, and needs neither an IPI nor the layout of struct rq.
 *
 * It has no deadline, though. So first let a grace period pass, which shows that
 * no CPU is locked up with interrupts off, as it would be inside that lock.
 */
#include <linux/rcupdate.h>

#include "run_queue.h"
#include "symbols.h"

struct sequence_reading {
	const seqcount_t *seq;
	unsigned int value;
};

static int read_sequence(struct task_struct *idle, void *arg)
{
	struct sequence_reading *reading = arg;

	reading->value = raw_read_seqcount(reading->seq);
	return 0;
}

unsigned long psiscope_run_queue_ticket(void)
{
	return start_poll_synchronize_rcu();
}

bool psiscope_run_queue_sequence(unsigned long ticket, int cpu, const seqcount_t *seq,
				 unsigned int *value)
{
	struct sequence_reading reading = { .seq = seq };

	if (!poll_state_synchronize_rcu(ticket) ||
	    psiscope_call_on_idle_task(cpu, read_sequence, &reading))
		return false;
	*value = reading.value;
	return true;
}
