/* SPDX-License-Identifier: GPL-2.0 */
/* The table of formats. */
#ifndef PSISCOPE_IMAGE_FORMAT_H
#define PSISCOPE_IMAGE_FORMAT_H

#include "memory.h"

/* Whether some format claims this regular file, by its content. */
bool format_probe(int fd);

/* Return the file's memory, or NULL after fail(). @fd must outlast it. */
struct memory *format_open(int fd);

#endif
