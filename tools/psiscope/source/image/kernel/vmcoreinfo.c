// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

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

u64 vmcoreinfo_decimal(const char *text, const char *key)
{
	return strtoull(value(text, key), NULL, 10);
}

u64 vmcoreinfo_hex(const char *text, const char *key)
{
	return strtoull(value(text, key), NULL, 16);
}

static bool offer(const struct search *search, const char *text, bool from_note)
{
	struct vmcoreinfo info = {
		.from_note = from_note,
		.uts_name = vmcoreinfo_hex(text, "SYMBOL(init_uts_ns)") +
			    vmcoreinfo_decimal(text, "OFFSET(uts_namespace.name)"),
		.stext = vmcoreinfo_hex(text, "SYMBOL(_stext)"),
		.kaslr = vmcoreinfo_hex(text, "KERNELOFFSET"),
		.kallsyms = {
			.names = vmcoreinfo_hex(text, "SYMBOL(kallsyms_names)"),
			.num_syms = vmcoreinfo_hex(text, "SYMBOL(kallsyms_num_syms)"),
			.token_table = vmcoreinfo_hex(text, "SYMBOL(kallsyms_token_table)"),
			.token_index = vmcoreinfo_hex(text, "SYMBOL(kallsyms_token_index)"),
			.offsets = vmcoreinfo_hex(text, "SYMBOL(kallsyms_offsets)"),
			.relative_base = vmcoreinfo_hex(text, "SYMBOL(kallsyms_relative_base)"),
		},
	};

	string(info.release, sizeof(info.release), text, "OSRELEASE");
	string(info.build_id, sizeof(info.build_id), text, "BUILD-ID");
	return info.release[0] && info.stext && search->fn(&info, text, search->arg);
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

		address = mem->ops->next(mem, address);
		start = address - address % GIB + slice;
		if (address == U64_MAX || address - start < SLICE)
			return address;
		address = address < start ? start : start + GIB;
	}
}

/* Any other format has proven its length. */
static int found_none(const struct memory *mem)
{
	static const char option[] = "CONFIG_VMCORE_INFO (CONFIG_CRASH_CORE before 6.9)";

	if (!mem->bare)
		return fail("it holds no VMCOREINFO: not Linux, built without %s, %s", option,
			    "or a dump of only a part of its memory");
	set_failure("it is cut short, or not Linux's RAM: its %llu bytes hold no VMCOREINFO; %s",
		    mem->size, "copy it again, with room for all of it");
	if (mem->size % MIB)
		return -1;
	return fail("%s. If that is all of the guest's RAM, see that it has %s", failure(), option);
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

	if (mem->note && offer(&search, mem->note, true))
		return 0;

	for (u64 pass = 0; mem->ops->next && pass < GIB / SLICE; pass++) {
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
	return found_none(mem);
}
