// SPDX-License-Identifier: GPL-2.0
/* psiscope.ko exports nothing, and kbuild warns of an object in two modules. */
#include "../../module/core/copies.c"
#include "../../module/core/delta.c"
#include "../../module/core/layout.c"
#include "../../module/core/names.c"
#include "../../module/kernel/capture.c"
#include "../../module/kernel/discover.c"
#include "../../module/kernel/groups.c"
#include "../../module/kernel/lock_holder.c"
#include "../../module/kernel/run_queue.c"
#include "../../module/kernel/scratch_group.c"
#include "../../module/kernel/symbols.c"
#include "../../module/kernel/wait_budget.c"
