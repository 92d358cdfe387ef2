// SPDX-License-Identifier: GPL-2.0
/*
 * A real-time task takes the CPU from any ordinary one at once. So if it waits for long, and
 * not behind one of its own kind, it has used up its runtime.
 */
#include "causes.h"

/* The kernel's default: 95% of each period. */
#define USUAL_PERCENT	95

bool is_out_of_runtime(const struct thread *thread)
{
	return thread->flags & THREAD_REALTIME && !(thread->flags & THREAD_KERNEL) &&
	       thread->waited && thread->waited >= thread->turns * WAKING_NS;
}

static bool has_realtime_rival(const struct analysis *a, const struct thread *waiter)
{
	for_each_of(series, a->summary->list, a->summary->nr) {
		for_each_of(thread, (*series)->threads.list, (*series)->threads.nr) {
			if (thread != waiter && thread->flags & THREAD_REALTIME &&
			    thread->cpu == waiter->cpu && thread->ran >= waiter->waited / 4)
				return true;
		}
	}
	return false;
}

u32 part_out_of_runtime(const struct analysis *a, const struct series *series)
{
	u64 all = 0, held = 0;

	for_each_of(thread, series->threads.list, series->threads.nr) {
		all += thread->waited;
		if (is_out_of_runtime(thread) && !has_realtime_rival(a, thread))
			held += thread->waited;
	}
	return ratio(held, all);
}

void describe_realtime_limit(struct analysis *a, struct draft *draft)
{
	const u64 *value = a->root->tuning.value;
	u64 usual = value[RT_PERIOD_US] / 100 * USUAL_PERCENT;
	struct facts *evidence = &draft->reason->evidence;
	struct proposal proposal;

	draft->reason->trouble = TROUBLE_SETTING;
	if (draft->tasks.nr && thread_of(a, &draft->tasks.list->who)->flags & THREAD_DEADLINE) {
		ADD_PLAIN_FACT(evidence, FACT_DEADLINE);
		PROPOSE_PLAINLY(a, draft, ADVICE_RAISE_RUNTIME);
	} else if (value[RT_RUNTIME_US]) {
		ADD_FACT(evidence, FACT_RT_RUNTIME, TIME(value[RT_RUNTIME_US] * NSEC_PER_USEC),
			 TIME(value[RT_PERIOD_US] * NSEC_PER_USEC));
	} else {
		ADD_PLAIN_FACT(evidence, FACT_REALTIME_WAITS);
	}
	/* With no limit at all, a loop could lock the machine up. */
	if (!draft->reason->advice.nr && value[RT_RUNTIME_US] && value[RT_RUNTIME_US] < usual) {
		proposal = PROPOSE_PLAINLY(a, draft, ADVICE_RAISE_RT_RUNTIME);
		propose_for_machine(&proposal,
				    (struct change){ .knob = KNOB_RT_RUNTIME, .value = usual });
	}
	PROPOSE_PLAINLY(a, draft, ADVICE_SLEEP_MORE);
}
