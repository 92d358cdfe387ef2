// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

#include "btf.h"
#include "vmlinux.h"

static void read_symbols(struct symbols *symbols, Elf *elf, Elf_Data *data, size_t names)
{
	GElf_Sym sym;

	for (int i = 0; gelf_getsym(data, i, &sym); i++) {
		const char *name = elf_strptr(elf, names, sym.st_name);
		int symbol = name ? symbols_find(symbols, name, strlen(name)) : NR_SYMBOLS;

		if (symbol != NR_SYMBOLS && !symbols->address[symbol])
			symbols->address[symbol] = sym.st_value;
	}
}

static void read_build_id(char *build_id, Elf_Data *data)
{
	size_t next = 0, name, id;
	GElf_Nhdr note;

	while ((next = gelf_getnote(data, next, &note, &name, &id))) {
		const u8 *bytes = data->d_buf;

		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0)
			continue;
		for (size_t i = 0; i < MIN(note.n_descsz, BUILD_ID_LEN); i++)
			snprintf(build_id + 2 * i, 3, "%02x", bytes[id + i]);
	}
}

/* Set @symbols as they were linked, and @build_id unless it is NULL. */
static int read_sections(const char *path, struct symbols *symbols, char *build_id)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf *elf;

	if (fd < 0)
		return fail("%s: %s", path, strerror(errno));
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_SYMTAB)
			read_symbols(symbols, elf, elf_getdata(section, NULL), header.sh_link);
		else if (header.sh_type == SHT_NOTE && build_id)
			read_build_id(build_id, elf_getdata(section, NULL));
	}
	elf_end(elf);
	close(fd);
	return 0;
}

int vmlinux_read(struct vmlinux *vmlinux, const char *path)
{
	struct symbols symbols;

	symbols_init(&symbols, NULL);
	if (read_sections(path, &symbols, vmlinux->build_id))
		return -1;
	vmlinux->path = path;
	vmlinux->btf = btf_or_null(btf__parse(path, NULL));
	if (!vmlinux->btf && !symbols.address[SYM_STEXT])
		return fail("%s has neither a kernel's symbols nor BTF; %s", path,
			    "--vmlinux takes an uncompressed vmlinux, or a file of BTF");
	return 0;
}

int vmlinux_apply(const struct vmlinux *vmlinux, const struct vmcoreinfo *info,
		  const struct arch *arch, struct symbols *symbols)
{
	/* The kernel pads a short id with zeros, and has only those for none. */
	bool has_id = info->build_id[strspn(info->build_id, "0")];
	u64 stext;

	if (has_id && strncmp(info->build_id, vmlinux->build_id, strlen(vmlinux->build_id)) != 0)
		return fail("%s is not the kernel in it, %s: its build id is %s, not %s",
			    vmlinux->path, info->release, vmlinux->build_id, info->build_id);

	/* Only now is it known which symbols the architecture wants. */
	if (vmlinux->path && read_sections(vmlinux->path, symbols, NULL))
		return -1;
	for (int i = 0; i < NR_SYMBOLS; i++) {
		if (symbols->address[i] >= arch->relocated_from)
			symbols->address[i] += info->kaslr;
	}
	stext = symbols->address[SYM_STEXT];
	if (stext && stext != info->stext)
		return fail("%s is not the kernel in it, %s: _stext differs",
			    vmlinux->path, info->release);
	return 0;
}

int vmlinux_complete(const struct vmlinux *vmlinux, struct symbols *symbols)
{
	struct symbols linked;
	u64 stext;

	symbols_init(&linked, NULL);
	if (vmlinux->path && read_sections(vmlinux->path, &linked, NULL))
		return -1;
	stext = linked.address[SYM_STEXT];
	for (int i = 0; stext && i < NR_SYMBOLS; i++) {
		u64 address = linked.address[i];

		/* Where per-CPU symbols count from zero, KASLR leaves them alone. */
		if (address >= stext)
			address += symbols->address[SYM_STEXT] - stext;
		symbols->address[i] = symbols->address[i] ?: address;
	}
	return 0;
}
