// SPDX-License-Identifier: GPL-2.0
/* Virtual time, which passes only in advance(), and timers that fire on their tick. */
#include "kernel.h"

#define MAX_TIMERS	256

u64 now, jiffy;
unsigned long jiffies, timer_interrupts, clock_reads;

static struct armed {
	struct timer_list *timer;
	u64 due;
	int cpu;
} armed[MAX_TIMERS];
static int nr_armed;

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

static u64 read_clock(u64 offset)
{
	u64 time;

	interleave("before it reads the clock");
	clock_reads++;
	time = now + offset;
	interleave("after it has read the clock");
	return time;
}

u64 sched_clock(void)
{
	return read_clock(0);
}

u64 cpu_clock(int cpu)
{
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

int timer_shutdown(struct timer_list *timer)
{
	int was_pending = del_timer(timer);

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

static void elapse_until(u64 time)
{
	if (time <= now)
		return;
	observer->elapse(time - now);
	set_time(time);
}

static void fire(struct armed entry)
{
	int cpu = self->cpu;

	elapse_until(entry.due);
	disarm(entry.timer);
	self->cpu = entry.cpu;
	timer_interrupts++;
	preempt_disable();
	entry.timer->function(entry.timer);
	preempt_enable();
	self->cpu = cpu;
}

void advance(u64 ns, bool frozen)
{
	const struct armed *next;
	u64 end = now + ns;

	if (frozen) {
		elapse_until(end);
		return;
	}
	for (settle(); (next = earliest()) && next->due <= end; settle())
		fire(*next);
	elapse_until(end);
}
