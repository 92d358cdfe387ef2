/* SPDX-License-Identifier: GPL-2.0 */
/* zlib's format, through libdeflate if the build has it, which takes a third of the time. */
#ifndef PSISCOPE_IMAGE_INFLATE_H
#define PSISCOPE_IMAGE_INFLATE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether @from is intact, and has given exactly @size bytes. */
bool inflate_exactly(void *to, size_t size, const void *from, size_t from_size);

#endif
