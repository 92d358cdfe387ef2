// SPDX-License-Identifier: GPL-2.0
/*
 * The tree's own files, compiled as they are, and the calls that core.c and
 * cgroup.c make to them. The script "survey" writes survey.h, with the TREE_* facts;
 * signatures are told apart by their types. Our names start with hosted_, as they
 * share psi.c's scope.
 */
#include "standin/api.h"
#include "survey.h"

#ifdef TREE_EMBEDS_GROUP
#include <linux/psi_types.h>
#endif
#include "standin/cgroup.h"

#ifdef USER_HEADER
#include USER_HEADER
#endif

#include <linux/sched/loadavg.h>
#include <linux/psi.h>
#include <kernel/sched/stats.h>
#include <kernel/sched/psi.c>

#include "tree.h"

#if defined(CONFIG_IRQ_TIME_ACCOUNTING) && TREE_IRQ_TIME
#define HOSTED_IRQ_TIME		1
#endif

#define HAS_TYPE(function, ...) __builtin_types_compatible_p(typeof(function), __VA_ARGS__)
/* Call a function as if it had that type, which is only done if it has. */
#define AS(function, ...)	((typeof(__VA_ARGS__) *)(void *)(function))

static bool hosted_parameter(char *word)
{
	for (const struct boot_parameter *p = __start_setups; p < __stop_setups; p++)
		if (!strncmp(word, p->prefix, strlen(p->prefix)))
			return p->parse(word + strlen(p->prefix));
	return false;
}

static void hosted_initcalls(void)
{
	for (const struct initcall *call = __start_initcalls; call < __stop_initcalls; call++)
		if (call->run())
			kernel_fault("an initcall failed");
}

static bool hosted_disabled(void)
{
	return static_branch_likely(&psi_disabled);
}

/*
 * The hooks take the flags since 1a6151017ee5. Before, they took a bool, which
 * meant a migration in trees with delayed dequeue, and a wakeup or sleep in others.
 * A wakeup that migrates is no wakeup, unless the task has sched_psi_wake_requeue.
 */
#define TAKES_BOOL(hook)	HAS_TYPE(hook, void (struct task_struct *, bool))

static void hosted_enqueue(struct task_struct *task, int flags)
{
	bool migrated = flags & ENQUEUE_MIGRATED;
	bool woken = (flags & ENQUEUE_WAKEUP) && (TREE_WAKE_REQUEUE || !migrated);

	if (!TAKES_BOOL(psi_enqueue))
		psi_enqueue(task, flags);
	else if (!(flags & ENQUEUE_RESTORE))
		psi_enqueue(task, TREE_DELAYED_DEQUEUE ? migrated : woken);
}

static void hosted_dequeue(struct task_struct *task, int flags)
{
	bool sleep = flags & DEQUEUE_SLEEP;

	if (!TAKES_BOOL(psi_dequeue))
		psi_dequeue(task, flags);
	else if (!(flags & DEQUEUE_SAVE))
		psi_dequeue(task, TREE_DELAYED_DEQUEUE ? !sleep : sleep);
}

/* Before ddae0ca2a8fe the caller worked out the time. */
#define IRQTIME_BY_CALLER	void (struct task_struct *, u32)
#define IRQTIME_BY_PSI		void (struct rq *, struct task_struct *, struct task_struct *)

static void hosted_account_irqtime(struct rq *rq, struct task_struct *curr,
				   struct task_struct *next)
{
#ifdef HOSTED_IRQ_TIME
	_Static_assert(HAS_TYPE(psi_account_irqtime, IRQTIME_BY_PSI) ||
		       HAS_TYPE(psi_account_irqtime, IRQTIME_BY_CALLER),
		       "psi_account_irqtime() has unknown arguments");

	if (HAS_TYPE(psi_account_irqtime, IRQTIME_BY_PSI)) {
		AS(psi_account_irqtime, IRQTIME_BY_PSI)(rq, curr, next);
	} else if (irq_time_read(rq->cpu) != rq->psi_irq_time) {
		AS(psi_account_irqtime, IRQTIME_BY_CALLER)(curr, irq_time_read(rq->cpu) -
							   rq->psi_irq_time);
		rq->psi_irq_time = irq_time_read(rq->cpu);
	}
#endif
}

/* Where cgroup_psi() is not in psi.h, it does not know that the root has psi_system. */
static struct psi_group *hosted_group(struct cgroup *cgroup)
{
#ifdef cgroup_psi
	if (!cgroup->parent)
		return &psi_system;
#endif
	return cgroup_psi(cgroup);
}

static void hosted_cgroup_enable(struct cgroup *cgroup, bool enable)
{
#if TREE_HIDING
	hosted_group(cgroup)->TREE_ENABLED = enable;
	if (enable)
		psi_cgroup_restart(hosted_group(cgroup));
#endif
}

static const enum psi_res hosted_resources[NR_RESOURCES] = {
	[RES_IO] = PSI_IO,
	[RES_MEMORY] = PSI_MEM,
	[RES_CPU] = PSI_CPU,
#ifdef HOSTED_IRQ_TIME
	[RES_IRQ] = PSI_IRQ,
#endif
};

static int hosted_show(struct seq_file *seq, struct cgroup *cgroup, enum resource resource)
{
	return psi_show(seq, hosted_group(cgroup), hosted_resources[resource]);
}

/* The oldest takes the text's length. Each after the next added an argument at the end. */
#define CREATE_SIZED	struct psi_trigger *(struct psi_group *, char *, size_t, enum psi_res)
#define CREATE(...) \
	struct psi_trigger *(struct psi_group *, char *, enum psi_res, ##__VA_ARGS__)
#define CREATE_3	CREATE()
#define CREATE_4	CREATE(struct file *)
#define CREATE_5	CREATE(struct file *, struct kernfs_open_file *)
#define CREATE_6	CREATE(struct file *, struct kernfs_open_file *, bool *)
#define CREATES(type)	HAS_TYPE(psi_trigger_create, type)

static void *hosted_trigger_create(struct cgroup *cgroup, char *text, enum resource resource,
				   struct kernfs_open_file *of, bool *needs_monitor)
{
	enum psi_res res = hosted_resources[resource];
	struct psi_group *group = hosted_group(cgroup);

	_Static_assert(CREATES(CREATE_SIZED) || CREATES(CREATE_3) || CREATES(CREATE_4) ||
		       CREATES(CREATE_5) || CREATES(CREATE_6),
		       "psi_trigger_create() has unknown arguments");

	if (CREATES(CREATE_6))
		return AS(psi_trigger_create, CREATE_6)(group, text, res, of->file, of,
							needs_monitor);
	*needs_monitor = false;
	if (CREATES(CREATE_5))
		return AS(psi_trigger_create, CREATE_5)(group, text, res, of->file, of);
	if (CREATES(CREATE_4))
		return AS(psi_trigger_create, CREATE_4)(group, text, res, of->file);
	if (CREATES(CREATE_3))
		return AS(psi_trigger_create, CREATE_3)(group, text, res);
	return AS(psi_trigger_create, CREATE_SIZED)(group, text, strlen(text), res);
}

#ifdef TREE_START_MONITOR
static int hosted_start_monitor(struct cgroup *cgroup)
{
	return TREE_START_MONITOR(hosted_group(cgroup));
}
#else
#define hosted_start_monitor NULL
#endif

/* Before a06247c6804f, a trigger was destroyed by replacing it with none. */
static void hosted_trigger_destroy(void *trigger)
{
#if TREE_TRIGGER_REPLACE
	psi_trigger_replace(&trigger, NULL);
#else
	psi_trigger_destroy(trigger);
#endif
}

const struct tree hosted_tree = {
	.series		= SERIES(TREE_VERSION, TREE_PATCHLEVEL),
	.hz		= HZ,
#ifdef HOSTED_TRACED
	.traced		= true,
#endif
#ifdef HOSTED_IRQ_TIME
	.irq_time	= true,
	.irq_time_by_caller = HAS_TYPE(psi_account_irqtime, IRQTIME_BY_CALLER),
#endif
	.default_off	= IS_ENABLED(CONFIG_PSI_DEFAULT_DISABLED),
	.delayed_dequeue = TREE_DELAYED_DEQUEUE,
	.proxy_exec	= TREE_PROXY_EXEC,
	.irq_time_switch = TREE_IRQ_TIME_SWITCH,
	.unprivileged	= !CREATES(CREATE_SIZED) && !CREATES(CREATE_3),
	.cpu_full	= TREE_CPU_FULL,
	.hiding		= TREE_HIDING,
	.cgroup_switch	= TREE_CGROUP_SWITCH,
	.percpu_start	= __start_percpu,
	.percpu_end	= __stop_percpu,
	.parameter	= hosted_parameter,
	.init		= psi_init,
	.initcalls	= hosted_initcalls,
	.disabled	= hosted_disabled,
	.enqueue	= hosted_enqueue,
	.dequeue	= hosted_dequeue,
	.ttwu_dequeue	= psi_ttwu_dequeue,
	.sched_switch	= psi_sched_switch,
	.account_irqtime = hosted_account_irqtime,
#if TREE_TASK_TICK
	.task_tick	= psi_task_tick,
#endif
	.memstall_enter	= psi_memstall_enter,
	.memstall_leave	= psi_memstall_leave,
	.cgroup_alloc	= psi_cgroup_alloc,
	.cgroup_free	= psi_cgroup_free,
	.cgroup_enable	= hosted_cgroup_enable,
	.move_task	= cgroup_move_task,
	.show		= hosted_show,
	.trigger_create	= hosted_trigger_create,
	.start_monitor	= hosted_start_monitor,
	.trigger_destroy = hosted_trigger_destroy,
	.trigger_poll	= psi_trigger_poll,
};
