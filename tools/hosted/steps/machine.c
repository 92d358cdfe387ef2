// SPDX-License-Identifier: GPL-2.0
/* The machine as a whole: its boot, its time, its cgroups and its end. */
#include <stdio.h>

#include "steps.h"

int muted, complaints = -1;

static int allocations_at_boot;

const char *duration(u64 ns)
{
	static char buffers[4][32];
	static unsigned int turn;
	char *text = buffers[turn++ % ARRAY_SIZE(buffers)];
	u64 unit = ns >= SECOND ? SECOND : ns >= MS ? MS : 1;

	snprintf(text, sizeof(*buffers), "%.12g %s", (double)ns / unit,
		 unit == SECOND ? "s" : unit == MS ? "ms" : "ns");
	return text;
}

static void on_work(struct group *group)
{
	say("the averaging worker of %s runs on CPU %d", group->path, self->cpu);
	group->ledger->worker_runs++;
	ledger_aggregate(group);
}

static void on_thread(struct task *thread)
{
	if (!(thread->core.flags & PF_WQ_WORKER))
		say("%s runs on CPU %d", thread->core.comm, self->cpu);
}

static void on_event(struct handle *handle)
{
	struct watch *watch = handle->watch;

	journal(now - machine.clock, "EVENT of the trigger for %s of \"%s\" in %s",
		duration(watch->threshold), states[watch->state].name, duration(watch->window));
	watch_event(watch);
}

static void on_release(void)
{
	journal(now - machine.clock, "what was held goes on");
}

static void on_complaint(const char *text)
{
	if (complaints < 0)
		silent_observer.complaint(text);
	complaints++;
}

void boot_machine(struct machine wanted)
{
	static const struct observer narrator = {
		ledger_elapse, on_work, on_thread, on_event, on_release, on_complaint,
	};
	const struct tree *build = choose_build();

	wanted.cpus = wanted.cpus ?: 1;
	wanted.clock = wanted.clock ?: 60 * SECOND;
	journal(0, "boot: %d CPU%s, HZ=%d, %s IRQ time, the clock at %s%s%s%s", wanted.cpus,
		wanted.cpus > 1 ? "s" : "", build->hz,
		build->irq_time && !wanted.no_irq_time ? "with" : "no", duration(wanted.clock),
		wanted.psi ? ", psi=" : "", wanted.psi ?: "",
		wanted.no_cgroup_pressure ? ", cgroup_disable=pressure" : "");
	observer = &narrator;
	leeway = wanted.skew * wanted.cpus;
	kernel_boot(build, &wanted);
	ledger_open(ROOT);
	allocations_at_boot = live_allocations();
}

struct task *boot_with_task(bool in_cgroup)
{
	BOOT(.cpus = 2, .housekeeping = true);
	return task_make(in_cgroup ? group_make(ROOT, "a") : ROOT, 0);
}

void end_step(void)
{
	unclaim();
	if (self == &main_fiber)
		settle();
}

void pass(u64 ns)
{
	advance(ns, false);
}

void freeze(u64 ns)
{
	say("the machine is paused for %s, so timers are late", duration(ns));
	advance(ns, true);
}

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
	if (group->hidden == hide || !cgroup_psi_enabled())
		return;
	say("cgroup.pressure of %s is set to %d", group->path, !hide);
	if (hide)
		ledger_hide(group);
	cgroup_set_pressure(group, !hide);
	end_step();
}

/* Whatever a test was about, the books must be right, and nothing may be left behind. */
void end_of_test(void)
{
	stop_racing();
	if (complaints > 0)
		return;
	for (struct group *group = ROOT; group; group = group->next)
		read_group(group);
	if (handles)
		say("all files are closed");
	while (handles) {
		file_close(handles);
		end_step();
	}
	while (ROOT->next)
		group_remove(ROOT->next);
	pass(PERIOD + jiffy);
	EXPECT(!psi_thread(0), "%s lives on without a trigger", psi_thread(0)->core.comm);
	EXPECT(live_allocations() == allocations_at_boot, "%d allocations are leaked",
	       live_allocations() - allocations_at_boot);
}
