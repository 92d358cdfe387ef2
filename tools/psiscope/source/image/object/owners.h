/* SPDX-License-Identifier: GPL-2.0 */
/* Who holds a trigger open. */
#ifndef PSISCOPE_IMAGE_OWNERS_H
#define PSISCOPE_IMAGE_OWNERS_H

#include "source/image/kernel/kernel.h"
#include "source/source.h"

/* Give @fn each descriptor of a seq_file, whose key is a trigger's if it holds one. */
int owners_walk(struct kernel *k, source_owner_fn fn, void *arg);

#endif
