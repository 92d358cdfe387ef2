// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "elf_core.h"
#include "file.h"

/* In e_flags: makedumpfile ran out of space. */
#define INCOMPLETE	1
#define SEGMENTS_MAX	(1U << 22)
#define NOTES_MAX	(16 * MIB)

static int count_segments(const Elf64_Ehdr *header, int fd, size_t *count)
{
	Elf64_Shdr first;

	*count = header->e_phnum;
	if (*count != PN_XNUM)
		return 0;
	if (file_read(fd, header->e_shoff, &first, sizeof(first), "its headers"))
		return -1;
	*count = first.sh_info;
	return *count > SEGMENTS_MAX ? fail("it is corrupt: it has %zu segments", *count) : 0;
}

int elf_core_read(struct elf_core *core, int fd)
{
	Elf64_Ehdr header;

	if (file_read(fd, 0, &header, sizeof(header), "its headers"))
		return -1;
	if (header.e_ident[EI_DATA] == ELFDATA2LSB && header.e_type != ET_CORE)
		return fail("it is an ELF file, but not a dump of memory");
	if (header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_ident[EI_CLASS] != ELFCLASS64)
		return fail("it is not the dump of a 64-bit, little-endian machine");
	if (count_segments(&header, fd, &core->nr_segments))
		return -1;

	core->machine = header.e_machine;
	core->incomplete = header.e_flags & INCOMPLETE;
	core->segments = xzalloc(core->nr_segments * sizeof(*core->segments));
	return file_read(fd, header.e_phoff, core->segments,
			 core->nr_segments * sizeof(*core->segments), "its headers");
}

int elf_core_check_length(const struct elf_core *core, u64 size)
{
	u64 end = 0;

	if (core->incomplete)
		return fail_cut("makedumpfile has marked it incomplete");
	for (size_t i = 0; i < core->nr_segments; i++) {
		const Elf64_Phdr *segment = &core->segments[i];

		if (segment->p_filesz > U64_MAX - segment->p_offset)
			return fail("it is corrupt: segment %zu has no end", i);
		if (segment->p_filesz)
			end = MAX(end, segment->p_offset + segment->p_filesz);
	}
	return end > size ? fail_cut("it has %llu of its %llu bytes", size, end) : 0;
}

static char *find_note(const u8 *notes, u64 size, const char *owner, u32 type)
{
	Elf64_Nhdr note;

	for (u64 at = 0; at + sizeof(note) <= size;) {
		u64 name = at + sizeof(note), data;

		memcpy(&note, notes + at, sizeof(note));
		data = name + roundup((u64)note.n_namesz, 4);
		if (data + note.n_descsz > size)
			break;
		if (note.n_type == type && note.n_namesz == strlen(owner) + 1 &&
		    !memcmp(notes + name, owner, note.n_namesz))
			return memcpy(xzalloc(note.n_descsz + 1), notes + data, note.n_descsz);
		at = data + roundup((u64)note.n_descsz, 4);
	}
	return NULL;
}

char *elf_core_note(const struct elf_core *core, int fd, const char *owner, u32 type)
{
	char *found = NULL;

	for (size_t i = 0; !found && i < core->nr_segments; i++) {
		const Elf64_Phdr *segment = &core->segments[i];
		u8 *notes;

		if (segment->p_type != PT_NOTE || segment->p_filesz > NOTES_MAX)
			continue;
		notes = xzalloc(segment->p_filesz);
		if (!file_read(fd, segment->p_offset, notes, segment->p_filesz, "its notes"))
			found = find_note(notes, segment->p_filesz, owner, type);
		free(notes);
	}
	return found;
}
