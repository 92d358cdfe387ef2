// SPDX-License-Identifier: GPL-2.0
/* What only a machine of 32 bits gets wrong. The other suites run on one too. */
#include <stdio.h>
#include <string.h>

#include "../steps/steps.h"

#define DAY	(86400 * SECOND)

TEST(a_kernel_of_32_bits_would_link)
{
	char line[200];
	FILE *file;

	BOOT();
	if (!wide_divisions())
		skip("this compiler has no -m32");
	file = fopen(wide_divisions(), "r");
	if (fgets(line, sizeof(line), file))
		fail("a kernel of 32 bits would not link: %.*s", (int)strcspn(line, "\n"), line);
}

/* Nanoseconds pass 32 bits in seconds, microseconds in an hour, and jiffies in 5 minutes. */
TEST(times_can_outgrow_a_long)
{
	const struct cred *cred = choose(2) ? &unprivileged : &privileged;
	struct watch *watch;
	struct task *task;

	need_32_bits();
	BOOT(.cpus = 2, .housekeeping = true, .clock = ONE_OF(290 * SECOND, 400 * DAY));
	task = task_make(ROOT, 0);
	watch = arm(ROOT, IO_SOME, 3 * SECOND, 4 * SECOND, cred);
	stall(task, IO_SOME, 4400 * SECOND);
	expect_events(watch, 1000, 1100);
	expect_stall(ROOT, IO_SOME, 4400 * SECOND);
	idle_for(60 * DAY);
	stall(task, IO_SOME, SECOND);
	pass(PERIOD);
}

TEST(irq_time_can_outgrow_a_long)
{
	struct task *task;

	need_32_bits();
	task = boot_with_task(false);
	need_state(IRQ_FULL);
	stall(task, IRQ_FULL, 5 * SECOND);
	expect_stall(ROOT, IRQ_FULL, 5 * SECOND);
}

TEST(the_weights_of_many_cpus_fit)
{
	need_32_bits();
	BOOT(.cpus = 32);
	say("each CPU has a task that blocks on I/O");
	muted++;
	for (int cpu = 0; cpu < machine.cpus; cpu++)
		BLOCK(task_make(ROOT, cpu), .iowait = true);
	muted--;
	pass(2 * SECOND);
	expect_stall(ROOT, IO_SOME, 2 * SECOND);
}
