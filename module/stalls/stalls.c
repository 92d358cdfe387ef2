// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>

#include "../kernel/symbols.h"
#include "accounts.h"
#include "hooks.h"
#include "pool.h"
#include "sites.h"
#include "stalls.h"
#include "turns.h"

static u64 since;

u64 psiscope_stalls_since(void)
{
	return since;
}

static const char *absence(void)
{
	return psiscope_kernel.system ? psiscope_hooks_absence() : PSISCOPE_PSI_OFF;
}

static void free_tables(void)
{
	psiscope_accounts_stop();
	psiscope_pool_stop();
	psiscope_turns_stop();
	psiscope_throttles_stop();
	psiscope_sites_stop();
}

static int start(void)
{
	int err = psiscope_sites_start() ?: psiscope_throttles_start() ?:
		  psiscope_turns_start() ?: psiscope_pool_start() ?:
		  psiscope_accounts_start() ?: psiscope_hooks_attach();

	if (err) {
		free_tables();
		return err;
	}
	since = local_clock();
	psiscope_hooks_begin();
	return 0;
}

static void stop(void)
{
	psiscope_hooks_detach();
	free_tables();
}

struct psiscope_demand psiscope_stalls = {
	.verb		= "account stalls",
	.absence	= absence,
	.start		= start,
	.stop		= stop,
	.lock		= __MUTEX_INITIALIZER(psiscope_stalls.lock),
};

module_param_cb(stalls, &psiscope_demand_ops, &psiscope_stalls, 0600);
MODULE_PARM_DESC(stalls, "Account stalls to tasks (default: 0)");
