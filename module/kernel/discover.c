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

int psiscope_discover(const struct psiscope_copies *group_change, unsigned long avgs_work,
		      struct psi_group **system)
{
	static struct kprobe probes[PSISCOPE_MAX_COPIES];
	struct kprobe *list[PSISCOPE_MAX_COPIES];
	int i, err;

	discovery.avgs_work = avgs_work;
	if (!PSISCOPE_CAN_PROBE || !discovery.avgs_work || !psiscope_copies_whole(group_change))
		return -EOPNOTSUPP;

	for (i = 0; i < group_change->count; i++) {
		probes[i] = (struct kprobe) {
			.addr = (kprobe_opcode_t *)group_change->addr[i],
			.pre_handler = on_group_change,
		};
		list[i] = &probes[i];
	}
	err = register_kprobes(list, group_change->count);
	if (err)
		return err;
	for (i = 0; i < DISCOVER_SLEEPS && !READ_ONCE(discovery.system); i++)
		usleep_range(1000, 2000);
	unregister_kprobes(list, group_change->count);

	*system = discovery.system;
	return discovery.called && !discovery.system ? -ENOENT : 0;
}
