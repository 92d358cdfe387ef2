/* SPDX-License-Identifier: GPL-2.0 */
/* The forms of "show" that programs read: see Documentation/formats.rst. */
#ifndef PSISCOPE_SHOW_FORMATS_H
#define PSISCOPE_SHOW_FORMATS_H

#include "options.h"

void show_json(const struct options *opts, const struct psiscope_snapshot *snap);
void show_prometheus(const struct options *opts, const struct psiscope_snapshot *snap);

#endif
