// SPDX-License-Identifier: GPL-2.0
/*
 * A probe on psi_task_change() would see most of this, but saves every register at
 * every wake-up. The scheduler's tracepoints follow the same changes under the same
 * lock, for the price of a call. Only the rarer changes need probes: return
 * probes, whose handlers find the flags changed and are free to take locks.
 */
#include <linux/tracepoint.h>

#include "../kernel/symbols.h"
#include "../kernel/tasks.h"
#include "accounts.h"
#include "clock.h"
#include "hooks.h"
#include "returns.h"
#include "sites.h"
#include "turns.h"

#if PSISCOPE_CAN_PROBE && defined(CONFIG_TRACEPOINTS)

/* Those that can be preempted may have more calls under way than there are CPUs. */
#define SPARE_INSTANCES	64

/* Set only while all hooks are in place: an account must not miss its task's death. */
static bool live __read_mostly;

static noinline void follow_sleep(struct task_struct *task, u64 now)
{
	const char *sites[PSISCOPE_NR_WAITS] = { [PSISCOPE_WAIT_IO] = psiscope_site_of_sleep() };

	psiscope_follow(task, now, sites);
}

static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	u64 now = psiscope_switch_time(prev, next);

	psiscope_turn_ends(prev, next, now);
	if (prev_state & TASK_DEAD)
		psiscope_follow_death(prev, now);
	if (!READ_ONCE(live))
		return;

	/*
	 * With no flag left, it is not stalled. If its account still has a memory stall,
	 * whose end kprobes missed, confirm_memstall() ends that at the next event.
	 */
	if (prev->psi_flags && !(prev_state & TASK_DEAD)) {
		if (prev->psi_flags & TSK_IOWAIT)
			follow_sleep(prev, now);
		else
			psiscope_follow(prev, now, NULL);
	}
	if (next->pid)
		psiscope_follow(next, now, NULL);
}

/* A task that wakes itself changes no flag. Any other is woken under its run queue's lock. */
static void on_wakeup(void *unused, struct task_struct *task)
{
	if (task != current && READ_ONCE(live))
		psiscope_follow(task, psiscope_change_time(task), NULL);
}

static void on_migrate(void *unused, struct task_struct *task, int to)
{
	if (READ_ONCE(live))
		psiscope_follow_migration(task, psiscope_change_time(task), READ_ONCE(task->on_rq));
}

static void follow_current(void)
{
	unsigned long flags;

	local_irq_save(flags);
	if (READ_ONCE(live))
		psiscope_follow(current, local_clock(), NULL);
	local_irq_restore(flags);
}

/**
 * struct call - what a return probe keeps from the function's entry
 * @argument: the first one
 * @began: the time, for cgroup_move_task() and psi_memstall_enter()
 * @preemptions: for the latter, how often the task has been preempted so far
 */
struct call {
	void *argument;
	u64 began;
	unsigned long preemptions;
};

static struct call *call_of(struct kretprobe_instance *instance)
{
	return (struct call *)instance->data;
}

static int before_memstall(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* Only the outermost of nested memory stalls counts. */
	if (current->in_memstall)
		return 1;
	/* If the end of the previous stall was missed, this one must not continue it. */
	follow_current();
	*call_of(instance) = (struct call) {
		.began = local_clock(),
		.preemptions = current->nivcsw,
	};
	return 0;
}

static int before_memstall_ends(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const unsigned long *nested = (void *)psiscope_argument(regs, 0);

	if (*nested)
		return 1;
	/*
	 * Confirm that the stall has lasted until now. A preemption or a read may find
	 * its flag gone before after_memstall() runs, and then ends it at this time.
	 */
	follow_current();
	return 0;
}

/* A stall whose beginning was not seen is named after the caller of psi_memstall_leave(). */
static int after_memstall(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	unsigned long flags;

	local_irq_save(flags);
	if (READ_ONCE(live))
		psiscope_follow_memstall(current, psiscope_change_time(current),
					 psiscope_site_at(get_kretprobe_retaddr(instance)));
	local_irq_restore(flags);
	return 0;
}

/*
 * A preemption on the way out of psi_memstall_enter() begins the stall itself, and too late. If
 * there were two, the first may have come on the way in, and the time of the call is too early.
 */
static int after_memstall_begins(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = call_of(instance);
	unsigned long flags;

	local_irq_save(flags);
	if (READ_ONCE(live) && current->nivcsw - call->preemptions == 1)
		psiscope_backdate_memstall(current, call->began);
	local_irq_restore(flags);
	return after_memstall(instance, regs);
}

static int keep_argument(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	call_of(instance)->argument = (void *)psiscope_argument(regs, 0);
	return 0;
}

static int before_move(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct task_struct *task = (void *)psiscope_argument(regs, 0);

	/* Spare every fork a return probe. Any other task may be woken before it is moved. */
	if (READ_ONCE(task->__state) & TASK_NEW)
		return 1;
	*call_of(instance) = (struct call) { .argument = task, .began = local_clock() };
	return 0;
}

static int after_move(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call *call = call_of(instance);
	struct task_struct *task = call->argument;
	unsigned long flags;

	local_irq_save(flags);
	/* Moving a task without flags leaves the group's time of last change as old as it was. */
	if (READ_ONCE(live))
		psiscope_follow(task, max(psiscope_change_time(task), call->began), NULL);
	local_irq_restore(flags);
	return 0;
}

static int after_throttle(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* It returns a bool: false if it found some more quota after all. */
	if ((u8)regs_return_value(regs))
		psiscope_throttle_begins(call_of(instance)->argument, local_clock());
	return 0;
}

static int after_unthrottle(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	psiscope_throttle_ends(call_of(instance)->argument, local_clock());
	return 0;
}

/* Those that begin or end stalls come first, and are always probed. */
#define NR_STALL_PROBES	2

static const struct function {
	const char *name;
	bool configured;
	kretprobe_handler_t before, after;
} functions[] = {
	{ "psi_memstall_enter", true, before_memstall, after_memstall_begins },
	{ "psi_memstall_leave", true, before_memstall_ends, after_memstall },
	{ "cgroup_move_task", IS_ENABLED(CONFIG_CGROUPS), before_move, after_move },
	{ "unthrottle_cfs_rq", IS_ENABLED(CONFIG_CFS_BANDWIDTH), keep_argument, after_unthrottle },
	{ "throttle_cfs_rq", IS_ENABLED(CONFIG_CFS_BANDWIDTH), keep_argument, after_throttle },
};

static struct point {
	const char *name;
	void *hook;
	struct tracepoint *tracepoint;
} points[] = {
	{ "sched_switch", on_switch },
	{ "sched_wakeup", on_wakeup },
	{ "sched_wakeup_new", on_wakeup },
	{ "sched_migrate_task", on_migrate },
};

static unsigned long addresses[ARRAY_SIZE(functions)];
static struct psiscope_return probes[ARRAY_SIZE(functions)];
static int nr_probes;
static bool found, refused;

static_assert(ARRAY_SIZE(functions) <= PSISCOPE_MAX_RETURNS);

void psiscope_hooks_init(void)
{
	int i;

	found = true;
	for (i = 0; i < ARRAY_SIZE(functions); i++) {
		addresses[i] = functions[i].configured ? psiscope_lookup(functions[i].name) : 0;
		found &= addresses[i] || !functions[i].configured;
	}
	for (i = 0; i < ARRAY_SIZE(points); i++) {
		points[i].tracepoint = psiscope_find_tracepoint(points[i].name);
		found &= !!points[i].tracepoint;
	}
}

const char *psiscope_hooks_absence(void)
{
	if (!found)
		return "not-probeable build the kernel with psi_memstall_enter(), throttle_cfs_rq() and their counterparts marked noinline";
	if (READ_ONCE(refused))
		return "not-probeable build the kernel with CONFIG_FUNCTION_TRACER, since kprobes refuses one of PSI's functions";
	return psiscope_kprobes_disarmed();
}

unsigned long psiscope_hooks_missed(void)
{
	unsigned long missed = 0;
	int i;

	for (i = 0; i < NR_STALL_PROBES; i++)
		missed += psiscope_return_missed(&probes[i]);
	return missed;
}

static int attach_probes(void)
{
	int i, err;

	nr_probes = 0;
	for (i = 0; i < ARRAY_SIZE(functions); i++) {
		if (!addresses[i])
			continue;
		/* A kretprobe that has been registered cannot be registered again. */
		probes[nr_probes++] = (struct psiscope_return) {
			.probe.kp.addr = (kprobe_opcode_t *)addresses[i],
			.probe.entry_handler = functions[i].before,
			.probe.handler = functions[i].after,
			.probe.maxactive = num_possible_cpus() + SPARE_INSTANCES,
			.probe.data_size = sizeof(struct call),
		};
	}
	err = psiscope_returns_register(probes, nr_probes);
	if (err == -EINVAL)
		WRITE_ONCE(refused, true);
	return err;
}

static void detach(int nr_points)
{
	int i;

	psiscope_returns_unregister(probes, nr_probes);
	for (i = 0; i < nr_points; i++)
		tracepoint_probe_unregister(points[i].tracepoint, points[i].hook, NULL);
	tracepoint_synchronize_unregister();
}

static bool catch_up(struct task_struct *task, void *unused)
{
	const char *sites[PSISCOPE_NR_WAITS] = {};
	unsigned int flags = READ_ONCE(task->psi_flags);
	unsigned long ip = flags & TSK_IOWAIT ? psiscope_wchan(task) : 0;

	if (flags) {
		local_irq_disable();
		sites[PSISCOPE_WAIT_IO] = psiscope_site_at(ip);
		psiscope_follow(task, cpu_clock(task_cpu(task)), sites);
		local_irq_enable();
	}
	return false;
}

int psiscope_hooks_attach(void)
{
	int i, err = attach_probes();

	if (err)
		return err;
	for (i = 0; i < ARRAY_SIZE(points); i++) {
		err = tracepoint_probe_register(points[i].tracepoint, points[i].hook, NULL);
		if (err) {
			detach(i);
			return err;
		}
	}
	psiscope_turns_seed();
	return 0;
}

void psiscope_hooks_begin(void)
{
	int tid = 0;

	WRITE_ONCE(live, true);
	psiscope_find_task(&tid, catch_up, NULL);
}

void psiscope_hooks_detach(void)
{
	WRITE_ONCE(live, false);
	detach(ARRAY_SIZE(points));
}

#else

void psiscope_hooks_init(void)
{
}

const char *psiscope_hooks_absence(void)
{
	return "not-configured use a kernel with CONFIG_KRETPROBES and CONFIG_TRACEPOINTS, which UML lacks";
}

int psiscope_hooks_attach(void)
{
	return -EOPNOTSUPP;
}

void psiscope_hooks_begin(void)
{
}

void psiscope_hooks_detach(void)
{
}

unsigned long psiscope_hooks_missed(void)
{
	return 0;
}

#endif
