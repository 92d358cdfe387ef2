// SPDX-License-Identifier: GPL-2.0
/*
 * A probe around a read of /proc/pressure would also yield the address, but
 * that read is an aggregation. Every context switch passes a group to
 * psi_group_change() anyway, and the last of its ancestors is psi_system.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>

#include "compat.h"
#include "discover.h"

#define DISCOVER_DEPTH	1024
#define DISCOVER_SLEEPS	10

static struct {
	unsigned long avgs_work;
	struct psi_group *system;
	bool called;
} discovery;

/* The compiler may have changed a static function's arguments: trust none. */
static int on_group_change(struct kprobe *probe, struct pt_regs *regs)
{
	struct psi_group *group = (void *)psiscope_argument(regs, 0);
	struct psi_group *parent;
	work_func_t func;
	int depth;

	WRITE_ONCE(discovery.called, true);
	for (depth = 0; depth < DISCOVER_DEPTH; depth++, group = parent) {
		if (get_kernel_nofault(func, &group->avgs_work.work.func) ||
		    (unsigned long)func != discovery.avgs_work ||
		    get_kernel_nofault(parent, &group->parent))
			break;
		if (!parent) {
			WRITE_ONCE(discovery.system, group);
			break;
		}
	}
	return 0;
}

int psiscope_discover(unsigned long avgs_work, struct psi_group **system)
{
	struct kprobe probe = {
		.symbol_name = "psi_group_change",
		.pre_handler = on_group_change,
	};
	int i, err;

	discovery.avgs_work = avgs_work;
	if (!PSISCOPE_CAN_PROBE || !discovery.avgs_work)
		return -EOPNOTSUPP;

	err = register_kprobe(&probe);
	if (err)
		return err;
	for (i = 0; i < DISCOVER_SLEEPS && !READ_ONCE(discovery.system); i++)
		usleep_range(1000, 2000);
	unregister_kprobe(&probe);

	*system = discovery.system;
	return discovery.called && !discovery.system ? -ENOENT : 0;
}
