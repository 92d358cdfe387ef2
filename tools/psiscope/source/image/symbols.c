// SPDX-License-Identifier: GPL-2.0
#include "symbols.h"

static const char names[NR_SYMBOLS][SYMBOL_LEN] = {
	[SYM_STEXT]		= "_stext",
	[SYM_START_BTF]		= "__start_BTF",
	[SYM_STOP_BTF]		= "__stop_BTF",
	[SYM_INIT_TASK]		= "init_task",
	[SYM_RUNQUEUES]		= "runqueues",
	[SYM_PER_CPU_OFFSET]	= "__per_cpu_offset",
	[SYM_POSSIBLE_MASK]	= "__cpu_possible_mask",
	[SYM_ONLINE_MASK]	= "__cpu_online_mask",
	[SYM_MAX_PFN]		= "max_pfn",
	[SYM_REAL_MODE]		= "real_mode_header",
	[SYM_CPU_ENTRY]		= "secondary_startup_64",
	[SYM_CPU_ENTRY_SEV]	= "secondary_startup_64_no_verify",
	[SYM_TOTAL_FORKS]	= "total_forks",
	[SYM_CLOCK_STABLE]	= "__sched_clock_stable",
	[SYM_CLOCK_OFFSET]	= "__sched_clock_offset",
	[SYM_CLOCK_DATA]	= "sched_clock_data",
	[SYM_CLOCK_IRQTIME]	= "sched_clock_irqtime",
	[SYM_PSI_SYSTEM]	= "psi_system",
	[SYM_PSI_PERIOD]	= "psi_period",
	[SYM_PSI_SEQ]		= "psi_seq",
	[SYM_PSI_BUG]		= "psi_bug",
	[SYM_SYSTEM_PCPU]	= "system_group_pcpu",
	[SYM_CGROUP_ROOT]	= "cgrp_dfl_root",
};

enum symbol symbol_named(const char *name, size_t length)
{
	if (!length || length >= SYMBOL_LEN)
		return NR_SYMBOLS;

	for (enum symbol symbol = 0; symbol < NR_SYMBOLS; symbol++) {
		const char *wanted = names[symbol];

		if (wanted[length - 1] == name[length - 1] && !wanted[length] &&
		    !memcmp(wanted, name, length))
			return symbol;
	}
	return NR_SYMBOLS;
}

int symbols_need(const struct symbols *symbols, enum symbol symbol)
{
	if (!symbols->address[symbol])
		return fail("the kernel has no symbol %s", names[symbol]);
	return 0;
}
