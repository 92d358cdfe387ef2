// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "debugfs/files.h"
#include "kernel/owners.h"
#include "kernel/scratch_group.h"
#include "kernel/symbols.h"
#include "stalls/hooks.h"
#include "stalls/stalls.h"
#include "watch/probe.h"
#include "watch/watch.h"

static int __init psiscope_init(void)
{
	int err;

	err = psiscope_symbols_init();
	if (err)
		return err;
	psiscope_kernel.clamp = psiscope_kernel_clamps();
	psiscope_owners_init();

	psiscope_probe_init();
	err = psiscope_demand_init(&psiscope_watch);
	if (err)
		return err;

	psiscope_hooks_init();
	err = psiscope_demand_init(&psiscope_stalls);
	if (err)
		goto stop_watch;

	err = psiscope_debugfs_init();
	if (err)
		goto stop_stalls;
	return 0;

stop_stalls:
	psiscope_demand_exit(&psiscope_stalls);
stop_watch:
	psiscope_demand_exit(&psiscope_watch);
	return err;
}

static void __exit psiscope_exit(void)
{
	psiscope_debugfs_exit();
	psiscope_demand_exit(&psiscope_stalls);
	psiscope_demand_exit(&psiscope_watch);
}

module_init(psiscope_init);
module_exit(psiscope_exit);

MODULE_DESCRIPTION("Raw pressure stall information in debugfs");
MODULE_LICENSE("GPL");
MODULE_VERSION("1.1");
