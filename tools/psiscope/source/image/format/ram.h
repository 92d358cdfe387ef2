/* SPDX-License-Identifier: GPL-2.0 */
/* A guest's RAM in a file, as QEMU keeps it. The guest may be running. */
#ifndef PSISCOPE_IMAGE_RAM_H
#define PSISCOPE_IMAGE_RAM_H

#include "memory.h"

bool ram_probe(int fd, u64 size);
struct memory *ram_open(int fd, u64 size);

#endif
