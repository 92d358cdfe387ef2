// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "debugfs/files.h"
#include "kernel/scratch_group.h"
#include "kernel/symbols.h"
#include "watch/watch.h"

static int __init psiscope_init(void)
{
	int err;

	err = psiscope_symbols_init();
	if (err)
		return err;
	psiscope_kernel.clamp = psiscope_kernel_clamps();

	err = psiscope_watch_init();
	if (err)
		return err;

	err = psiscope_debugfs_init();
	if (err)
		psiscope_watch_exit();
	return err;
}

static void __exit psiscope_exit(void)
{
	psiscope_debugfs_exit();
	psiscope_watch_exit();
}

module_init(psiscope_init);
module_exit(psiscope_exit);

MODULE_DESCRIPTION("Raw pressure stall information in debugfs");
MODULE_LICENSE("GPL");
