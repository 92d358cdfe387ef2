// SPDX-License-Identifier: GPL-2.0
#include "symbols.h"

static const char names[SYM_ARCH][SYMBOL_LEN] = {
	[SYM_STEXT]		= "_stext",
	[SYM_START_BTF]		= "__start_BTF",
	[SYM_STOP_BTF]		= "__stop_BTF",
	[SYM_INIT_TASK]		= "init_task",
	[SYM_RUNQUEUES]		= "runqueues",
	[SYM_PER_CPU_OFFSET]	= "__per_cpu_offset",
	[SYM_POSSIBLE_MASK]	= "__cpu_possible_mask",
	[SYM_ONLINE_MASK]	= "__cpu_online_mask",
	[SYM_MAX_PFN]		= "max_pfn",
	[SYM_TOTAL_FORKS]	= "total_forks",
	[SYM_BANDWIDTH_USED]	= "__cfs_bandwidth_used",
	[SYM_CLOCK_IRQTIME]	= "sched_clock_irqtime",
	[SYM_CLOCK_STABLE]	= "__sched_clock_stable",
	[SYM_CLOCK_OFFSET]	= "__sched_clock_offset",
	[SYM_CLOCK_DATA]	= "sched_clock_data",
	[SYM_PSI_SYSTEM]	= "psi_system",
	[SYM_PSI_PERIOD]	= "psi_period",
	[SYM_PSI_SEQ]		= "psi_seq",
	[SYM_PSI_BUG]		= "psi_bug",
	[SYM_SYSTEM_PCPU]	= "system_group_pcpu",
	[SYM_CGROUP_ROOT]	= "cgrp_dfl_root",
};

void symbols_init(struct symbols *symbols, const char *const *arch_names)
{
	*symbols = (struct symbols){};
	for (int i = 0; i < NR_SYMBOLS; i++) {
		if (i >= SYM_ARCH && (!arch_names || !*arch_names))
			break;
		symbols->name[i] = i < SYM_ARCH ? names[i] : *arch_names++;
		symbols->by_length[strlen(symbols->name[i])] |= 1ULL << i;
	}
}

int symbols_find(const struct symbols *symbols, const char *name, size_t length)
{
	u64 left = length < SYMBOL_LEN ? symbols->by_length[length] : 0;

	for (; left; left &= left - 1) {
		int symbol = __builtin_ctzll(left);
		const char *wanted = symbols->name[symbol];

		if (wanted[length - 1] == name[length - 1] && !memcmp(wanted, name, length))
			return symbol;
	}
	return NR_SYMBOLS;
}

int symbols_need(const struct symbols *symbols, int symbol)
{
	if (!symbols->address[symbol])
		return fail("the kernel has no symbol %s", symbols->name[symbol]);
	return 0;
}
