// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "dump.h"
#include "vmcoreinfo.h"

#define FIRST_KEY	"OSRELEASE="
#define SLICE		(32 * MIB)
#define SEARCH_SECONDS	10

struct search {
	struct memory *mem;
	vmcoreinfo_fn *fn;
	void *arg;
};

/* What follows "key=" at the start of a line, or "". */
static const char *value(const char *text, const char *key)
{
	size_t length = strlen(key);

	while (*text) {
		if (!strncmp(text, key, length) && text[length] == '=')
			return text + length + 1;
		text = strchrnul(text, '\n');
		text += !!*text;
	}
	return "";
}

static void string(char *to, size_t size, const char *text, const char *key)
{
	const char *from = value(text, key);

	memcpy(to, from, MIN(strcspn(from, "\n"), size - 1));
}

/* A negative number wraps, as it does in the kernel. */
static u64 decimal(const char *text, const char *key)
{
	return strtoull(value(text, key), NULL, 10);
}

static u64 hex(const char *text, const char *key)
{
	return strtoull(value(text, key), NULL, 16);
}

static bool offer(const struct search *search, const char *text, bool from_note)
{
	struct vmcoreinfo info = {
		.from_note = from_note,
		.uts_name = hex(text, "SYMBOL(init_uts_ns)") +
			    decimal(text, "OFFSET(uts_namespace.name)"),
		.stext = hex(text, "SYMBOL(_stext)"),
		.top_table = hex(text, "SYMBOL(init_top_pgt)"),
		.phys_base = decimal(text, "NUMBER(phys_base)"),
		.kaslr = hex(text, "KERNELOFFSET"),
		.image_size = decimal(text, "NUMBER(KERNEL_IMAGE_SIZE)"),
		.five_levels = decimal(text, "NUMBER(pgtable_l5_enabled)"),
		.sme_mask = decimal(text, "NUMBER(sme_mask)"),
		.kallsyms = {
			.names = hex(text, "SYMBOL(kallsyms_names)"),
			.num_syms = hex(text, "SYMBOL(kallsyms_num_syms)"),
			.token_table = hex(text, "SYMBOL(kallsyms_token_table)"),
			.token_index = hex(text, "SYMBOL(kallsyms_token_index)"),
			.offsets = hex(text, "SYMBOL(kallsyms_offsets)"),
			.relative_base = hex(text, "SYMBOL(kallsyms_relative_base)"),
		},
	};

	string(info.release, sizeof(info.release), text, "OSRELEASE");
	string(info.build_id, sizeof(info.build_id), text, "BUILD-ID");
	return info.release[0] && info.stext && search->fn(&info, search->arg);
}

static bool offer_note(const struct search *search)
{
	char *text = search->mem->dump ? dump_vmcoreinfo(search->mem->dump) : NULL;
	bool accepted = text && offer(search, text, true);

	free(text);
	return accepted;
}

/* The kernel builds the text in a page of its own, from the first byte. */
static bool offer_pages(const struct search *search, u64 address, u64 end)
{
	char text[MEMORY_PAGE + 1];

	text[MEMORY_PAGE] = '\0';
	for (; address < end; address += MEMORY_PAGE) {
		if (!memory_read_once(search->mem, address, text, strlen(FIRST_KEY)) &&
		    !memcmp(text, FIRST_KEY, strlen(FIRST_KEY)) &&
		    !memory_read_once(search->mem, address, text, MEMORY_PAGE) &&
		    offer(search, text, false))
			return true;
	}
	return false;
}

/* The first page from @address on that is stored and in this slice of its GiB. */
static u64 next_in_slice(struct memory *mem, u64 address, u64 slice)
{
	for (;;) {
		u64 start;

		address = memory_next(mem, address);
		start = address - address % GIB + slice;
		if (address == U64_MAX || address - start < SLICE)
			return address;
		address = address < start ? start : start + GIB;
	}
}

/*
 * The page is allocated early in the boot, so it lies near one end of a zone or
 * a node, and those tend to be whole GiB. Hence the order: the first slice of
 * every GiB, then the last, then the second, and so on inwards.
 */
int vmcoreinfo_search(struct memory *mem, vmcoreinfo_fn *fn, void *arg)
{
	const struct search search = { mem, fn, arg };
	u64 deadline = monotonic_ns() + (u64)SEARCH_SECONDS * NSEC_PER_SEC;

	if (offer_note(&search))
		return 0;

	for (u64 pass = 0; pass < GIB / SLICE; pass++) {
		u64 slice = pass % 2 ? GIB - (pass + 1) / 2 * SLICE : pass / 2 * SLICE;
		u64 address = next_in_slice(mem, 0, slice);

		while (address != U64_MAX) {
			u64 end = address - address % MIB + MIB;

			if (offer_pages(&search, address, end))
				return 0;
			if (monotonic_ns() > deadline)
				return fail("a search of %d s found no VMCOREINFO of Linux in it",
					    SEARCH_SECONDS);
			address = next_in_slice(mem, end, slice);
		}
	}
	return fail("it holds no VMCOREINFO: not Linux, cut short, or built without %s",
		    "CONFIG_VMCORE_INFO (CONFIG_CRASH_CORE before 6.9)");
}
