// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "x86_ram.h"

/* In boot_params, as the boot protocol fixes them. */
#define E820_COUNT_AT	0x1e8
#define E820_TABLE_AT	0x2d0
#define E820_MAX	128

enum { E820_RAM = 1, E820_RESERVED, E820_ACPI, E820_NVS };

struct e820_entry {
	u64 address;
	u64 size;
	u32 type;
} ATTRIBUTE(packed);

/* IORESOURCE_SYSRAM, which is a macro and so not in BTF. */
#define SYSTEM_RAM	BIT(24)
#define RESOURCES_MAX	65536
/* The PCI hole. Where it begins is the machine's choice. */
#define HOLE_END	(4 * GIB)
#define HOLE_ALIGN	(2 * MIB)

int x86_ram_end(struct kernel *k, u64 *end)
{
	if (symbols_need(&k->symbols, SYM_MAX_PFN) ||
	    kernel_integer(k, kernel_symbol(k, SYM_MAX_PFN), sizeof(u64), end))
		return -1;
	*end *= MEMORY_PAGE;
	return 0;
}

static int by_address(const void *left, const void *right)
{
	const struct e820_entry *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* "Reserved" is a device's addresses, or else a little that firmware took off a bank's end. */
static bool is_ram(const struct e820_entry *entry, u64 end)
{
	if (entry->type == E820_RESERVED)
		return entry->address == end && entry->size < HOLE_MIN;
	return entry->type == E820_RAM || entry->type == E820_ACPI || entry->type == E820_NVS;
}

/* This copy of the firmware's map is in the image, and mem= and memmap= leave it alone. */
static int read_e820(struct kernel *k, u64 boot_params)
{
	struct e820_entry table[E820_MAX];
	struct banks banks = {};
	u64 count;
	int ret;

	if (kernel_integer(k, boot_params + E820_COUNT_AT, 1, &count) ||
	    kernel_read(k, boot_params + E820_TABLE_AT, table, sizeof(table)))
		return -1;
	if (!count || count > E820_MAX)
		return fail("the kernel has no map of its RAM");
	qsort(table, count, sizeof(*table), by_address);

	/* The first page is RAM, whatever the map calls it. */
	ret = layout_add(&banks, 0, MEMORY_PAGE);
	for (const struct e820_entry *entry = table; !ret && entry < table + count; entry++) {
		u64 end = layout_end(&banks), start = MAX(entry->address, end);

		if (is_ram(entry, end) && entry->address + entry->size > start)
			ret = layout_add(&banks, start, entry->address + entry->size - start);
	}
	layout_use(k, banks);
	return ret;
}

/*
 * DIMMs are not in that map, even if they were there at the boot. The resources
 * are in order of address, and each bank is in use before the next is read.
 */
static int add_dimms(struct kernel *k, u64 iomem)
{
	struct member child, sibling, start, end, flags;
	struct btf_search types = { .btf = k->btf };
	struct banks *banks = &k->vm.mem->banks;
	u64 top, at, first, last, kind;

	if (x86_ram_end(k, &top) ||
	    btf_integer(&types, "resource.child", &child) ||
	    btf_integer(&types, "resource.sibling", &sibling) ||
	    btf_integer(&types, "resource.start", &start) ||
	    btf_integer(&types, "resource.end", &end) ||
	    btf_integer(&types, "resource.flags", &flags) || kernel_get(k, iomem, &child, &at))
		return -1;
	for (int i = 0; at && i < RESOURCES_MAX && layout_end(banks) < top; i++) {
		if (kernel_get(k, at, &start, &first) || kernel_get(k, at, &end, &last) ||
		    kernel_get(k, at, &flags, &kind) || kernel_get(k, at, &sibling, &at))
			return -1;
		if (kind & SYSTEM_RAM && first >= layout_end(banks) &&
		    layout_add(banks, first, last - first + 1))
			return -1;
	}
	return 0;
}

int x86_read_banks(struct kernel *k, u64 boot_params, u64 iomem)
{
	struct memory *mem = k->vm.mem;
	u64 unlisted;

	if (read_e820(k, boot_params))
		return -1;
	/* If that fails and there are any, max_pfn shows it. */
	add_dimms(k, iomem);

	/* Some firmware keeps the end of the first bank without saying so. */
	unlisted = mem->size - layout_size(&mem->banks);
	if (unlisted < HOLE_MIN) {
		mem->banks.bank[0].size += unlisted;
		vm_flush(&k->vm);
	}
	return 0;
}

/* First with no hole, and then with one that begins ever lower. */
bool x86_guess_banks(struct banks *banks, u64 size, u64 shift, u64 round)
{
	u64 top = roundup(MIN(size, HOLE_END), HOLE_ALIGN);
	u64 low = round ? top - round * HOLE_ALIGN : size;

	if (round * HOLE_ALIGN >= top)
		return false;
	*APPEND(banks->bank, banks->count) = (struct bank){ 0, low };
	*APPEND(banks->bank, banks->count) = (struct bank){ HOLE_END, size - low };
	return true;
}
