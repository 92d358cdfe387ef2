// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

#include "files.h"

const struct tree *tree;
struct machine machine;

/* Whoever makes system calls. It is on no run queue, so it adds no pressure. */
struct task caller;

static void ignore_time(u64 ns) { }
static void ignore_tick(struct task *task, bool whole) { }
static void ignore_work(struct group *group) { }
static void ignore_thread(struct task *thread) { }
static void ignore_event(struct handle *handle) { }
static void ignore_release(void) { }

static void fail_on_complaint(const char *text)
{
	kernel_fault("PSI logs an error: %s", text);
}

const struct observer *observer = &silent_observer, silent_observer = {
	ignore_time, ignore_tick, ignore_work, ignore_thread, ignore_event, ignore_release,
	fail_on_complaint,
};

const struct tree *load_build(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);

	if (!library)
		errx(2, "%s", dlerror());
	return dlsym(library, "hosted_tree");
}

static void on_fiber_end(void)
{
	expect_no_locks();
	publish_stores();
}

static void on_release(struct fiber *fiber)
{
	reveal_stores_of(fiber);
	observer->released();
}

void kernel_boot(const struct tree *build, const struct machine *wanted)
{
	const char *psi = wanted->psi ?: build->default_off ? "1" : "";
	char word[32];

	fiber_hooks = (struct fiber_hooks){ on_fiber_end, publish_stores, on_release };
	tree = build;
	machine = *wanted;
	clock_boot();
	memory_boot();
	sched_boot();
	task_init(&caller, &root_group, 0, "a system call");
	self->task = &caller.core;

	snprintf(word, sizeof(word), "psi=%s", psi);
	if (*psi && !tree->parameter(word))
		kernel_fault("%s is not taken from the command line", word);
	tree->init();
	tree->initcalls();
	settle();
}

void settle(void)
{
	expect_no_locks();
	run_fibers();
	run_rcu_callbacks();
	serve_pollers();
}
