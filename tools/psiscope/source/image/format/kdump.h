/* SPDX-License-Identifier: GPL-2.0 */
/* The headers of a compressed kdump file. */
#ifndef PSISCOPE_IMAGE_KDUMP_H
#define PSISCOPE_IMAGE_KDUMP_H

#include "memory.h"

#define KDUMP_MAGIC	"KDUMP   "

/* Return 0 if the file holds all that its headers promise, or the result of fail(). */
int kdump_check_length(int fd, u64 size);

#endif
