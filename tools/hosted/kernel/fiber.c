// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "fiber.h"

struct fiber main_fiber, *self = &main_fiber, *held_fiber;
struct fiber_hooks fiber_hooks;

/* Grows whenever a fiber gets further, so that it stands still in a deadlock. */
static unsigned long progress;

static void switch_to(struct fiber *fiber)
{
	struct fiber *from = self;

	self = fiber;
	swapcontext(&from->context, &fiber->context);
}

static void serve(void)
{
	for (;;) {
		self->run(self->argument);
		fiber_hooks.ended();
		self->run = NULL;
		progress++;
		switch_to(&main_fiber);
	}
}

static struct fiber *new_fiber(void)
{
	char *stack = mmap(NULL, STACK_BYTES + sizeof(struct fiber), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct fiber *fiber = (struct fiber *)(stack + STACK_BYTES);

	getcontext(&fiber->context);
	fiber->context.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_BYTES };
	makecontext(&fiber->context, serve, 0);
	/* AddressSanitizer would wipe its marks on this stack at every switch. */
	fiber->context.uc_stack = (stack_t){ };
	return fiber;
}

struct fiber *fiber_start(void (*run)(void *argument), void *argument)
{
	struct fiber **link = &main_fiber.next, *fiber;

	while (*link && (*link)->run)
		link = &(*link)->next;
	if (!*link)
		*link = new_fiber();
	fiber = *link;
	fiber->run = run;
	fiber->argument = argument;
	fiber->task = self->task;
	fiber->cpu = self->cpu;
	fiber->remote = false;
	fiber->hold_here = NULL;
	progress++;
	return fiber;
}

void fiber_sleep(void)
{
	self->asleep = true;
	progress++;
	switch_to(&main_fiber);
}

void fiber_wake(struct fiber *fiber)
{
	fiber->asleep = false;
	progress++;
}

static bool take_turns(void)
{
	unsigned long before = progress;

	for (struct fiber *fiber = main_fiber.next; fiber; fiber = fiber->next)
		if (fiber->run && !fiber->asleep && fiber != held_fiber)
			switch_to(fiber);
	return progress != before;
}

/* With nothing held and the main fiber at rest, nothing can end a wait any more. */
static void expect_no_waiter(void)
{
	for (struct fiber *fiber = main_fiber.next; fiber; fiber = fiber->next)
		if (fiber->waits_for)
			kernel_fault("deadlock: %s waits for ever for %s", fiber->task->comm,
				     fiber->waits_for);
}

void run_fibers(void)
{
	while (take_turns())
		;
	if (!held_fiber)
		expect_no_waiter();
}

bool release_fiber(void)
{
	if (!held_fiber)
		return false;
	fiber_hooks.released(held_fiber);
	held_fiber = NULL;
	return true;
}

void fiber_wait(const char *what)
{
	fiber_hooks.waits();
	progress += !self->waits_for;
	self->waits_for = what;
	if (self != &main_fiber) {
		switch_to(&main_fiber);
	} else if (!take_turns() && !release_fiber()) {
		expect_no_waiter();
		kernel_fault("deadlock: the caller waits for ever for %s", what);
	}
}

void fiber_waited(void)
{
	progress += !!self->waits_for;
	self->waits_for = NULL;
}

void interleave(const char *where)
{
	if (likely(!self->hold_here) || held_fiber || !self->hold_here(where))
		return;
	held_fiber = self;
	progress++;
	switch_to(&main_fiber);
}

struct task_struct *get_current(void)
{
	return self->task;
}

int raw_smp_processor_id(void)
{
	return self->cpu;
}
