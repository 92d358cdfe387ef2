/* SPDX-License-Identifier: GPL-2.0 */
/* ELF and compressed kdump files, through libkdumpfile. */
#ifndef PSISCOPE_IMAGE_DUMP_H
#define PSISCOPE_IMAGE_DUMP_H

#include "util/util.h"

struct dump;

/* Whether the file begins as a dump does. */
bool dump_probe(int fd);

/* Return the dump in a file of @size bytes, or NULL after fail(). */
struct dump *dump_open(int fd, u64 size);
void dump_close(struct dump *dump);

/* As memory_read() and memory_next(). */
int dump_read(struct dump *dump, u64 address, void *to, size_t size);
u64 dump_next(struct dump *dump, u64 address);

/* The text of the dump's VMCOREINFO note, for the caller to free, or NULL. */
char *dump_vmcoreinfo(struct dump *dump);

#endif
