/* SPDX-License-Identifier: GPL-2.0 */
/* The list of cgroups in "top". */
#ifndef PSISCOPE_TOP_CGROUPS_H
#define PSISCOPE_TOP_CGROUPS_H

#include "top.h"

/* The worst of all states, each of four, and the path. */
#define CGROUP_ORDERS	6

/* Draw it from line @y to before @end, and settle which cgroup is selected. */
void draw_cgroups(struct screen *screen, int y, int end);

#endif
