// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel moves a waiting task to an idle CPU, if it may. So a wait is the doing of the task's
 * affinity for as long as a CPU outside that was idle, and none within it.
 */
#include "collect.h"
#include "util/util.h"

/*
 * In hundredths of a percent of a frame: a CPU is idle from the
 * first, and throughout from the second.
 */
#define IDLE_ENOUGH	2500
#define THROUGHOUT	7500

bool some_cpu_is_idle(const struct collector *c)
{
	for_each_of(cpu, c->activity.cpus, c->activity.nr_cpus) {
		if (ratio(cpu->idle, c->frame.elapsed) >= IDLE_ENOUGH)
			return true;
	}
	return false;
}

void affinity_measure(const struct collector *c, struct thread *thread, u64 wait)
{
	const struct activity *activity = &c->activity;
	bool stuck = CPU_ISSET(thread->cpu % CPU_SETSIZE, &activity->isolated);
	u64 inside = 0, outside = 0, idlest = 0;
	cpu_set_t allowed;

	/* Many kernel threads are meant for one CPU. */
	if (!wait || thread->flags & THREAD_KERNEL || !some_cpu_is_idle(c) ||
	    sched_getaffinity((pid_t)thread->who.tid, sizeof(allowed), &allowed))
		return;
	for (size_t cpu = 0; cpu < activity->nr_cpus; cpu++) {
		u64 idle = activity->cpus[cpu].idle;

		if (CPU_ISSET(cpu, &allowed) && (cpu == thread->cpu || CPU_COUNT(&allowed) == 1))
			continue;
		if (CPU_ISSET(cpu, &allowed) && !stuck && !CPU_ISSET(cpu, &activity->isolated)) {
			inside = MAX(inside, idle);
		} else if (idle > outside) {
			outside = idle;
			idlest = cpu;
		}
	}
	if (ratio(less(outside, inside), c->frame.elapsed) < IDLE_ENOUGH)
		return;

	if (ratio(outside - inside, c->frame.elapsed) < THROUGHOUT)
		wait = prorate(wait, outside - inside, c->frame.elapsed);
	thread->beside_idle = wait - wait % NSEC_PER_MSEC;
	if (!thread->beside_idle)
		return;
	thread->idle_cpu = idlest;
	if (stuck || CPU_ISSET(idlest, &activity->isolated))
		thread->flags |= THREAD_ISOLATED;
	cpu_list_format(thread->allowed, &allowed);
}
