// SPDX-License-Identifier: GPL-2.0
#include "snapshot.h"

/* Far above any kernel's, and low enough that no sum of weights overflows. */
#define HZ_MAX		100000
#define ALL_STATES	(BIT(PSISCOPE_NR_STATES) - 1)

bool psiscope_snapshot_valid(const struct psiscope_snapshot *snap)
{
	const struct psiscope_cpu *cpu;

	if (!snap->hz || snap->hz > HZ_MAX ||
	    !snap->period_ns || snap->period_ns > U32_MAX ||
	    (snap->states | BIT(PSISCOPE_IRQ_FULL)) != ALL_STATES ||
	    snap->kernel_clamp >= PSISCOPE_NR_ANSWERS ||
	    snap->clock >= PSISCOPE_NR_CLOCKS ||
	    snap->unlocked >= BIT(PSISCOPE_NR_AGGREGATORS) ||
	    snap->stuck & ~snap->unlocked || !snap->nr_cpus)
		return false;

	psiscope_for_each_cpu(cpu, snap) {
		if (cpu->id >= PSISCOPE_MAX_CPUS || (cpu->stuck && cpu->coherent) ||
		    (cpu != snap->cpu && cpu->id <= cpu[-1].id))
			return false;
	}
	return true;
}
