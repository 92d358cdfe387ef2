// SPDX-License-Identifier: GPL-2.0
/* The module's way into the kernel, compiled again like the core. */
#include <linux/rcupdate.h>

#include "kernel_compare.h"

bool comparison_cpu_stalled;
#define poll_state_synchronize_rcu(ticket) \
	(!comparison_cpu_stalled && poll_state_synchronize_rcu(ticket))

#include "../module/kernel/capture.c"
#include "../module/kernel/discover.c"
#include "../module/kernel/held_group.c"
#include "../module/kernel/lock_holder.c"
#include "../module/kernel/run_queue.c"
#include "../module/kernel/scratch_group.c"
#include "../module/kernel/symbols.c"
#include "../module/kernel/wait_budget.c"
