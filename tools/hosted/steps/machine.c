// SPDX-License-Identifier: GPL-2.0
/* The machine as a whole: its boot and its time. */
#include <stdio.h>

#include "steps.h"

#ifdef __clang__
#define GCC_SERIES	"N"
#else
#define TEXT_OF(x)	#x
#define VALUE_OF(x)	TEXT_OF(x)
#define GCC_SERIES	VALUE_OF(__GNUC__)
#endif

int muted, complaints = -1;
int allocations_at_boot;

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
		ledger_elapse, ledger_tick, on_work, on_thread, on_event, on_release, on_complaint,
	};
	const struct tree *build = choose_build();

	wanted.cpus = wanted.cpus ?: 1;
	wanted.clock = wanted.clock ?: 60 * SECOND;
	journal(0, "boot: %d CPU%s of %zu bits, HZ=%d, %s IRQ time, the clock at %s%s%s%s",
		wanted.cpus, wanted.cpus > 1 ? "s" : "", 8 * sizeof(long), build->hz,
		build->irq_time && !wanted.no_irq_time ? "with" : "no", duration(wanted.clock),
		wanted.psi ? ", psi=" : "", wanted.psi ?: "",
		wanted.no_cgroup_pressure ? ", cgroup_disable=pressure" : "");
	if (wanted.skew)
		journal(0, "each CPU's clock is %s ahead of the one before, and the kernel %s",
			duration(wanted.skew), wanted.unstable_clock ? "knows it" : "cannot tell");
	if (wanted.clock_cost)
		journal(0, "%s pass after each reading of a clock", duration(wanted.clock_cost));
	if (wanted.no_cgroup_pressure && !build->cgroup_switch)
		skip("this tree has no cgroup_disable=pressure");
	observer = &narrator;
	leeway = wanted.unstable_clock ? 0 : wanted.skew * wanted.cpus;
	kernel_boot(build, &wanted);
	ledger_open(ROOT);
	allocations_at_boot = live_allocations();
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

/* Where a worker never stops, it would otherwise run a million times. */
void idle_for(u64 ns)
{
	u64 first = min(ns, 1000 * PERIOD);

	pass(first);
	advance(ns - first, true);
}

void freeze(u64 ns)
{
	say("the machine is paused for %s, so timers are late", duration(ns));
	advance(ns, true);
}

void need_32_bits(void)
{
	if (sizeof(long) == 4)
		return;
	if (host_runs_32_bits())
		leave_to_another_runner();
	skip("this host cannot build and run for 32 bits; on Debian, install gcc-%s-multilib",
	     GCC_SERIES);
}

void need_traced_build(void)
{
	if (!choose_build()->traced)
		leave_to_another_runner();
}

void act_from(int cpu)
{
	say("the next calls come from CPU %d", cpu);
	self->cpu = cpu;
	self->remote = true;
}

bool pass_until_timer_is_due(void)
{
	u64 due;

	/* Other timers fire on the way, and what they start may set PSI's own anew. */
	while ((due = next_own_timer()) > now + 1)
		pass(due - 1 - now);
	if (due > now)
		advance(1, true);
	return due;
}
