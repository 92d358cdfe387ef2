// SPDX-License-Identifier: GPL-2.0
/* A runnable task is behind another, or throttled, or on a CPU that has yet to wake. */
#include "cause.h"
#include "util/units.h"
#include "util/util.h"

#define MAX_SPREAD	4096
/* No idle CPU takes this long to wake, on average; nor is one idle if all are this busy. */
#define WAKING_NS	(500 * NSEC_PER_USEC)
#define ALL_BUSY	9000

static bool throttled(const struct usage *usage)
{
	return *usage->cpu_max && (usage->counter[CPU_THROTTLES] || usage->counter[CPU_THROTTLED_US]);
}

bool cpu_throttled(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	while (cgroup && !throttled(usage_of(scene, cgroup)))
		cgroup = parent_of(scene, cgroup);
	return cgroup;
}

/* cpu.stat sums over CPUs where PSI takes a mean: over how many, in hundredths? */
static u32 spread(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	const struct evidence *evidence = &scene->evidence;
	const struct window *window = &cgroup->window;
	u64 sum = 0, mean = window->growth[PSISCOPE_CPU_SOME];
	bool used[MAX_SPREAD] = {};
	u32 cpus = 0;

	for (u32 i = 0; i < window->nr_cpus; i++)
		sum += window->cpus[i].time[PSISCOPE_CPU_SOME];
	if (sum && mean)
		return MAX(100, prorate(100, sum, mean));

	for_each_of(thread, evidence->threads, evidence->nr_threads) {
		if (thread->who.cgroup && thread->waited * 20 >= mean &&
		    cgroup_table_within(&scene->table, thread->who.cgroup, cgroup->group.id)) {
			cpus += !used[thread->cpu % MAX_SPREAD];
			used[thread->cpu % MAX_SPREAD] = true;
		}
	}
	return 100 * MAX(1, cpus);
}

/* Of the limits above @cgroup, the one that throttled for longest; and all their time. */
static const struct cgroup_entry *tightest(const struct scene *scene,
					   const struct cgroup_entry *cgroup, u64 *sum)
{
	const struct cgroup_entry *found = NULL;
	u64 most = 0;

	for (*sum = 0; cgroup; cgroup = parent_of(scene, cgroup)) {
		const struct usage *usage = usage_of(scene, cgroup);
		u64 ns = usage->counter[CPU_THROTTLED_US] * NSEC_PER_USEC;

		if (throttled(usage) && (!found || ns > most)) {
			found = cgroup;
			most = ns;
		}
		*sum += throttled(usage) ? ns : 0;
	}
	return found;
}

/* Whether no limit can have throttled @cgroup unseen. */
static bool limits_in_view(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	for (; cgroup && cgroup->group.id != PSISCOPE_ROOT_CGROUP; cgroup = parent_of(scene, cgroup)) {
		if (!usage_of(scene, cgroup)->cgroup)
			return false;
	}
	return cgroup && scene->evidence.sees_limits;
}

bool may_be_waking(const struct scene *scene, const struct cgroup_entry *cgroup)
{
	const struct evidence *evidence = &scene->evidence;
	u64 waited = 0, long_waits = 0;

	for_each_of(thread, evidence->threads, evidence->nr_threads) {
		if (thread->who.cgroup != cgroup->group.id || thread->who.tid == evidence->self)
			continue;
		waited += thread->waited;
		long_waits += thread->waited >= thread->turns * WAKING_NS ? thread->waited : 0;
	}
	return evidence_busy(evidence) < ALL_BUSY &&
	       (waited ? long_waits * 2 < waited : evidence->unread);
}

void cpu_causes(struct shares *shares, const struct scene *scene, struct share whole)
{
	const struct evidence *evidence = &scene->evidence;
	const struct stall *line = whole.line;
	struct cause limit = { .kind = CAUSE_CPU_LIMIT, .file = LIMIT_CPU_MAX }, rest = {};
	const struct cause contention = { .kind = CAUSE_CPU_CONTENTION };
	size_t behind = evidence->has_stalls ? stalls_behind(&evidence->stalls, line) : 0;
	u64 held, slack = 0;
	const struct cgroup_entry *setter = tightest(scene, whole.cgroup, &held);

	for (size_t i = 1; i <= behind; i++) {
		whole.line = line + i;
		share_out(shares, &whole, contention, line[i].ns);
	}
	whole.line = line;

	if (setter) {
		limit.limit = usage_of(scene, setter);
		/* cpu.stat has a throttle only once it is over. */
		slack = limit.limit->cpu_period;
		if (!evidence->has_stalls)
			held = prorate(held, 100, spread(scene, setter));
		else if (line->who.tid)
			held += slack + limit.limit->counter[CPU_THROTTLES] * slack;
		else
			held = whole.ns;
		share_out(shares, &whole, limit, held);
	}

	/* Without the module, contention is what is left once the other two are ruled out. */
	if (!evidence->has_stalls && whole.ns > slack && limits_in_view(scene, whole.cgroup) &&
	    !hides_cgroups(scene, whole.cgroup) && !may_be_waking(scene, whole.cgroup))
		rest = contention;
	share_out(shares, &whole, rest, whole.ns);
}
