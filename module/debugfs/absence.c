// SPDX-License-Identifier: GPL-2.0
#include "../kernel/symbols.h"
#include "../stalls/stalls.h"
#include "../watch/probe.h"
#include "absence.h"

const char *psiscope_absence(enum psiscope_feature feature)
{
	if (feature != PSISCOPE_HAS_ALWAYS && !psiscope_kernel.system)
		return PSISCOPE_PSI_OFF;

	switch (feature) {
	case PSISCOPE_HAS_IRQ:
		if (!IS_ENABLED(CONFIG_IRQ_TIME_ACCOUNTING))
			return "not-configured build the kernel with CONFIG_IRQ_TIME_ACCOUNTING";
		break;
	case PSISCOPE_HAS_CGROUPS:
		if (!IS_ENABLED(CONFIG_CGROUPS))
			return "not-configured build the kernel with CONFIG_CGROUPS";
		if (!psiscope_kernel.cgroups)
			return "cgroup-disabled boot without cgroup_disable=pressure";
		break;
	case PSISCOPE_HAS_WATCH:
		return psiscope_probe_absence();
	case PSISCOPE_HAS_STALLS:
		return psiscope_stalls.absence();
	default:
		break;
	}
	return NULL;
}
