// SPDX-License-Identifier: GPL-2.0
/* The module's way into the kernel, compiled again like the core. */
#include "../module/kernel/capture.c"
#include "../module/kernel/discover.c"
#include "../module/kernel/scratch_group.c"
#include "../module/kernel/symbols.c"
#include "../module/kernel/wait_budget.c"
