// SPDX-License-Identifier: GPL-2.0
/*
 * Making and freeing groups and triggers. The stand-in kernel fails a test that frees
 * a pending timer, queued work or a wait queue in use, or that leaves anything behind.
 */
#include <errno.h>

#include "../steps/steps.h"

TEST(a_new_cgroup_has_no_past)
{
	struct group *group;

	BOOT(.cpus = 2);
	group = group_make(ROOT, "a");
	stall(task_make(group, 0), IO_SOME, 3 * SECOND);
	group_remove(group);
	group = group_make(ROOT, "b");
	for (int s = 0; s < IRQ_FULL; s++)
		expect_stall(group, s, 0);
}

TEST(a_cgroup_can_be_removed_while_its_averaging_is_due)
{
	struct group *group;

	BOOT();
	group = group_make(ROOT, "a");
	stall(task_make(group, 0), IO_SOME, 100 * MS);
	group_remove(group);
	pass(3 * PERIOD);
	EXPECT(!group->ledger->worker_runs, "the worker of a cgroup that is gone has run");
}

TEST(a_cgroup_can_be_removed_or_hidden_under_a_poller)
{
	const struct cred *cred = choose(2) ? &unprivileged : &privileged;
	bool hide = choose(2);
	struct watch *watch;
	struct task *task;

	BOOT();
	task = task_make(group_make(ROOT, "a"), 0);
	watch = arm(task->group, IO_SOME, SECOND, 2 * SECOND, cred);
	stall(task, IO_SOME, 100 * MS);
	if (hide)
		group_hide(task->group, true);
	else
		group_remove(task->group);
	EXPECT(watch->handle->poller.woken, "the poller is not woken, and would wait for ever");
	stall(task, IO_SOME, 5 * SECOND);
}

TEST(a_closed_trigger_leaves_no_timer)
{
	struct watch *watch;
	long before;

	BOOT();
	watch = arm(ROOT, IO_SOME, 100 * MS, SECOND, &privileged);
	stall_begin(task_make(ROOT, 0), IO_SOME);
	pass(50 * MS);
	disarm(watch);
	before = timer_interrupts;
	pass(5 * SECOND);
	EXPECT(timer_interrupts == before, "the monitor's timer fires with no trigger left");
}

/* Returns false once the operation has no allocation left that has not been failed. */
static bool fail_next_allocation(void)
{
	static int n;

	if (n && failing_allocation) {
		failing_allocation = 0;
		return false;
	}
	failing_allocation = ++n;
	say("allocation %d of the next operation fails", n);
	return true;
}

static void expect_no_memory(long result)
{
	EXPECT(result == (failing_allocation ? 0 : -ENOMEM), "the result is %ld, and must be %s",
	       result, failing_allocation ? "success" : "-ENOMEM");
}

TEST(making_a_cgroup_can_run_out_of_memory)
{
	BOOT();
	while (fail_next_allocation()) {
		struct group *group = cgroup_mkdir(ROOT, "a");

		expect_no_memory(IS_ERR(group) ? PTR_ERR(group) : 0);
		if (!IS_ERR(group))
			ledger_open(group);
	}
}

TEST(making_a_trigger_can_run_out_of_memory)
{
	struct handle *handle;
	struct watch *watch;
	struct group *group;

	BOOT();
	group = choose(2) ? group_make(ROOT, "a") : ROOT;
	handle = open_file(group, RES_IO, &privileged);
	while (fail_next_allocation())
		expect_no_memory(write_text(handle, "some 100000 1000000"));
	watch = watch_file(handle, (struct watch){ .threshold = 100 * MS, .window = SECOND });
	stall(task_make(group, 0), IO_SOME, 400 * MS);
	expect_events(watch, 1, 1);
}
