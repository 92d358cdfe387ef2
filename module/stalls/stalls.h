/* SPDX-License-Identifier: GPL-2.0 */
/* The switch for accounting stalls to tasks. Call psiscope_hooks_init() before it is used. */
#ifndef PSISCOPE_STALLS_H
#define PSISCOPE_STALLS_H

#include "../kernel/demand.h"

extern struct psiscope_demand psiscope_stalls;

/* When it started, by local_clock(). Ask only while holding it. */
u64 psiscope_stalls_since(void);

#endif
