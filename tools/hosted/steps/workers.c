// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

void expect_worker_runs(struct group *group, u64 ns, int least, int most)
{
	int runs = group->ledger->worker_runs;

	pass(ns);
	runs = group->ledger->worker_runs - runs;
	EXPECT(runs >= least && runs <= most,
	       "in the last %s the averaging worker of %s ran %d times, and must run %d to %d",
	       duration(ns), group->path, runs, least, most);
}

void expect_polls(u64 ns, int least, int most)
{
	long polls = timer_interrupts;

	pass(ns);
	polls = timer_interrupts - polls;
	EXPECT(polls >= least && polls <= most,
	       "in the last %s the monitor was woken %ld times, and must be %d to %d", duration(ns),
	       polls, least, most);
}
