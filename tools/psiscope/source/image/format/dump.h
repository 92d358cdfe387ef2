/* SPDX-License-Identifier: GPL-2.0 */
/* ELF and compressed kdump files, flattened or not, through libkdumpfile. */
#ifndef PSISCOPE_IMAGE_DUMP_H
#define PSISCOPE_IMAGE_DUMP_H

#include "memory.h"

bool dump_probe(int fd, u64 size);
struct memory *dump_open(int fd, u64 size);

#endif
