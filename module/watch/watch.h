/* SPDX-License-Identifier: GPL-2.0 */
/* The watcher's switch. Call psiscope_probe_init() before it is used. */
#ifndef PSISCOPE_WATCH_H
#define PSISCOPE_WATCH_H

#include "../kernel/demand.h"

extern struct psiscope_demand psiscope_watch;

#endif
