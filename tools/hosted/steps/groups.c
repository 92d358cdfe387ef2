// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

struct group *group_make(struct group *parent, const char *name)
{
	struct group *group;

	say("mkdir %s/%s", parent == ROOT ? "" : parent->path, name);
	group = cgroup_mkdir(parent, name);
	EXPECT(!IS_ERR(group), "the cgroup cannot be made: error %ld", PTR_ERR(group));
	ledger_open(group);
	end_step();
	return group;
}

static void remove_leaf(struct group *group)
{
	for (struct task *task = tasks; task; task = task->next)
		if (task->group == group)
			task_move(task, group->parent);
	say("rmdir %s", group->path);
	cgroup_rmdir(group);
	end_step();
}

void group_remove(struct group *group)
{
	/* The list has children before their parents, and a group that is gone keeps its link. */
	for (struct group *other = ROOT->next; other; other = other->next)
		if (is_within(other, group))
			remove_leaf(other);
}

void group_hide(struct group *group, bool hide)
{
	if (!tree->hiding)
		skip("this tree has no cgroup.pressure");
	if (group->hidden == hide || !cgroup_psi_enabled())
		return;
	say("cgroup.pressure of %s is set to %d", group->path, !hide);
	if (hide)
		ledger_hide(group);
	cgroup_set_pressure(group, !hide);
	end_step();
}

struct task *boot_with_clock_cost(bool in_cgroup, u64 ns)
{
	BOOT(.cpus = 2, .housekeeping = true, .clock_cost = ns);
	return task_make(in_cgroup ? group_make(ROOT, "a") : ROOT, 0);
}

struct task *boot_with_task(bool in_cgroup)
{
	return boot_with_clock_cost(in_cgroup, 0);
}

struct task *boot_with_running_clock(bool in_cgroup)
{
	return boot_with_clock_cost(in_cgroup, 1);
}

struct task *boot_with_delayed_dequeue(void)
{
	BOOT(.cpus = 2);
	if (!tree->delayed_dequeue)
		skip("this scheduler does not delay dequeues");
	return task_make(ROOT, 0);
}
