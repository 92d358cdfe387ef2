// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "btf_kinds.h"
#include "published.h"

#define BTF		"/sys/kernel/btf/vmlinux"
#define KALLSYMS	"/proc/kallsyms"
#define NOTES		"/sys/kernel/notes"
#define NOTES_MAX	4096

/* The kernel's notes have its build id among them. Without them, nothing is proven. */
static bool is_another_build(const struct vmlinux *vmlinux)
{
	FILE *file = fopen(NOTES, "re");
	char hex[2 * NOTES_MAX + 1] = "";
	int byte;

	if (!file)
		return false;
	for (size_t i = 0; i < NOTES_MAX && (byte = getc(file)) != EOF; i++)
		snprintf(hex + 2 * i, 3, "%02x", (u8)byte);
	fclose(file);
	return !strstr(hex, vmlinux->build_id);
}

static int parse_btf(struct kernel *k, void *raw, size_t size)
{
	k->own_btf = btf_or_null(btf__new(raw, size));
	if (!k->own_btf) {
		btf_kinds_downgrade(raw, size);
		k->own_btf = btf_or_null(btf__new(raw, size));
	}
	k->btf = k->own_btf;
	if (!k->btf)
		return fail("libbpf cannot parse " BTF "; build psiscope with a newer libbpf");
	return 0;
}

static int read_btf(struct kernel *k)
{
	FILE *file = fopen(BTF, "re");
	void *raw = NULL;
	struct stat st;
	int ret;

	if (!file)
		return fail("cannot open " BTF ": %m; without CONFIG_DEBUG_INFO_BTF, give --vmlinux");
	if (!fstat(fileno(file), &st))
		raw = xzalloc(st.st_size);
	if (raw && fread(raw, st.st_size, 1, file))
		ret = parse_btf(k, raw, st.st_size);
	else
		ret = fail("cannot read all of " BTF);
	free(raw);
	fclose(file);
	return ret;
}

int published_types(struct kernel *k, const struct vmlinux *vmlinux)
{
	if (*vmlinux->build_id && is_another_build(vmlinux))
		return fail("%s is not the running kernel, %s: its build id differs",
			    vmlinux->path, k->info.release);
	k->btf = vmlinux->btf;
	return k->btf ? 0 : read_btf(k);
}

/* Take "ADDRESS TYPE NAME". Return false if no later line is of use: modules come last. */
static bool take_line(struct symbols *symbols, const char *line, bool *hidden)
{
	const char *name = strrchr(line, ' ');
	size_t length;
	int symbol;

	if (!name++)
		return true;
	length = strcspn(name, ".\t\n");
	if (name[length] == '\t')
		return false;
	/* Link-time optimisation renames static variables. */
	if (name[length] == '.' && !begins(name + length, ".llvm."))
		return true;
	symbol = symbols_find(symbols, name, length);
	if (symbol != NR_SYMBOLS && !symbols->address[symbol]) {
		symbols->address[symbol] = strtoull(line, NULL, 16);
		*hidden = symbol == SYM_STEXT && !symbols->address[symbol];
	}
	return !*hidden;
}

static int read_kallsyms(struct symbols *symbols)
{
	FILE *file = fopen(KALLSYMS, "re");
	char buffer[1 << 16];
	bool hidden = false;
	char *line = NULL;
	size_t room = 0;
	int ret = 0;

	if (!file)
		return fail("cannot open " KALLSYMS ", which needs CONFIG_KALLSYMS: %m");
	/* For procfs, the C library would read a kilobyte at a time. */
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	while (getline(&line, &room, file) > 0 && take_line(symbols, line, &hidden))
		;
	if (ferror(file))
		ret = fail("cannot read " KALLSYMS ": %m");
	else if (hidden)
		ret = fail(KALLSYMS " hides its addresses; %s",
			   "it needs CAP_SYSLOG, and the sysctl kernel.kptr_restrict below 2");
	else if (!symbols->address[SYM_STEXT])
		ret = fail(KALLSYMS " lacks the kernel's symbols; a container may mask it");
	free(line);
	fclose(file);
	return ret;
}

int published_symbols(struct kernel *k, const struct vmlinux *vmlinux)
{
	symbols_init(&k->symbols, NULL);
	return read_kallsyms(&k->symbols) ?: vmlinux_complete(vmlinux, &k->symbols);
}
