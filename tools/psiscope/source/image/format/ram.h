/* SPDX-License-Identifier: GPL-2.0 */
/* A guest's RAM in a file, as QEMU keeps it. The guest may be running. */
#ifndef PSISCOPE_IMAGE_RAM_H
#define PSISCOPE_IMAGE_RAM_H

#include "memory.h"

bool ram_probe(int fd, u64 size);
struct memory *ram_open(int fd, u64 size);

/* Find where in the file a range of addresses lies. Return 0, or the result of fail(). */
int ram_locate(struct memory *mem, u64 address, size_t size, u64 *offset);

#endif
