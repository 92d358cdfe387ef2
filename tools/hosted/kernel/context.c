// SPDX-License-Identifier: GPL-2.0
/* Whether a fiber can be preempted or interrupted, and what it therefore must not do. */
#include "kernel.h"

/* What irq_save() gives. Any other value was never saved. */
enum { SAVED_ON = 0x5a0, SAVED_OFF };

void preempt_disable(void)
{
	self->atomic++;
}

void preempt_enable(void)
{
	if (!self->atomic--)
		kernel_fault("preemption is enabled once too often");
}

bool is_preemptible(const struct fiber *fiber)
{
	return !fiber->atomic && !fiber->irqs_off;
}

bool preemptible(void)
{
	return is_preemptible(self);
}

void might_sleep(void)
{
	if (!preemptible() || self->rcu)
		kernel_fault("a function that may sleep is called in atomic context");
}

int smp_processor_id(void)
{
	/* A kworker is bound to its CPU. */
	if (preemptible() && !(self->task->flags & PF_WQ_WORKER))
		kernel_fault("a task that can migrate at any time relies on which CPU it is on");
	return self->cpu;
}

bool irqs_disabled(void)
{
	return self->irqs_off;
}

void local_irq_disable(void)
{
	interleave("before it switches interrupts off");
	self->irqs_off = true;
}

void local_irq_enable(void)
{
	if (self->irq_locks)
		kernel_fault("interrupts are switched on under a lock that an interrupt can take");
	self->irqs_off = false;
}

void local_bh_disable(void)
{
	preempt_disable();
	self->softirqs_off++;
}

void local_bh_enable(void)
{
	if (self->irqs_off)
		kernel_fault("softirqs are switched on while interrupts are off");
	self->softirqs_off--;
	preempt_enable();
}

unsigned long irq_save(void)
{
	bool were_off = self->irqs_off;

	self->irqs_off = true;
	return were_off ? SAVED_OFF : SAVED_ON;
}

void local_irq_restore(unsigned long flags)
{
	if (flags == SAVED_ON)
		local_irq_enable();
	else if (flags != SAVED_OFF)
		kernel_fault("the state of interrupts is restored from flags that were never saved");
}

void expect_no_locks(void)
{
	if (self->mutexes)
		kernel_fault("PSI returns with a mutex held");
	if (self->rcu)
		kernel_fault("PSI returns with an RCU read section open");
	if (self->atomic)
		kernel_fault("PSI returns with a spinlock held");
	if (self->irqs_off)
		kernel_fault("PSI returns with interrupts off");
}
