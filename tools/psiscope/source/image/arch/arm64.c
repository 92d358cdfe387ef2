// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "deduce.h"
#include "exports.h"
#include "layout.h"
#include "paging.h"
#include "rows.h"

#define VA_BITS_MIN	36
#define VA_BITS_MAX	52
/* The most that a descriptor of the original format can address. */
#define NARROW_BITS	48
#define LARGE_PAGE	(64 * 1024ULL)
/* The reach of the relocations within the kernel. */
#define IMAGE_MAX	(2 * GIB)
/* In a descriptor. A page with the second is writable, though it has the first. */
#define READ_ONLY	(1ULL << 7)
#define DIRTY_MANAGED	(1ULL << 51)

enum {
	SYM_HIGH_MEMORY = SYM_ARCH,
	SYM_MEMBLOCK,
	SYM_AVGS_WORK,
};

static const char *const symbols[] = {
	"high_memory",
	"memblock",
	"psi_avgs_work",
	NULL
};

/**
 * struct arm64 - one kernel
 * @start: the address of its text
 * @size: how much from there on is taken to be its image. That is too much at
 *	first, while only symbols are read and no pointer is followed.
 * @image_offset: a virtual address in the image, less the physical one
 * @linear_offset: the same for the linear map
 * @va_bits: the width of an address on this CPU
 * @tables: its page tables
 */
struct arm64 {
	u64 start;
	u64 size;
	u64 image_offset;
	u64 linear_offset;
	u64 va_bits;
	addrxlat_param_pgt_t tables;
};

/* A table is a page of 8-byte descriptors, but the top one may use only a part of it. */
static void describe_levels(addrxlat_paging_form_t *form, int page_bits, int bits)
{
	for (int width = page_bits; bits > 0; bits -= width, width = page_bits - 3)
		form->fieldsz[form->nfields++] = MIN(width, bits);
}

static void *recognise(const char *text)
{
	u64 page_size = vmcoreinfo_decimal(text, "PAGESIZE");
	u64 built_bits = vmcoreinfo_decimal(text, "NUMBER(VA_BITS)");
	u64 top_table = vmcoreinfo_hex(text, "SYMBOL(swapper_pg_dir)");
	u64 unused_bits = vmcoreinfo_hex(text, "NUMBER(TCR_EL1_T1SZ)");
	struct arm64 arm = {
		.start = vmcoreinfo_hex(text, "SYMBOL(_stext)"),
		.size = IMAGE_MAX,
		.image_offset = vmcoreinfo_hex(text, "NUMBER(kimage_voffset)"),
		.va_bits = unused_bits ? 64 - unused_bits : built_bits,
		.tables.root.as = ADDRXLAT_MACHPHYSADDR,
		.tables.pf.pte_format = ADDRXLAT_PTE_AARCH64,
	};
	addrxlat_paging_form_t *form = &arm.tables.pf;

	if (!arm.image_offset || top_table - arm.start >= IMAGE_MAX ||
	    (page_size != MEMORY_PAGE && page_size != 4 * MEMORY_PAGE && page_size != LARGE_PAGE) ||
	    arm.va_bits < VA_BITS_MIN || arm.va_bits > built_bits || built_bits > VA_BITS_MAX)
		return NULL;

	arm.linear_offset = -(1ULL << built_bits) - vmcoreinfo_hex(text, "NUMBER(PHYS_OFFSET)");
	arm.tables.root.addr = top_table - arm.image_offset;
	/*
	 * On a CPU with fewer bits than it was built for, a kernel drops its top
	 * level. With 64 KiB pages it keeps that, and uses the end of the table.
	 */
	describe_levels(form, __builtin_ctzll(page_size),
			(int)(page_size == LARGE_PAGE ? built_bits : arm.va_bits));
	if (page_size != LARGE_PAGE && arm.va_bits > NARROW_BITS)
		form->pte_format = ADDRXLAT_PTE_AARCH64_LPA2;
	if (page_size == LARGE_PAGE &&
	    vmcoreinfo_decimal(text, "NUMBER(MAX_PHYSMEM_BITS)") > NARROW_BITS)
		form->pte_format = ADDRXLAT_PTE_AARCH64_LPA;
	return memcpy(xzalloc(sizeof(arm)), &arm, sizeof(arm));
}

/* The top table follows the read-only data. */
static int find_exports(struct kernel *k)
{
	const struct arm64 *arm = k->vm.data;

	return exports_read(k, arm->tables.root.addr + arm->image_offset);
}

static int find_psi(struct kernel *k)
{
	return deduce_psi(k, kernel_symbol(k, SYM_AVGS_WORK));
}

/* Unlike max_pfn, this is exported. */
static int ram_end(struct kernel *k, u64 *end)
{
	const struct arm64 *arm = k->vm.data;

	if (symbols_need(&k->symbols, SYM_HIGH_MEMORY) ||
	    kernel_integer(k, kernel_symbol(k, SYM_HIGH_MEMORY), sizeof(u64), end))
		return -1;
	*end -= arm->linear_offset;
	return 0;
}

/* This architecture keeps memblock after the boot, and adds hot-plugged memory to it. */
static int read_banks(struct kernel *k)
{
	struct member count, regions, region, base, size;
	struct btf_search types = { .btf = k->btf };
	u64 memblock = kernel_symbol(k, SYM_MEMBLOCK), left, at, start, length;
	struct banks banks = {};
	int ret = 0;

	if (btf_integer(&types, "memblock.memory.cnt", &count) ||
	    btf_integer(&types, "memblock.memory.regions", &regions) ||
	    btf_member(&types, "memblock_region", &region) ||
	    btf_integer(&types, "memblock_region.base", &base) ||
	    btf_integer(&types, "memblock_region.size", &size) ||
	    kernel_get(k, memblock, &count, &left) || kernel_get(k, memblock, &regions, &at))
		return -1;
	for (; !ret && left; left--, at += region.size) {
		ret = kernel_get(k, at, &base, &start) ?: kernel_get(k, at, &size, &length) ?:
		      layout_add(&banks, start, length);
	}
	layout_use(k, banks);
	return ret;
}

/* QEMU's "virt" and its like have one bank, which begins where they please. */
static bool guess_banks(struct banks *banks, u64 size, u64 shift, u64 round)
{
	return !round && !layout_add(banks, shift, size);
}

static bool image_to_phys(const void *data, u64 address, u64 *phys)
{
	const struct arm64 *arm = data;

	*phys = address - arm->image_offset;
	return address - arm->start < arm->size;
}

static int walk(struct memory *mem, const void *data, u64 address, u64 *phys)
{
	const struct arm64 *arm = data;

	if (~address >> arm->va_bits)
		return fail("a pointer is not a kernel address");
	return paging_walk(mem, &arm->tables, address, phys, NULL);
}

/* What follows the image is mapped page by page, and nothing says where that begins. */
static int attach(struct kernel *k)
{
	struct arm64 *arm = k->vm.data;

	arm->size = MIN(k->info.uts_name + 1 - arm->start, arm->size);
	return 0;
}

/*
 * The tables of the linear map are the first thing that a boot allocates, so
 * each boot overwrites those of the one before. They protect its own text.
 */
static bool booted_last(struct kernel *k)
{
	const struct arm64 *arm = k->vm.data;
	u64 text = arm->start - arm->image_offset, phys, descriptor;

	return k->info.from_note ||
	       (!paging_walk(k->vm.mem, &arm->tables, text + arm->linear_offset, &phys,
			     &descriptor) &&
		phys == text && (descriptor & (READ_ONLY | DIRTY_MANAGED)) == READ_ONLY);
}

const struct arch arch_arm64 = {
	.name		= "arm64",
	.uts_machine	= "aarch64",
	.elf_machine	= EM_AARCH64,
	.symbols	= symbols,
	.relocated_from	= -(1ULL << VA_BITS_MAX),
	.recognise	= recognise,
	.find_exports	= find_exports,
	.find_psi	= find_psi,
	.ram_end	= ram_end,
	.read_banks	= read_banks,
	.guess_banks	= guess_banks,
	.image_to_phys	= image_to_phys,
	.walk		= walk,
	.attach		= attach,
	.booted_last	= booted_last,
};
