// SPDX-License-Identifier: GPL-2.0
#include "probe.h"
#include "watch.h"

struct psiscope_demand psiscope_watch = {
	.verb		= "watch",
	.absence	= psiscope_probe_absence,
	.start		= psiscope_probe_start,
	.stop		= psiscope_probe_stop,
	.lock		= __MUTEX_INITIALIZER(psiscope_watch.lock),
};

module_param_cb(watch, &psiscope_demand_ops, &psiscope_watch, 0600);
MODULE_PARM_DESC(watch, "Watch every aggregation (default: 0)");
