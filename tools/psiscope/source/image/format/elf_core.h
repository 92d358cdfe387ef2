/* SPDX-License-Identifier: GPL-2.0 */
/* The headers of a 64-bit ELF core file. */
#ifndef PSISCOPE_IMAGE_ELF_CORE_H
#define PSISCOPE_IMAGE_ELF_CORE_H

#include <elf.h>

#include "memory.h"

struct elf_core {
	u16 machine;
	bool incomplete;
	Elf64_Phdr *segments;
	size_t nr_segments;
};

/* Fill a zeroed @core, whose segments the caller frees. Return 0, or the result of fail(). */
int elf_core_read(struct elf_core *core, int fd);

/* Return 0 if @size bytes hold all that the headers promise, or the result of fail(). */
int elf_core_check_length(const struct elf_core *core, u64 size);

/* The first note of this owner and type, with a NUL added, for the caller to free; or NULL. */
char *elf_core_note(const struct elf_core *core, int fd, const char *owner, u32 type);

#endif
