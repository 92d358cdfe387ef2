// SPDX-License-Identifier: GPL-2.0
/*
 * An exiting task leaves the pid table before it last leaves the CPU, and may be
 * kept waiting in between for any length of time. The run queue's length does
 * not bound such tasks: one that is throttled, by cpu.max or as a real-time or
 * deadline task, is not in it, and is still counted by PSI.
 *
 * But whatever its class, it holds a reference to a css_set of its cgroup until
 * it is freed. So a cgroup hides no more tasks than it has references that are
 * not accounted for. A dead task keeps its reference for a grace period or two,
 * which for that long makes the bound loose, but never wrong.
 */
#include <linux/cgroup.h>
#include <linux/nsproxy.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "hidden_tasks.h"
#include "symbols.h"
#include "tasks.h"

#ifdef CONFIG_CGROUPS

#define LOCK_TRIES	1000
/* The most list entries that are looked at with interrupts off. */
#define LOCKED_STEPS	1024

/**
 * struct css_sets - what a cgroup's css_sets hold at one moment
 * @references: less the one that the kernel keeps for good
 * @exiting: the runnable tasks of one CPU that are listed there and have no pid
 * @listed_all: whether there were few enough tasks to look at each
 */
struct css_sets {
	u32 references;
	u32 exiting;
	bool listed_all;
};

static void count_exiting(struct css_sets *sets, struct list_head *tasks, u32 cpu, int *steps)
{
	struct task_struct *task;

	list_for_each_entry(task, tasks, cg_list) {
		if (++*steps > LOCKED_STEPS) {
			sets->listed_all = false;
			return;
		}
		sets->exiting += !pid_alive(task) && task_cpu(task) == cpu &&
				 READ_ONCE(task->psi_flags) & TSK_RUNNING;
	}
}

static bool read_sets_locked(struct css_sets *sets, struct cgroup *cgroup, u32 cpu)
{
	struct psiscope_cset_link *link;
	int links = 0, steps = 0;

	list_for_each_entry(link, &cgroup->cset_links, node) {
		struct css_set *cset = link->cset;

		if (++links > LOCKED_STEPS || link->cgroup != cgroup)
			return false;
		sets->references += refcount_read(&cset->refcount);
		/* init_css_set starts at 1, for which there is no task in the pid table. */
		if (cset == rcu_access_pointer(init_task.cgroups))
			sets->references--;
		if (sets->listed_all) {
			count_exiting(sets, &cset->tasks, cpu, &steps);
			count_exiting(sets, &cset->mg_tasks, cpu, &steps);
		}
	}
	return true;
}

static bool read_sets(struct css_sets *sets, struct cgroup *cgroup, u32 cpu)
{
	bool done;
	int tries;

	*sets = (struct css_sets) { .listed_all = psiscope_kernel.lists_exiting };
	for (tries = 0; !spin_trylock_irq(psiscope_kernel.css_set_lock); tries++) {
		if (tries == LOCK_TRIES)
			return false;
		cpu_relax();
	}
	done = read_sets_locked(sets, cgroup, cpu);
	spin_unlock_irq(psiscope_kernel.css_set_lock);
	return done;
}

/**
 * struct referrers - those who are known to refer to a cgroup's css_sets
 * @cgroup: the cgroup
 * @since: tasks born after this are left out
 * @tasks: its tasks in the pid table, zombies included
 * @namespace: whether a cgroup namespace has its root there
 */
struct referrers {
	struct cgroup *cgroup;
	u64 since;
	u32 tasks;
	bool namespace;
};

static bool roots_namespace(struct cgroup *cgroup, struct task_struct *task)
{
	struct cgroup_namespace *ns;
	bool roots;

	if (READ_ONCE(task->nsproxy) == init_task.nsproxy || !spin_trylock(&task->alloc_lock))
		return false;
	ns = task->nsproxy ? task->nsproxy->cgroup_ns : NULL;
	roots = ns && ns != init_task.nsproxy->cgroup_ns && ns->root_cset->dfl_cgrp == cgroup;
	task_unlock(task);
	return roots;
}

static bool add_referrer(struct task_struct *task, void *arg)
{
	struct referrers *known = arg;

	known->tasks += task_dfl_cgroup(task) == known->cgroup && task->start_time < known->since;
	known->namespace = known->namespace || roots_namespace(known->cgroup, task);
	return false;
}

/* The bound for the tasks of @cgroup itself, without its descendants'. */
static u32 hidden_in(struct cgroup *cgroup, u32 cpu)
{
	struct referrers known = { .cgroup = cgroup, .since = ktime_get_ns() };
	struct css_sets before, after;
	u32 references;
	int tid = 0;

	if (list_empty(&cgroup->cset_links))
		return 0;
	if (!psiscope_kernel.css_set_lock || !read_sets(&before, cgroup, cpu))
		return U32_MAX;
	if (before.listed_all)
		return before.exiting;

	/* Again afterwards, for the sake of a task that is moved in meanwhile. */
	psiscope_find_task(&tid, add_referrer, &known);
	if (!read_sets(&after, cgroup, cpu))
		return U32_MAX;
	references = max(before.references, after.references);
	if (references < known.tasks + known.namespace)
		return U32_MAX;
	return references - known.tasks - known.namespace;
}

u32 psiscope_hidden_tasks(const struct psiscope_ref *ref, u32 cpu,
			  struct psiscope_task_counts *counts)
{
	struct psiscope_ref below = {};
	u64 hidden = 0;

	if (!ref->cgroup)
		return U32_MAX;

	/* A hidden task is in its own cgroup's count too: pass over those that agree. */
	while (hidden < U32_MAX && psiscope_next_descendant(&below, ref->cgroup)) {
		u32 value = READ_ONCE(per_cpu_ptr(below.group->pcpu, cpu)->tasks[NR_RUNNING]);

		if (value > psiscope_task_counts_of(counts, below.group, cpu, PSISCOPE_RUNNING))
			hidden += hidden_in(below.cgroup, cpu);
		cond_resched();
	}
	psiscope_ref_put(&below);
	return min_t(u64, hidden, U32_MAX);
}

#else

u32 psiscope_hidden_tasks(const struct psiscope_ref *ref, u32 cpu,
			  struct psiscope_task_counts *counts)
{
	return U32_MAX;
}

#endif
