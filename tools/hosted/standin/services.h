/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that ../kernel/ gives to the tree. One that bears a Linux name
 * does what that does in Linux; api.h spells the rest of Linux's in terms of these.
 */
#ifndef STANDIN_SERVICES_H
#define STANDIN_SERVICES_H

#include "types.h"

#pragma GCC visibility push(default)

/* The program that links the stand-in kernel decides what these two lead to. */
void __noreturn __printf(1, 2) kernel_fault(const char *format, ...);
void __noreturn unsupplied(const char *symbol);

/* fiber.c */
void interleave(const char *where);
struct task_struct *get_current(void);
int raw_smp_processor_id(void);

/* order.c */
void smp_mb(void);
void smp_rmb(void);
void smp_wmb(void);
void smp_mb__before_atomic(void);
void smp_mb__after_atomic(void);
void cpu_relax(void);
/** order_stores() - no later store is seen before an earlier one */
void order_stores(void);
void rmw_begin(void);
void rmw_end(bool changed, bool full_barrier);

/* trace.c */
void *traced_memcpy(void *to, const void *from, size_t size);
void *traced_memset(void *to, int byte, size_t size);

/* clock.c */
extern unsigned long jiffies;
u64 ktime_get_ns(void);
u64 sched_clock(void);
u64 cpu_clock(int cpu);
void timer_setup(struct timer_list *timer, void (*function)(struct timer_list *),
		 unsigned int flags);
int mod_timer(struct timer_list *timer, unsigned long expires);
int del_timer(struct timer_list *timer);
int del_timer_sync(struct timer_list *timer);
int timer_shutdown(struct timer_list *timer);
int timer_shutdown_sync(struct timer_list *timer);

/* context.c */
void preempt_disable(void);
void preempt_enable(void);
bool preemptible(void);
void might_sleep(void);
int smp_processor_id(void);
bool irqs_disabled(void);
void local_irq_disable(void);
void local_irq_enable(void);
void local_bh_disable(void);
void local_bh_enable(void);
unsigned long irq_save(void);
void local_irq_restore(unsigned long flags);

/* lock.c */
void lock_init(struct lock *lock);
bool lock_is_held(const struct lock *lock);
void spin_lock(spinlock_t *lock);
void spin_unlock(spinlock_t *lock);
void mutex_lock(struct mutex *mutex);
int mutex_trylock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

/* seqcount.c */
void write_seqcount_begin(seqcount_t *count);
void write_seqcount_end(seqcount_t *count);
unsigned int raw_read_seqcount(const seqcount_t *count);
unsigned int read_seqcount_begin(const seqcount_t *count);
unsigned int unordered_seqcount_begin(const seqcount_t *count);
int read_seqcount_retry(const seqcount_t *count, unsigned int start);

/* rcu.c */
void rcu_read_lock(void);
void rcu_read_unlock(void);
bool rcu_read_lock_held(void);
void synchronize_rcu(void);
void call_rcu(struct rcu_head *head, void (*func)(struct rcu_head *));
void free_after_rcu(void *memory);

/* memory.c */
#define __GFP_ZERO	0x1u
#define __GFP_SLEEP	0x2u
extern int nr_cpu_ids;
extern unsigned long percpu_offsets[];
void *kmalloc(size_t size, gfp_t flags);
void kfree(const void *memory);
void *percpu_allocate(size_t size, gfp_t flags);
void free_percpu(void *pointer);

/* cpu.c */
struct rq *cpu_rq(int cpu);
bool cpu_online(int cpu);
struct rq *lock_task_rq(struct task_struct *task);
bool irqtime_enabled(void);
u64 irq_time_read(int cpu);

/* cred.c */
extern struct user_namespace init_user_ns;
bool cred_capable(const struct cred *cred, const struct user_namespace *ns, int capability);
int set_policy(struct task_struct *task, int policy, int priority, bool check_permission);

/* thread.c */
struct task_struct *__printf(3, 4) kthread_create(int (*function)(void *), void *data,
						  const char *name, ...);
int kthread_stop(struct task_struct *task);
bool kthread_should_stop(void);
int wake_up_process(struct task_struct *task);
void __set_current_state(unsigned int state);
void schedule(void);

/* wait.c */
void init_waitqueue_head(wait_queue_head_t *queue);
void wait_add(wait_queue_head_t *queue);
void wait_remove(void);
/** wake_queue() - wake threads in one of the @states, and pollers unless @key leaves them out */
void wake_queue(wait_queue_head_t *queue, unsigned int states, __poll_t key);
void wake_up_pollfree(wait_queue_head_t *queue);
bool waitqueue_active(wait_queue_head_t *queue);
void poll_wait(struct file *file, wait_queue_head_t *queue, poll_table *table);

/* work.c */
void INIT_WORK(struct work_struct *work, work_func_t function);
void INIT_DELAYED_WORK(struct delayed_work *delayed, work_func_t function);
bool schedule_work(struct work_struct *work);
bool schedule_delayed_work(struct delayed_work *delayed, unsigned long delay);
bool cancel_work_sync(struct work_struct *work);
bool cancel_delayed_work(struct delayed_work *delayed);
bool cancel_delayed_work_sync(struct delayed_work *delayed);
struct work_struct *current_work(void);
work_func_t wq_worker_last_func(struct task_struct *task);

/* cgroup.c */
bool cgroup_psi_enabled(void);
void kernfs_notify(struct kernfs_node *node);
__poll_t kernfs_generic_poll(struct kernfs_open_file *of, poll_table *table);

/* proc.c */
struct proc_dir_entry *proc_mkdir(const char *name, struct proc_dir_entry *parent);
struct proc_dir_entry *proc_create(const char *name, unsigned int mode,
				   struct proc_dir_entry *parent, const struct proc_ops *ops);
int single_open(struct file *file, int (*show)(struct seq_file *, void *), void *data);
int single_release(struct inode *inode, struct file *file);
ssize_t seq_read(struct file *file, char *to, size_t size, loff_t *position);
loff_t seq_lseek(struct file *file, loff_t offset, int whence);
void __printf(2, 3) seq_printf(struct seq_file *seq, const char *format, ...);
unsigned long copy_from_user(void *to, const void *from, unsigned long size);

/* lib.c */
int __printf(1, 2) kernel_log(const char *format, ...);
int kernel_sscanf(const char *text, const char *format, ...);
int kstrtobool(const char *text, bool *result);
int kstrtouint(const char *text, unsigned int base, unsigned int *result);
char *skip_spaces(const char *text);
char *strim(char *text);
u64 div64_u64(u64 dividend, u64 divisor);
s64 div64_s64(s64 dividend, s64 divisor);
u64 mul_u64_u64_div_u64(u64 a, u64 b, u64 divisor);
unsigned long calc_load_n(unsigned long load, unsigned long factor, unsigned long active,
			  unsigned int n);

#pragma GCC visibility pop

#endif
