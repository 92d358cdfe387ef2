/* SPDX-License-Identifier: GPL-2.0 */
/* The physical memory in an ELF dump. */
#ifndef PSISCOPE_IMAGE_ELF_DUMP_H
#define PSISCOPE_IMAGE_ELF_DUMP_H

#include "flattened.h"
#include "memory.h"

/* @flat is what @fd was filled from, or NULL, and is taken over. Return NULL after fail(). */
struct memory *elf_dump_open(int fd, u64 size, struct flattened *flat);

#endif
