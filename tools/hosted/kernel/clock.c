// SPDX-License-Identifier: GPL-2.0
/*
 * Virtual time, and timers that fire on their tick. Time passes in advance(), and on a
 * machine with a clock_cost also whenever PSI reads a clock, which is how PSI would notice.
 */
#include "kernel.h"

#define MAX_TIMERS	256

u64 now, jiffy;
unsigned long jiffies, timer_interrupts, clock_reads;
bool kernel_is_busy;

static struct armed {
	struct timer_list *timer;
	u64 due;
	int cpu;
} armed[MAX_TIMERS];
static int nr_armed;
static struct timer_list *running_timer;

static void set_time(u64 time)
{
	now = time;
	/* As in Linux, the low 32 bits wrap soon after boot. */
	jiffies = (u32)(-300 * tree->hz) + now / jiffy;
}

void clock_boot(void)
{
	jiffy = NSEC_PER_SEC / tree->hz;
	set_time(machine.clock);
}

/* Only a reclaimer is sampled by the tick, so other CPUs are spared theirs. */
static void tick_until(u64 time)
{
	u64 start = now;

	for (int cpu = 0; cpu < machine.cpus; cpu++) {
		struct task *task = running_on(cpu);

		if (!task || !task->memstalls || is_claimed(cpu))
			continue;
		for (u64 tick = (start / jiffy + 1) * jiffy; tick <= time; tick += jiffy) {
			set_time(tick);
			sched_tick(cpu);
			observer->tick(task, tick - start >= jiffy);
		}
	}
}

static void elapse_until(u64 time, bool ticks)
{
	if (time <= now)
		return;
	/* No store stays unseen for longer than an operation takes. */
	if (!kernel_is_busy)
		reveal_stores();
	observer->elapse(time - now);
	if (ticks && tree->task_tick && !machine.clock_cost)
		tick_until(time);
	set_time(time);
}

static u64 read_clock(u64 offset)
{
	interleave("before it reads the clock");
	clock_reads++;
	self->has_read_clock = true;
	self->clock_read = now;
	kernel_is_busy = true;
	elapse_until(now + machine.clock_cost, false);
	kernel_is_busy = false;
	interleave("after it has read the clock");
	return self->clock_read + offset;
}

/* It runs level with the others, but from another start. */
u64 ktime_get_ns(void)
{
	return read_clock(NSEC_PER_SEC / 3);
}

/* If it is unstable, cpu_clock() is filtered, and so differs from this even on one CPU. */
u64 sched_clock(void)
{
	return read_clock(self->cpu * machine.skew + (machine.unstable_clock ? machine.skew / 2 : 0));
}

u64 cpu_clock(int cpu)
{
	if (!machine.unstable_clock)
		return sched_clock();
	return read_clock(cpu * machine.skew);
}

void timer_setup(struct timer_list *timer, void (*function)(struct timer_list *),
		 unsigned int flags)
{
	if (flags)
		unsupplied("a timer with flags");
	expect_unpinned(timer, sizeof(*timer), "is set up anew");
	*timer = (struct timer_list){ .function = function, .mark = INITIALISED };
}

static int disarm(struct timer_list *timer)
{
	int i = 0;

	expect_initialised(timer->mark, "a timer");
	if (!timer->pending)
		return 0;
	while (armed[i].timer != timer)
		i++;
	for (nr_armed--; i < nr_armed; i++)
		armed[i] = armed[i + 1];
	timer->pending = false;
	unpin(timer);
	return 1;
}

int mod_timer(struct timer_list *timer, unsigned long expires)
{
	int was_pending;
	long ticks;

	interleave("before it sets a timer");
	publish_stores();
	was_pending = disarm(timer);
	if (!timer->function)
		return 0;
	if (nr_armed == MAX_TIMERS)
		kernel_fault("%d timers are pending", nr_armed);
	/* The timer wheel reaches for about 2^30 ticks. */
	ticks = clamp((long)(expires - jiffies), 1, 1L << 30);
	armed[nr_armed++] = (struct armed){ timer, (now / jiffy + ticks) * jiffy, self->cpu };
	timer->expires = expires;
	timer->pending = true;
	pin(timer, "a timer that is pending");
	return was_pending;
}

int del_timer(struct timer_list *timer)
{
	interleave("before it deletes a timer");
	return disarm(timer);
}

int del_timer_sync(struct timer_list *timer)
{
	if (self->rq_locks)
		kernel_fault("a timer is waited for under a run queue's lock, which it may need");
	interleave("before it deletes a timer");
	AWAIT(running_timer != timer, "a timer's function to end");
	return disarm(timer);
}

int timer_shutdown(struct timer_list *timer)
{
	int was_pending = del_timer(timer);

	timer->function = NULL;
	return was_pending;
}

int timer_shutdown_sync(struct timer_list *timer)
{
	int was_pending = del_timer_sync(timer);

	timer->function = NULL;
	return was_pending;
}

static const struct armed *earliest(void)
{
	const struct armed *first = NULL;

	for (int i = 0; i < nr_armed; i++)
		if (!first || armed[i].due < first->due)
			first = &armed[i];
	return first;
}

u64 next_own_timer(void)
{
	u64 due = 0;

	for (int i = 0; i < nr_armed; i++)
		if (!armed[i].timer->for_work && (!due || armed[i].due < due))
			due = armed[i].due;
	return due;
}

void fire_next_timer(void)
{
	struct armed entry = *earliest();
	int cpu = self->cpu;

	disarm(entry.timer);
	timer_interrupts += !entry.timer->for_work;
	self->cpu = entry.cpu;
	self->in_timer = true;
	running_timer = entry.timer;
	preempt_disable();
	entry.timer->function(entry.timer);
	preempt_enable();
	running_timer = NULL;
	self->in_timer = false;
	self->cpu = cpu;
}

void advance(u64 ns, bool frozen)
{
	const struct armed *next;
	u64 end = now + ns;

	if (frozen) {
		elapse_until(end, false);
		return;
	}
	for (settle(); (next = earliest()) && next->due <= end; settle()) {
		elapse_until(next->due, true);
		fire_next_timer();
	}
	elapse_until(end, true);
}
