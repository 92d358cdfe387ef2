/* SPDX-License-Identifier: GPL-2.0 */
/* The forms of "show" that programs read: see Documentation/formats.rst. */
#ifndef PSISCOPE_SHOW_FORMATS_H
#define PSISCOPE_SHOW_FORMATS_H

#include "analysis/cgroup_table.h"
#include "options.h"

/* Of each of @groups only the group and the snapshot count. The first is the chosen one. */
void show_json(const struct options *opts, const struct cgroup_entry *groups, size_t nr);
void show_prometheus(const struct options *opts, const struct cgroup_entry *groups, size_t nr);

#endif
