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
	SYM_TOTAL_FORKS,
	SYM_BANDWIDTH_USED,
	SYM_CLOCK_IRQTIME,
	SYM_CLOCK_STABLE,
	SYM_CLOCK_OFFSET,
	SYM_CLOCK_DATA,
	SYM_PSI_SYSTEM,
	SYM_PSI_PERIOD,
	SYM_PSI_SEQ,
	SYM_PSI_BUG,
	SYM_SYSTEM_PCPU,
	SYM_CGROUP_ROOT,
	/* From here on, the architecture names them. */
	SYM_ARCH,
	NR_SYMBOLS = SYM_ARCH + 8,
};

/* No name that is looked for is as long as this. */
#define SYMBOL_LEN	32

/**
 * struct symbols - those that are looked for
 * @address: of each, or 0 if the kernel has no such symbol
 * @name: of each
 * @by_length: for each length of name, a bit per symbol
 */
struct symbols {
	u64 address[NR_SYMBOLS];
	const char *name[NR_SYMBOLS];
	u64 by_length[SYMBOL_LEN];
};

/* @arch_names ends in NULL, or is NULL. */
void symbols_init(struct symbols *symbols, const char *const *arch_names);

/* Return the symbol with this name of @length bytes, or NR_SYMBOLS. */
int symbols_find(const struct symbols *symbols, const char *name, size_t length);

/* Return 0 if @symbol is there, or the result of a fail() that names it. */
int symbols_need(const struct symbols *symbols, int symbol);

#endif
