/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel, through the module's files in debugfs. */
#ifndef PSISCOPE_MODULE_H
#define PSISCOPE_MODULE_H

#include "source.h"

/* Returns NULL after fail(). */
struct source *module_open(void);

#endif
