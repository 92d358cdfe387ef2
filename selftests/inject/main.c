// SPDX-License-Identifier: GPL-2.0
/*
 * The fault injector: for test guests only, since it corrupts live PSI state.
 * Write one command to /sys/kernel/debug/psiscope_inject/fault. GROUP is a
 * cgroup's id, or 1 for the system.
 *
 * defer GROUP MS
 *	Postpone avgs_work until MS from now. With 0, run it and wait for it.
 * oversample GROUP CPU|all STATE avgs|poll NS
 *	Put times_prev NS ahead of times. EBUSY if the state is active.
 * count GROUP CPU COUNTER DELTA
 *	Add DELTA to a counter in tasks[]. ERANGE if it would go below 0.
 * mask GROUP CPU STATE
 *	Flip a bit of state_mask, until the scheduler next updates it.
 * avg GROUP STATE VALUE
 *	Set the raw avg10.
 * sequence GROUP CPU
 *	Flip the parity of the sequence counter. Every aggregator that it guards
 *	will spin, so defer them first, and flip it back soon.
 * hold GROUP avgs|poll MS
 *	Hold an aggregator's lock, asleep, for MS.
 * dawdle GROUP avgs|poll MS
 *	The same but runnable, like a holder that is short of CPU time.
 * release
 *	End either of those early.
 * scratch
 *	Make the kernel aggregate an underflow in a scratch group.
 * enter SITE probed|missed
 *	Call psi_memstall_enter() for the writer, from inject_site_SITE(), where SITE
 *	is 0 to 15. With "missed", kprobes misses the call. EBUSY if it is in a stall.
 *	A writer that exits without "leave" stays in the counter "memstall" for good.
 * leave probed|missed
 *	Call psi_memstall_leave() likewise, from inject_site_of_leave().
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/string.h>

#include "../../module/core/names.h"
#include "../../module/kernel/symbols.h"
#include "faults.h"

static const struct command {
	const char *name;
	/* A letter per argument: see parse_argument(). */
	const char *arguments;
	int (*run)(const struct inject_fault *fault);
} commands[] = {
	{ "defer",	"gn",	 inject_defer },
	{ "oversample",	"gcsan", inject_oversample },
	{ "count",	"gctn",	 inject_count },
	{ "mask",	"gcs",	 inject_mask },
	{ "avg",	"gsn",	 inject_avg },
	{ "sequence",	"gc",	 inject_sequence },
	{ "hold",	"gan",	 inject_hold },
	{ "dawdle",	"gan",	 inject_dawdle },
	{ "release",	"",	 inject_release },
	{ "scratch",	"",	 inject_scratch },
	{ "enter",	"np",	 inject_enter },
	{ "leave",	"p",	 inject_leave },
};

static DEFINE_MUTEX(command_lock);
static struct dentry *dir;

static int parse_group(struct psiscope_ref *ref, const char *word)
{
	u64 id;

	if (kstrtou64(word, 10, &id))
		return -EINVAL;
	if (id == PSISCOPE_ROOT_CGROUP)
		psiscope_next_group(ref);
	else if (!psiscope_kernel.cgroups || !psiscope_ref_by_id(ref, id))
		return -ENOENT;
	return 0;
}

static int parse_cpu(int *cpu, const char *word)
{
	*cpu = INJECT_ALL_CPUS;
	if (!strcmp(word, "all"))
		return 0;
	if (kstrtoint(word, 10, cpu) || *cpu < 0 || *cpu >= nr_cpu_ids ||
	    !cpu_possible(*cpu))
		return -EINVAL;
	return 0;
}

/* Return a negative errno for a word that is no such argument. */
static int parse_argument(struct inject_fault *fault, char kind, const char *word)
{
	int i;

	switch (kind) {
	case 'g':
		return parse_group(&fault->ref, word);
	case 'c':
		return parse_cpu(&fault->cpu, word);
	case 's':
		i = match_string(psiscope_state_names, PSISCOPE_NR_STATES, word);
		if (i < 0 || psiscope_kernel_layout.index[i] == PSISCOPE_ABSENT)
			return -EINVAL;
		fault->state = psiscope_kernel_layout.index[i];
		return 0;
	case 'a':
		fault->aggregator = match_string(psiscope_aggregator_names,
						 PSISCOPE_NR_AGGREGATORS, word);
		return fault->aggregator;
	case 't':
		fault->counter = match_string(psiscope_flag_names,
					      PSISCOPE_NR_COUNTS, word);
		return fault->counter;
	case 'p':
		fault->missed = !strcmp(word, "missed");
		if (!fault->missed && strcmp(word, "probed"))
			return -EINVAL;
		return 0;
	default:
		return kstrtoint(word, 10, &fault->number);
	}
}

static int run(const struct command *command, char *rest)
{
	struct inject_fault fault = {};
	const char *kind;
	int err = 0;

	for (kind = command->arguments; *kind && err >= 0; kind++)
		err = rest ? parse_argument(&fault, *kind, strsep(&rest, " ")) : -EINVAL;
	if (err >= 0)
		err = rest ? -EINVAL : command->run(&fault);
	psiscope_ref_put(&fault.ref);
	return err;
}

static ssize_t fault_write(struct file *file, const char __user *from,
			   size_t count, loff_t *ppos)
{
	char line[128] = "", *rest, *name;
	int i, err = -EINVAL;

	if (count >= sizeof(line))
		return -EINVAL;
	if (copy_from_user(line, from, count))
		return -EFAULT;
	rest = strim(line);
	name = strsep(&rest, " ");

	if (mutex_lock_killable(&command_lock))
		return -EINTR;
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(name, commands[i].name))
			err = run(&commands[i], rest);
	}
	mutex_unlock(&command_lock);
	if (err)
		return err;
	return count;
}

static const struct file_operations fault_fops = {
	.owner = THIS_MODULE,
	.write = fault_write,
};

static int __init inject_init(void)
{
	int err = psiscope_symbols_init();

	if (err)
		return err;
	if (!psiscope_kernel.system) {
		pr_err("psiscope_inject: PSI is off; boot with psi=1\n");
		return -EOPNOTSUPP;
	}
	add_taint(TAINT_TEST, LOCKDEP_STILL_OK);
	dir = debugfs_create_dir("psiscope_inject", NULL);
	debugfs_create_file("fault", 0200, dir, NULL, &fault_fops);
	return 0;
}

static void __exit inject_exit(void)
{
	debugfs_remove(dir);
	inject_release(NULL);
}

module_init(inject_init);
module_exit(inject_exit);

MODULE_DESCRIPTION("Corrupts live PSI state, to test psiscope");
MODULE_LICENSE("GPL");
