// SPDX-License-Identifier: GPL-2.0
#include <linux/completion.h>
#include <linux/stop_machine.h>
#include <linux/workqueue.h>

#include "../../module/kernel/scratch_group.h"
#include "../../module/kernel/symbols.h"
#include "faults.h"

static struct mutex *fault_lock(const struct inject_fault *fault)
{
	return psiscope_lock_of(fault->ref.group, fault->aggregator);
}

static struct psi_group_cpu *cpu_of(const struct inject_fault *fault, int cpu)
{
	return per_cpu_ptr(fault->ref.group->pcpu, cpu);
}

int inject_defer(const struct inject_fault *fault)
{
	struct delayed_work *work = &fault->ref.group->avgs_work;

	if (fault->number < 0)
		return -EINVAL;
	/* Any change of a task's state queues it again, perhaps before we do. */
	do {
		cancel_delayed_work_sync(work);
	} while (!schedule_delayed_work(work, msecs_to_jiffies(fault->number)));
	if (!fault->number)
		flush_delayed_work(work);
	return 0;
}

int inject_oversample(const struct inject_fault *fault)
{
	int cpu, err = 0;

	if (mutex_lock_killable(fault_lock(fault)))
		return -EINTR;
	for_each_possible_cpu(cpu) {
		struct psi_group_cpu *pcpu = cpu_of(fault, cpu);

		if (fault->cpu != INJECT_ALL_CPUS && fault->cpu != cpu)
			continue;
		if (READ_ONCE(pcpu->state_mask) & BIT(fault->state))
			err = -EBUSY;
		else
			pcpu->times_prev[fault->aggregator][fault->state] =
				READ_ONCE(pcpu->times[fault->state]) + fault->number;
	}
	mutex_unlock(fault_lock(fault));
	return err;
}

/*
 * The scheduler's side belongs to the run queue locks, which are out of a
 * module's reach. With the machine stopped, nobody is inside them.
 */
static int with_scheduler_stopped(cpu_stop_fn_t fn,
				  const struct inject_fault *fault)
{
	if (fault->cpu == INJECT_ALL_CPUS)
		return -EINVAL;
	return stop_machine(fn, (void *)fault, NULL);
}

static int change_count(void *data)
{
	const struct inject_fault *fault = data;
	unsigned int *count = &cpu_of(fault, fault->cpu)->tasks[fault->counter];

	if ((s64)*count + fault->number < 0)
		return -ERANGE;
	*count += fault->number;
	return 0;
}

int inject_count(const struct inject_fault *fault)
{
	return with_scheduler_stopped(change_count, fault);
}

static int flip_mask(void *data)
{
	const struct inject_fault *fault = data;

	cpu_of(fault, fault->cpu)->state_mask ^= BIT(fault->state);
	return 0;
}

int inject_mask(const struct inject_fault *fault)
{
	return with_scheduler_stopped(flip_mask, fault);
}

static int flip_sequence(void *data)
{
	const struct inject_fault *fault = data;

	per_cpu_ptr(psiscope_seq_of(fault->ref.group, psiscope_kernel.seq),
		    fault->cpu)->sequence++;
	return 0;
}

int inject_sequence(const struct inject_fault *fault)
{
	return with_scheduler_stopped(flip_sequence, fault);
}

int inject_avg(const struct inject_fault *fault)
{
	if (fault->state == PSI_NONIDLE || fault->number < 0)
		return -EINVAL;
	if (mutex_lock_killable(fault_lock(fault)))
		return -EINTR;
	fault->ref.group->avg[fault->state][0] = fault->number;
	mutex_unlock(fault_lock(fault));
	return 0;
}

int inject_scratch(const struct inject_fault *fault)
{
	return psiscope_kernel_clamps() == PSISCOPE_UNKNOWN ? -EIO : 0;
}

static struct inject_fault held;
static bool held_awake;
static DECLARE_COMPLETION(taken);
static DECLARE_COMPLETION(released);

/* In a worker, since no task may return to user space with a mutex held. */
static void hold_lock(struct work_struct *work)
{
	unsigned long timeout = msecs_to_jiffies(held.number), end = jiffies + timeout;

	mutex_lock(fault_lock(&held));
	complete(&taken);
	if (!held_awake)
		wait_for_completion_interruptible_timeout(&released, timeout);
	while (held_awake && !completion_done(&released) && time_before(jiffies, end))
		cond_resched();
	mutex_unlock(fault_lock(&held));
	psiscope_ref_put(&held.ref);
}

static DECLARE_WORK(holder, hold_lock);

int inject_release(const struct inject_fault *fault)
{
	complete(&released);
	flush_work(&holder);
	reinit_completion(&released);
	return 0;
}

static int start_holder(const struct inject_fault *fault, bool awake)
{
	if (fault->number < 0)
		return -EINVAL;
	inject_release(NULL);
	held = *fault;
	held_awake = awake;
	held.ref = psiscope_ref_get(&fault->ref);
	queue_work(system_long_wq, &holder);
	wait_for_completion(&taken);
	return 0;
}

int inject_hold(const struct inject_fault *fault)
{
	return start_holder(fault, false);
}

int inject_dawdle(const struct inject_fault *fault)
{
	return start_holder(fault, true);
}
