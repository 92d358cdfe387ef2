// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/jiffies.h>
#include <linux/jump_label.h>
#include <linux/kallsyms.h>
#include <linux/psi.h>
#include <linux/sched/debug.h>
#include <linux/static_call.h>
#include <linux/tracepoint.h>

#include "discover.h"
#include "symbols.h"

/* The two functions share a source file, and lie some 200 symbols apart. */
#define WALK_STEPS	4096

/* The size of ENDBR or BTI, which may come before a function's first real instruction. */
#define LANDING_PAD	4

/* The end of each refusal to load. */
#define INSTEAD		"; the command reads PSI without the module (see --source)\n"

struct psiscope_kernel psiscope_kernel __read_mostly;

/* The declarations are for sparse: no other file calls these. */
DECLARE_STATIC_CALL(psiscope_call_lookup, kallsyms_lookup_name);
DECLARE_STATIC_CALL(psiscope_call_on_each, kallsyms_on_each_symbol);
DECLARE_STATIC_CALL(psiscope_call_show, psi_show);
DECLARE_STATIC_CALL(psiscope_call_cgroups, cgroup_psi_enabled);
DECLARE_STATIC_CALL(psiscope_call_idle_task, idle_task);
DECLARE_STATIC_CALL(psiscope_call_on_task, task_call_func);
DECLARE_STATIC_CALL(psiscope_call_in_sched, in_sched_functions);
DECLARE_STATIC_CALL(psiscope_call_wchan, get_wchan);
DEFINE_STATIC_CALL_NULL(psiscope_call_lookup, kallsyms_lookup_name);
DEFINE_STATIC_CALL_NULL(psiscope_call_on_each, kallsyms_on_each_symbol);
DEFINE_STATIC_CALL_NULL(psiscope_call_show, psi_show);
DEFINE_STATIC_CALL_NULL(psiscope_call_cgroups, cgroup_psi_enabled);
DEFINE_STATIC_CALL_NULL(psiscope_call_idle_task, idle_task);
DEFINE_STATIC_CALL_NULL(psiscope_call_on_task, task_call_func);
DEFINE_STATIC_CALL_NULL(psiscope_call_in_sched, in_sched_functions);
DEFINE_STATIC_CALL_NULL(psiscope_call_wchan, get_wchan);

static bool can_list_symbols, can_call_on_idle_task, can_find_sleepers;
static const bool *kprobes_disarmed;

static unsigned long lookup_exact(const char *name)
{
	return static_call(psiscope_call_lookup)(name);
}

static int offer_symbol(void *copies, const char *symbol, unsigned long addr)
{
	psiscope_copies_offer(copies, symbol, addr);
	return 0;
}

static int offer_symbol_of(void *copies, const char *symbol, struct module *module,
			   unsigned long addr)
{
	return offer_symbol(copies, symbol, addr);
}

void psiscope_find_copies(struct psiscope_copies *copies, const char *name)
{
	unsigned long addr;

	*copies = (struct psiscope_copies) { .name = name };
	if (can_list_symbols) {
		static_call(psiscope_call_on_each)(psiscope_symbol_callback(offer_symbol,
									    offer_symbol_of),
						   copies);
		return;
	}
	addr = lookup_exact(name);
	if (addr)
		psiscope_copies_offer(copies, name, addr);
}

unsigned long psiscope_lookup(const char *name)
{
	unsigned long addr = lookup_exact(name);
	struct psiscope_copies copies;

	/* Nothing else renames a symbol, so spare other kernels the search. */
	if (addr || !IS_ENABLED(CONFIG_LTO))
		return addr;
	psiscope_find_copies(&copies, name);
	return psiscope_copies_itself(&copies);
}

int psiscope_psi_show(struct seq_file *m, struct psi_group *group,
		      enum psi_res res)
{
	return static_call(psiscope_call_show)(m, group, res);
}

int psiscope_call_on_idle_task(int cpu, task_call_f func, void *arg)
{
	struct task_struct *idle;

	if (!can_call_on_idle_task)
		return -EOPNOTSUPP;
	idle = static_call(psiscope_call_idle_task)(cpu);
	return idle ? static_call(psiscope_call_on_task)(idle, func, arg) : -ENODEV;
}

bool psiscope_in_scheduler(unsigned long ip)
{
	return can_find_sleepers && static_call(psiscope_call_in_sched)(ip);
}

unsigned long psiscope_wchan(struct task_struct *task)
{
	return can_find_sleepers ? static_call(psiscope_call_wchan)(task) : 0;
}

unsigned long psiscope_first_jump(unsigned long function)
{
#ifdef CONFIG_JUMP_LABEL
	const struct jump_entry *entry = (void *)lookup_exact("__start___jump_table");
	const struct jump_entry *end = (void *)lookup_exact("__stop___jump_table");

	for (; entry && entry < end; entry++) {
		if (jump_entry_code(entry) - function <= LANDING_PAD &&
		    jump_entry_is_branch(entry) != static_key_enabled(jump_entry_key(entry)))
			return jump_entry_target(entry);
	}
#endif
	return 0;
}

struct wanted_tracepoint {
	const char *name;
	struct tracepoint *found;
};

static void offer_tracepoint(struct tracepoint *point, void *arg)
{
	struct wanted_tracepoint *wanted = arg;

	if (!strcmp(point->name, wanted->name))
		wanted->found = point;
}

struct tracepoint *psiscope_find_tracepoint(const char *name)
{
	struct wanted_tracepoint wanted = { name };

	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		for_each_kernel_tracepoint(offer_tracepoint, &wanted);
	return wanted.found;
}

const char *psiscope_kprobes_disarmed(void)
{
	if (kprobes_disarmed && READ_ONCE(*kprobes_disarmed))
		return "kprobes-disarmed write 1 to kprobes/enabled in debugfs";
	return NULL;
}

/*
 * sprint_symbol() gives "name+offset/size" for any address, which is enough to
 * step from one symbol to the next. Unlike a kprobe, that also works on UML.
 */
static unsigned long walk_to(const char *name, bool forwards)
{
	unsigned long addr = (unsigned long)sprint_symbol;
	unsigned long offset, size;
	char text[KSYM_SYMBOL_LEN];
	int step;

	for (step = 0; step < WALK_STEPS; step++) {
		char *plus;

		sprint_symbol(text, addr);
		plus = strchr(text, '+');
		if (!plus || sscanf(plus, "+%lx/%lx", &offset, &size) != 2)
			break;

		*plus = '\0';
		addr -= offset;
		if (psiscope_copy_of(name, text) == PSISCOPE_COPY_ITSELF)
			return addr;
		addr = forwards ? addr + size : addr - 1;
	}
	return 0;
}

static int missing(const char *name)
{
	pr_err("psiscope: this kernel has no symbol %s" INSTEAD, name);
	return -ENOENT;
}

static int find_functions(void)
{
	static const char lookup[] = "kallsyms_lookup_name";
	unsigned long addr = walk_to(lookup, true) ?: walk_to(lookup, false);

	if (!addr)
		return missing(lookup);
	static_call_update(psiscope_call_lookup, (void *)addr);

	/* The linker may have dropped it, if nothing calls it. */
	addr = lookup_exact("kallsyms_on_each_symbol");
	static_call_update(psiscope_call_on_each, (void *)addr);
	can_list_symbols = addr;

	addr = psiscope_lookup("psi_show");
	if (!addr)
		return missing("psi_show");
	static_call_update(psiscope_call_show, (void *)addr);

	if (!IS_ENABLED(CONFIG_CGROUPS))
		return 0;
	addr = psiscope_lookup("cgroup_psi_enabled");
	if (!addr)
		return missing("cgroup_psi_enabled");
	static_call_update(psiscope_call_cgroups, (void *)addr);
	psiscope_kernel.cgroups = static_call(psiscope_call_cgroups)();
	return 0;
}

/* Without these, some findings stay undecided and some sites unknown, and all else works. */
static void find_optional(struct psiscope_kernel *k)
{
	unsigned long idle = psiscope_lookup("idle_task");
	unsigned long call = psiscope_lookup("task_call_func");
	unsigned long in_sched = psiscope_lookup("in_sched_functions");
	unsigned long wchan = psiscope_lookup("get_wchan");

	static_call_update(psiscope_call_idle_task, (void *)idle);
	static_call_update(psiscope_call_on_task, (void *)call);
	can_call_on_idle_task = idle && call;
	static_call_update(psiscope_call_in_sched, (void *)in_sched);
	static_call_update(psiscope_call_wchan, (void *)wchan);
	can_find_sleepers = in_sched && wchan;
	kprobes_disarmed = (void *)psiscope_lookup("kprobes_all_disarmed");
	k->css_set_lock = (void *)psiscope_lookup("css_set_lock");
	k->lists_exiting = psiscope_lookup("cgroup_task_dead");
}

static int find_data(struct psiscope_kernel *k)
{
	struct psi_group *system = (void *)psiscope_lookup("psi_system");
	const u64 *period = (void *)psiscope_lookup("psi_period");

	if (!system)
		return missing("psi_system");
	if (!period)
		return missing("psi_period");

	k->seq = (seqcount_t __percpu __force *)psiscope_lookup("psi_seq");
	if ((unsigned long __force)system->pcpu !=
	    psiscope_lookup("system_group_pcpu") ||
	    PSISCOPE_SEQ_IN_GROUP == !!k->seq) {
		pr_err("psiscope: this kernel's PSI differs from the headers that the module was built with" INSTEAD);
		return -ENOEXEC;
	}

	k->bug = (void *)psiscope_lookup("psi_bug");
	k->irqtime = (void *)psiscope_lookup("sched_clock_irqtime");
	k->period_ns = *period;
	/* With PSI off, the period is never set, and nor are the locks. */
	k->system = *period ? system : NULL;
	return 0;
}

/* Only functions have names, so find the rest by watching the scheduler. */
static int deduce_data(struct psiscope_kernel *k)
{
	struct psiscope_copies group_change;

	psiscope_find_copies(&group_change, "psi_group_change");
	/* Nothing leads to psi_seq, and without it no copy is coherent. */
	if (!PSISCOPE_SEQ_IN_GROUP ||
	    psiscope_discover(&group_change, psiscope_lookup("psi_avgs_work"), &k->system) ||
	    (k->cgroups && !k->system)) {
		pr_err("psiscope: this kernel needs CONFIG_KALLSYMS_ALL=y" INSTEAD);
		return -ENOENT;
	}
	k->period_ns = jiffies_to_nsecs(2 * HZ + 1);
	return 0;
}

int psiscope_symbols_init(void)
{
	int err = find_functions();

	if (err)
		return err;
	find_optional(&psiscope_kernel);
	psiscope_kernel.states = psiscope_layout_states(&psiscope_kernel_layout);
	if (IS_ENABLED(CONFIG_KALLSYMS_ALL))
		return find_data(&psiscope_kernel);
	return deduce_data(&psiscope_kernel);
}
