// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

#include "paging.h"
#include "vmlinux.h"

static void read_symbols(struct vmlinux *vmlinux, Elf *elf, Elf_Data *data, size_t names)
{
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(data, i, &sym); i++) {
		const char *name = elf_strptr(elf, names, sym.st_name);
		enum symbol symbol = name ? symbol_named(name, strlen(name)) : NR_SYMBOLS;

		if (symbol != NR_SYMBOLS && !vmlinux->symbols.address[symbol])
			vmlinux->symbols.address[symbol] = sym.st_value;
	}
}

static void read_build_id(struct vmlinux *vmlinux, Elf_Data *data)
{
	size_t next = 0, name, id;
	GElf_Nhdr note;

	while ((next = gelf_getnote(data, next, &note, &name, &id))) {
		const u8 *bytes = data->d_buf;

		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		for (size_t i = 0; i < MIN(note.n_descsz, BUILD_ID_LEN); i++)
			snprintf(vmlinux->build_id + 2 * i, 3, "%02x", bytes[id + i]);
	}
}

static void read_sections(struct vmlinux *vmlinux, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_SYMTAB)
			read_symbols(vmlinux, elf, elf_getdata(section, NULL), header.sh_link);
		else if (header.sh_type == SHT_NOTE)
			read_build_id(vmlinux, elf_getdata(section, NULL));
	}
}

int vmlinux_read(struct vmlinux *vmlinux, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf;

	if (fd < 0)
		return fail("%s: %s", path, strerror(errno));
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	read_sections(vmlinux, elf);
	elf_end(elf);
	close(fd);

	vmlinux->path = path;
	vmlinux->btf = btf__parse(path, NULL);
	if (!vmlinux->btf && !vmlinux->symbols.address[SYM_STEXT])
		return fail("%s has neither a kernel's symbols nor BTF; %s", path,
			    "--vmlinux takes an uncompressed vmlinux, or a file of BTF");
	return 0;
}

int vmlinux_apply(const struct vmlinux *vmlinux, const struct vmcoreinfo *info,
		  struct symbols *symbols)
{
	/* The kernel pads a short id with zeros, and has only those for none. */
	bool has_id = info->build_id[strspn(info->build_id, "0")];
	u64 stext;

	if (has_id && strncmp(info->build_id, vmlinux->build_id, strlen(vmlinux->build_id)) != 0)
		return fail("%s is not the kernel in it, %s: its build id is %s, not %s",
			    vmlinux->path, info->release, vmlinux->build_id, info->build_id);

	/* Zero-based per-CPU symbols do not move. */
	for (int i = 0; i < NR_SYMBOLS; i++) {
		u64 linked = vmlinux->symbols.address[i];

		symbols->address[i] = linked + (linked >= KERNEL_MAP ? info->kaslr : 0);
	}
	stext = symbols->address[SYM_STEXT];
	if (stext && stext != info->stext)
		return fail("%s is not the kernel in it, %s: _stext differs",
			    vmlinux->path, info->release);
	return 0;
}
