// SPDX-License-Identifier: GPL-2.0
/* kick_all_cpus_sync() with a deadline, since a CPU may be locked up. */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "sync_cpus.h"

#define SYNC_WAIT_NS	(100 * NSEC_PER_MSEC)

/* Static, because a CPU may answer long after we have given up on it. */
static DEFINE_PER_CPU_ALIGNED(call_single_data_t, sync_calls);
static atomic_t unanswered;
static DEFINE_MUTEX(sync_lock);

static void answer(void *unused)
{
	/* Unloading waits for an RCU grace period, and so for our return. */
	module_put(THIS_MODULE);
	smp_mb__before_atomic(); /* pairs with the acquire in all_answered() */
	atomic_dec(&unanswered);
}

static void ask(int cpu)
{
	call_single_data_t *call = per_cpu_ptr(&sync_calls, cpu);

	INIT_CSD(call, answer, NULL);
	__module_get(THIS_MODULE);
	atomic_inc(&unanswered);
	/* It fails if the CPU has just gone offline, which is as good. */
	if (smp_call_function_single_async(cpu, call))
		answer(NULL);
}

static bool all_answered(void)
{
	u64 deadline = ktime_get_ns() + SYNC_WAIT_NS;

	/* Spin, since to sleep would be to change this CPU's task counts. */
	while (atomic_read_acquire(&unanswered)) {
		if (ktime_get_ns() > deadline)
			return false;
		cond_resched();
		cpu_relax();
	}
	return true;
}

bool psiscope_sync_cpus(void)
{
	bool done = false;
	int cpu;

	/* Another's fence may have begun too early to be of use to us. */
	if (!mutex_trylock(&sync_lock))
		return false;
	if (!atomic_read(&unanswered)) {
		for_each_online_cpu(cpu)
			ask(cpu);
		done = all_answered();
	}
	mutex_unlock(&sync_lock);
	return done;
}
