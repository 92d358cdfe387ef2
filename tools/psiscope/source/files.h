/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel, through /proc/pressure and the cgroups' pressure files. */
#ifndef PSISCOPE_FILES_H
#define PSISCOPE_FILES_H

#include "source.h"

/* Returns NULL after fail(). */
struct source *files_open(void);

#endif
