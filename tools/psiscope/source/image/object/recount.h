/* SPDX-License-Identifier: GPL-2.0 */
/* Each group's task counts against the flags that tasks hold. */
#ifndef PSISCOPE_IMAGE_RECOUNT_H
#define PSISCOPE_IMAGE_RECOUNT_H

#include "source/image/kernel/kernel.h"

/* As source_ops.counts. */
int recount_groups(struct kernel *k, source_count_fn fn, void *arg);

#endif
