/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's variables that are read, and their addresses. */
#ifndef PSISCOPE_IMAGE_SYMBOLS_H
#define PSISCOPE_IMAGE_SYMBOLS_H

#include "util/util.h"

enum symbol {
	SYM_STEXT,
	SYM_START_BTF,
	SYM_STOP_BTF,
	SYM_INIT_TASK,
	SYM_RUNQUEUES,
	SYM_PER_CPU_OFFSET,
	SYM_POSSIBLE_MASK,
	SYM_ONLINE_MASK,
	SYM_MAX_PFN,
	SYM_REAL_MODE,
	SYM_CPU_ENTRY,
	SYM_CPU_ENTRY_SEV,
	SYM_TOTAL_FORKS,
	SYM_CLOCK_STABLE,
	SYM_CLOCK_OFFSET,
	SYM_CLOCK_DATA,
	SYM_CLOCK_IRQTIME,
	SYM_PSI_SYSTEM,
	SYM_PSI_PERIOD,
	SYM_PSI_SEQ,
	SYM_PSI_BUG,
	SYM_SYSTEM_PCPU,
	SYM_CGROUP_ROOT,
	NR_SYMBOLS,
};

/* No name that is looked for is as long as this. */
#define SYMBOL_LEN	32

/* An address is 0 if the kernel has no such symbol. */
struct symbols {
	u64 address[NR_SYMBOLS];
};

/* Return the symbol with this name of @length bytes, or NR_SYMBOLS. */
enum symbol symbol_named(const char *name, size_t length);

/* Return 0 if @symbol is there, or the result of a fail() that names it. */
int symbols_need(const struct symbols *symbols, enum symbol symbol);

#endif
