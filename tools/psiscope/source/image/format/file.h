/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the headers of a file that may end anywhere. */
#ifndef PSISCOPE_IMAGE_FILE_H
#define PSISCOPE_IMAGE_FILE_H

#include "memory.h"

/* Also true if the file ends within @magic. */
bool file_begins(int fd, const char *magic);

/* Return 0, or the result of fail(). If the file ends too soon, that names @what. */
int file_read(int fd, u64 offset, void *to, size_t size, const char *what);

#endif
