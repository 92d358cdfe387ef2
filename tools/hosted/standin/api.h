/* SPDX-License-Identifier: GPL-2.0 */
/* The rest of Linux's interface, in terms of services.h. Only the tree's code sees this. */
#ifndef STANDIN_API_H
#define STANDIN_API_H

#include "locks.h"

/* Boot */
struct boot_parameter {
	const char *prefix;
	int (*parse)(char *value);
};

struct initcall {
	int (*run)(void);
};

/* The linker gives a section's bounds, unless it is empty. */
#define SECTION(type, name) \
	extern type __start_##name[] ATTRIBUTE(weak), __stop_##name[] ATTRIBUTE(weak)
SECTION(const struct boot_parameter, setups);
SECTION(const struct initcall, initcalls);
SECTION(char, percpu);

#define __setup(prefix, parse) \
	static const struct boot_parameter FRESH_NAME __used __section("setups") = { prefix, parse }
#define module_init(function) \
	static const struct initcall FRESH_NAME __used __section("initcalls") = { function }
#define core_initcall			module_init
#define subsys_initcall			module_init
#define fs_initcall			module_init
#define device_initcall			module_init
#define late_initcall			module_init

struct static_key_false { bool on; };
struct static_key_true { bool on; };

#define DEFINE_STATIC_KEY_FALSE(name)	struct static_key_false name = { false }
#define DEFINE_STATIC_KEY_TRUE(name)	struct static_key_true name = { true }
#define DECLARE_STATIC_KEY_FALSE(name)	extern struct static_key_false name
#define DECLARE_STATIC_KEY_TRUE(name)	extern struct static_key_true name
#define static_key_enabled(key)		((key)->on)
#define static_branch_likely		static_key_enabled
#define static_branch_unlikely		static_key_enabled
#define static_branch_enable(key)	((key)->on = true)
#define static_branch_disable(key)	((key)->on = false)

/* Messages */
#define KERN_CRIT			"<2>"
#define KERN_ERR			"<3>"
#define KERN_WARNING			"<4>"
#define KERN_NOTICE			"<5>"
#define KERN_INFO			"<6>"
#define KERN_DEBUG			"<7>"
#define printk				kernel_log
#define printk_deferred			printk
#define printk_once(...) \
	({ static bool done_; done_ = done_ || printk(__VA_ARGS__); })
#define printk_deferred_once		printk_once
#define pr_err(...)			printk(KERN_ERR __VA_ARGS__)
#define pr_warn(...)			printk(KERN_WARNING __VA_ARGS__)
#define pr_info(...)			printk(KERN_INFO __VA_ARGS__)
#define pr_debug(...)			printk(KERN_DEBUG __VA_ARGS__)
#define pr_err_once(...)		printk_once(KERN_ERR __VA_ARGS__)
#define pr_warn_once(...)		printk_once(KERN_WARNING __VA_ARGS__)
#define pr_info_once(...)		printk_once(KERN_INFO __VA_ARGS__)
#define pr_err_ratelimited		pr_err
#define pr_debug_ratelimited		pr_debug
#define pr_warn_ratelimited		pr_warn
#define WARN(broken, ...)		((broken) && printk(KERN_ERR "WARNING: " __VA_ARGS__))
#define WARN_ON(broken)			WARN(broken, "%s", #broken)
#define WARN_ONCE			WARN
#define WARN_ON_ONCE			WARN_ON
#define SCHED_WARN_ON			WARN_ON
#define BUG_ON(broken)			CHECKED(!(broken), "BUG_ON(" #broken ")")
#define BUG()				BUG_ON(true)

/* Memory */
#define GFP_ATOMIC			0u
#define GFP_NOWAIT			0u
#define __GFP_NOWARN			0u
#define GFP_KERNEL			__GFP_SLEEP
#define GFP_KERNEL_ACCOUNT		__GFP_SLEEP
#define kzalloc(size, flags)		kmalloc(size, (flags) | __GFP_ZERO)
#define kmalloc_array(n, size, flags)	kmalloc((n) * (size), flags)
#define kcalloc(n, size, flags)		kzalloc((n) * (size), flags)
#define kmalloc_obj(object, ...) \
	((typeof(object) *)kmalloc(sizeof(object), SECOND_OF(, ##__VA_ARGS__, GFP_KERNEL)))
#define kzalloc_obj(object, ...) \
	((typeof(object) *)kzalloc(sizeof(object), SECOND_OF(, ##__VA_ARGS__, GFP_KERNEL)))
#define kvmalloc			kmalloc
#define kvzalloc			kzalloc
#define kvfree				kfree

static inline void free_at_end_kfree(void *variable)
{
	if (!IS_ERR(*(void **)variable))
		kfree(*(void **)variable);
}

#define __free(how)			__cleanup(free_at_end_##how)
#define no_free_ptr(pointer)		({ __auto_type p_ = (pointer); (pointer) = NULL; p_; })

/* CPUs */
#define DEFINE_PER_CPU(type, name)	typeof(type) name __section("percpu")
#define DEFINE_PER_CPU_ALIGNED(type, name) DEFINE_PER_CPU(type, name) __aligned(64)
#define DEFINE_PER_CPU_SHARED_ALIGNED	DEFINE_PER_CPU_ALIGNED
#define alloc_percpu_gfp(type, flags)	((typeof(type) *)percpu_allocate(sizeof(type), flags))
#define alloc_percpu(type)		alloc_percpu_gfp(type, GFP_KERNEL)
#define per_cpu_ptr(pointer, cpu) \
	((typeof(&*(pointer)))((unsigned long)(pointer) + percpu_offsets[cpu]))
#define per_cpu(variable, cpu)		(*per_cpu_ptr(&(variable), cpu))
#define this_cpu_ptr(pointer)		per_cpu_ptr(pointer, smp_processor_id())
#define raw_cpu_ptr(pointer)		per_cpu_ptr(pointer, raw_smp_processor_id())
#define this_cpu_read(variable)		(*raw_cpu_ptr(&(variable)))
#define this_cpu_write(variable, value)	(this_cpu_read(variable) = (value))
#define this_cpu_inc(variable)		(this_cpu_read(variable)++)
#define __this_cpu_inc			this_cpu_inc
#define __this_cpu_read			this_cpu_read
#define __this_cpu_write		this_cpu_write
#define num_possible_cpus()		nr_cpu_ids
#define for_each_possible_cpu(cpu)	for ((cpu) = 0; (cpu) < nr_cpu_ids; (cpu)++)
#define for_each_present_cpu		for_each_possible_cpu
#define for_each_online_cpu(cpu)	for_each_possible_cpu(cpu) ONLY_IF(cpu_online(cpu))

/* Time. HZ divides a second in every build. */
#define TICK_NSEC			(NSEC_PER_SEC / HZ)
#define jiffies_to_nsecs(j)		((u64)(j) * TICK_NSEC)
#define jiffies_to_usecs(j)		((u32)(j) * (u32)(USEC_PER_SEC / HZ))
#define jiffies_to_msecs(j)		((u32)(j) * (u32)(MSEC_PER_SEC / HZ))
#define nsecs_to_jiffies64(ns)		div_u64(ns, TICK_NSEC)
#define nsecs_to_jiffies(ns)		((unsigned long)nsecs_to_jiffies64(ns))
#define usecs_to_jiffies(us)		((unsigned long)DIV_ROUND_UP((u32)(us), jiffies_to_usecs(1)))
#define msecs_to_jiffies(ms)		((unsigned long)DIV_ROUND_UP((u32)(ms), jiffies_to_msecs(1)))
#define time_after(a, b)		((long)((b) - (a)) < 0)
#define time_before(a, b)		time_after(b, a)
#define time_after_eq(a, b)		(!time_before(a, b))
#define time_before_eq(a, b)		(!time_after(a, b))
#define sched_clock_cpu			cpu_clock
#define local_clock()			cpu_clock(raw_smp_processor_id())
#define ktime_get_mono_fast_ns		ktime_get_ns
#define ktime_get()			((ktime_t)ktime_get_ns())
#define ktime_to_ns(time)		(time)

#define timer_pending(timer)		READ_ONCE((timer)->pending)
#define timer_delete			del_timer
#define timer_delete_sync		del_timer_sync
#define add_timer(timer)		mod_timer(timer, (timer)->expires)
#define from_timer(outer, timer, member) container_of(timer, typeof(*outer), member)
#define timer_container_of		from_timer

/* All queues are one. */
#define system_wq			NULL
#define system_percpu_wq		NULL
#define system_unbound_wq		NULL
#define system_dfl_wq			NULL
#define system_power_efficient_wq	NULL
#define queue_work(queue, work)		schedule_work(work)
#define queue_delayed_work(queue, delayed, delay) schedule_delayed_work(delayed, delay)
#define mod_delayed_work(queue, delayed, delay) \
	({ bool was_ = cancel_delayed_work(delayed); schedule_delayed_work(delayed, delay); was_; })
#define to_delayed_work(inner)		container_of(inner, struct delayed_work, work)
#define work_pending(work)		READ_ONCE((work)->pending)
#define delayed_work_pending(delayed)	work_pending(&(delayed)->work)

/* Tasks */
struct sched_param {
	int sched_priority;
};

#define SCHED_NORMAL			0
#define SCHED_FIFO			1
#define SCHED_RR			2
#define MAX_RT_PRIO			100
#define current				get_current()
#define task_cpu(task)			((task)->cpu)
#define task_rq(task)			cpu_rq(task_cpu(task))
#define task_of(entity)			container_of(entity, struct task_struct, se)
#define task_pid_nr(task)		((task)->pid)
#define task_current(rq, task)		((rq)->curr == (task))
#define task_on_cpu(rq, task)		((task)->on_cpu)
#define task_is_running(task)		((task)->__state == TASK_RUNNING)
#define task_on_rq_queued(task)		((task)->on_rq == TASK_ON_RQ_QUEUED)
#define task_on_rq_migrating(task)	((task)->on_rq == TASK_ON_RQ_MIGRATING)
#define task_is_runnable(task)		((task)->on_rq && !(task)->se.sched_delayed)
#define is_idle_task(task)		(!!((task)->flags & PF_IDLE))
#define this_rq()			cpu_rq(smp_processor_id())
#define raw_rq()			cpu_rq(raw_smp_processor_id())
#define cpu_curr(cpu)			(cpu_rq(cpu)->curr)
#define cpu_of(rq)			((rq)->cpu)
#define rq_clock(rq)			((rq)->clock)
#define update_rq_clock(rq)		((rq)->clock = cpu_clock(cpu_of(rq)))
#define sched_set_fifo_low(task)	set_policy(task, SCHED_FIFO, 1, false)
#define sched_set_fifo(task)		set_policy(task, SCHED_FIFO, MAX_RT_PRIO / 2, false)
#define sched_set_normal(task, nice)	set_policy(task, SCHED_NORMAL, 0, false)
#define sched_setscheduler(task, policy, param) \
	set_policy(task, policy, (param)->sched_priority, true)
#define sched_setscheduler_nocheck(task, policy, param) \
	set_policy(task, policy, (param)->sched_priority, false)
#define kthread_run(...) ({						\
	struct task_struct *task_ = kthread_create(__VA_ARGS__);	\
	if (!IS_ERR(task_))						\
		wake_up_process(task_);					\
	task_;								\
})

/* Credentials */
#define CAP_OPT_NONE			0
#define CAP_OPT_NOAUDIT			0
#define current_cred()			(current->cred)
#define current_user_ns()		(current_cred()->user_ns)
#define current_cap()			(current_cred()->cap_effective)
#define current_uid()			(current_cred()->uid)
#define current_euid()			(current_cred()->euid)
#define GLOBAL_ROOT_UID			((kuid_t){ 0 })
#define uid_eq(a, b)			((a).val == (b).val)
#define cap_raised(set, capability)	((set) >> (capability) & 1)
#define ns_capable(ns, cap)		cred_capable(current_cred(), ns, cap)
#define ns_capable_noaudit		ns_capable
#define capable(cap)			ns_capable(&init_user_ns, cap)
#define has_ns_capability(task, ns, cap) cred_capable((task)->cred, ns, cap)
#define has_capability(task, cap)	has_ns_capability(task, &init_user_ns, cap)
#define has_capability_noaudit		has_capability
#define file_ns_capable(file, ns, cap)	cred_capable((file)->f_cred, ns, cap)
#define security_capable(cred, ns, cap, options) (cred_capable(cred, ns, cap) ? 0 : -EPERM)

/* Sleeping and waking. A thread waits on one queue at a time, and gets no signals. */
#define set_current_state(state)	(__set_current_state(state), smp_mb())
#define signal_pending(task)		false
#define DEFINE_WAIT(name)		int name
#define DECLARE_WAITQUEUE(name, task)	int name
#define add_wait_queue(queue, wait)	wait_add(queue)
#define remove_wait_queue(queue, wait)	wait_remove()
#define prepare_to_wait(queue, wait, state) (wait_add(queue), set_current_state(state))
#define finish_wait(queue, wait)	(__set_current_state(TASK_RUNNING), wait_remove())
#define WAIT_EVENT(queue, condition, state) ({				\
	might_sleep();							\
	while (prepare_to_wait(&(queue), NULL, state), !(condition))	\
		schedule();						\
	finish_wait(&(queue), NULL);					\
	0;								\
})
#define wait_event(queue, condition)	WAIT_EVENT(queue, condition, TASK_UNINTERRUPTIBLE)
#define wait_event_killable		wait_event
#define wait_event_idle(queue, condition) WAIT_EVENT(queue, condition, TASK_IDLE)
#define wait_event_interruptible(queue, condition) \
	WAIT_EVENT(queue, condition, TASK_INTERRUPTIBLE)
#define wait_event_freezable		wait_event_interruptible
#define wake_up_poll(queue, key)	wake_queue(queue, TASK_NORMAL, key)
#define wake_up(queue)			wake_up_poll(queue, 0)
#define wake_up_all			wake_up
#define wake_up_interruptible_poll(queue, key) wake_queue(queue, TASK_INTERRUPTIBLE, key)
#define wake_up_interruptible(queue)	wake_up_interruptible_poll(queue, 0)
#define wake_up_interruptible_all	wake_up_interruptible
#define wake_up_interruptible_sync	wake_up_interruptible
#define swait_queue_head		wait_queue_head
#define init_swait_queue_head		init_waitqueue_head
#define swait_event_interruptible_exclusive wait_event_interruptible
#define swake_up_one			wake_up
#define swake_up_all			wake_up
#define wq_has_sleeper(queue)		(smp_mb(), waitqueue_active(queue))

/* Cgroups and files */
#define cgroup_ino(cgroup)		((cgroup)->id)
#define cgroup_id(cgroup)		((cgroup)->id)
#define cgroup_parent(child)		(((const struct cgroup *)(child))->parent)
#define task_css_set(task)		((task)->cgroups)
#define task_dfl_cgroup(task)		(task_css_set(task)->dfl_cgrp)
#define file_operations			proc_ops
#define seq_puts(seq, text)		seq_printf(seq, "%s", text)
#define seq_putc(seq, byte)		seq_printf(seq, "%c", byte)
#define sscanf				kernel_sscanf
#define kstrtou32			kstrtouint
#define strstrip			strim

#endif
