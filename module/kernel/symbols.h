/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of PSI that the kernel does not export. */
#ifndef PSISCOPE_SYMBOLS_H
#define PSISCOPE_SYMBOLS_H

#include "../core/copies.h"
#include "compat.h"

struct seq_file;
struct tracepoint;

/**
 * struct psiscope_kernel - what is known of the running kernel
 * @system: psi_system, or NULL if PSI is off. Nothing below is valid then.
 * @period_ns: psi_period
 * @states: a bit per psiscope_state that it has
 * @seq: psi_seq, in kernels that have it: see psiscope_seq_of()
 * @bug: psi_bug, for psiscope_read_flag()
 * @irqtime: sched_clock_irqtime, likewise
 * @cgroups: whether cgroups have groups of their own
 * @css_set_lock: that lock, or NULL
 * @lists_exiting: whether a task stays on its css_set's list until it last leaves
 *	the CPU, as it does since "cgroup: Defer task cgroup unlink until after the
 *	task is done switching out"
 * @clamp: whether it clamps; unknown until someone stores the answer of
 *	psiscope_kernel_clamps() here
 */
struct psiscope_kernel {
	struct psi_group *system;
	u64 period_ns;
	u32 states;
	seqcount_t __percpu *seq;
	const void *bug;
	const void *irqtime;
	bool cgroups;
	spinlock_t *css_set_lock;
	bool lists_exiting;
	enum psiscope_answer clamp;
};

extern struct psiscope_kernel psiscope_kernel;

/* The reason and the remedy, as "info" gives them, while @system is NULL. */
#define PSISCOPE_PSI_OFF	"psi-disabled boot with psi=1"

/**
 * psiscope_symbols_init() - fill in psiscope_kernel; may be called again
 *
 * Return: 0, or a negative errno after one line in the log that says why.
 */
int psiscope_symbols_init(void);

/**
 * psiscope_lookup() - find a symbol, after psiscope_symbols_init()
 * @name: its name
 *
 * It may have been renamed by link-time optimisation, but is never a clone.
 *
 * Return: its address, or 0. Call a function only through a static_call with
 * its exact prototype: an indirect call would fault under IBT.
 */
unsigned long psiscope_lookup(const char *name);

/**
 * psiscope_find_copies() - find all that the compiler made of a name; may sleep
 * @copies: filled in. Trust none of them to take the source's arguments.
 * @name: the name, which must outlast @copies
 */
void psiscope_find_copies(struct psiscope_copies *copies, const char *name);

/**
 * psiscope_psi_show() - call the kernel's psi_show()
 * @m: where the text goes
 * @group: a scratch group, never a live one, since this aggregates it
 * @res: the resource
 *
 * Return: what psi_show() does.
 */
int psiscope_psi_show(struct seq_file *m, struct psi_group *group,
		      enum psi_res res);

/* task_call_func() on the idle task of @cpu; -EOPNOTSUPP if the kernel has no such symbol. */
int psiscope_call_on_idle_task(int cpu, task_call_f func, void *arg);

/* in_sched_functions() and get_wchan(); false and 0 if the kernel has no such symbol. */
bool psiscope_in_scheduler(unsigned long ip);
unsigned long psiscope_wchan(struct task_struct *task);

/* Where a static branch at the start of @function jumps to now, or 0. May sleep. */
unsigned long psiscope_first_jump(unsigned long function);

/* A tracepoint of the kernel proper, or NULL. */
struct tracepoint *psiscope_find_tracepoint(const char *name);

/* The reason and the remedy, as "info" gives them, if no kprobe would fire; else NULL. */
const char *psiscope_kprobes_disarmed(void);

#endif
