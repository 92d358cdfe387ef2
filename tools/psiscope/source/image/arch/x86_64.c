// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "paging.h"
#include "rows.h"
#include "x86_ram.h"

/* Where the kernel's image is mapped, with or without KASLR. */
#define KERNEL_MAP	0xffffffff80000000ULL
#define PAGE_BITS	12
#define TABLE_BITS	9

enum {
	SYM_REAL_MODE = SYM_ARCH,
	SYM_CPU_ENTRY,
	/* These may be absent. */
	SYM_CPU_ENTRY_SEV,
	SYM_BOOT_PARAMS,
	SYM_IOMEM,
};

static const char *const symbols[] = {
	"real_mode_header",
	"secondary_startup_64",
	"secondary_startup_64_no_verify",
	"boot_params",
	"iomem_resource",
	NULL
};

/**
 * struct x86 - one kernel
 * @top_table: the address of its top page table
 * @phys_base: how far it lies from its linked physical address
 * @image_size: the size of the range at KERNEL_MAP
 * @levels: of paging
 * @sme_mask: the bit that marks an encrypted page
 * @trampoline: the physical address at which low memory names the kernel's
 *	entry point, or 0 if that is not to be relied on
 */
struct x86 {
	u64 top_table;
	u64 phys_base;
	u64 image_size;
	int levels;
	u64 sme_mask;
	u64 trampoline;
};

static void *recognise(const char *text)
{
	const struct x86 x86 = {
		.top_table = vmcoreinfo_hex(text, "SYMBOL(init_top_pgt)"),
		.phys_base = vmcoreinfo_decimal(text, "NUMBER(phys_base)"),
		.image_size = vmcoreinfo_decimal(text, "NUMBER(KERNEL_IMAGE_SIZE)"),
		.levels = vmcoreinfo_decimal(text, "NUMBER(pgtable_l5_enabled)") ? 5 : 4,
		.sme_mask = vmcoreinfo_decimal(text, "NUMBER(sme_mask)"),
	};

	if (x86.top_table < KERNEL_MAP || !x86.image_size)
		return NULL;
	return memcpy(xzalloc(sizeof(x86)), &x86, sizeof(x86));
}

static int read_banks(struct kernel *k)
{
	return x86_read_banks(k, kernel_symbol(k, SYM_BOOT_PARAMS), kernel_symbol(k, SYM_IOMEM));
}

static bool image_to_phys(const void *data, u64 address, u64 *phys)
{
	const struct x86 *x86 = data;

	*phys = address - KERNEL_MAP + x86->phys_base;
	return address >= KERNEL_MAP && address - KERNEL_MAP < x86->image_size;
}

static int walk(struct memory *mem, const void *data, u64 address, u64 *phys)
{
	const struct x86 *x86 = data;
	const addrxlat_param_pgt_t tables = {
		.root.addr = x86->top_table - KERNEL_MAP + x86->phys_base,
		.root.as = ADDRXLAT_MACHPHYSADDR,
		.pte_mask = x86->sme_mask,
		.pf.pte_format = ADDRXLAT_PTE_X86_64,
		.pf.nfields = 1 + x86->levels,
		.pf.fieldsz = { PAGE_BITS, TABLE_BITS, TABLE_BITS,
				TABLE_BITS, TABLE_BITS, TABLE_BITS },
	};

	return paging_walk(mem, &tables, address, phys, NULL);
}

static int find_trampoline(struct kernel *k, struct btf_search *types, u64 *trampoline)
{
	struct member header, start;
	u64 real_mode, address;

	*trampoline = 0;
	/* A note names its own kernel, and a kdump kernel has replaced the trampoline. */
	if (k->info.from_note)
		return 0;
	if (btf_integer(types, "real_mode_header.trampoline_header", &header) ||
	    btf_integer(types, "trampoline_header.start", &start) ||
	    kernel_integer(k, kernel_symbol(k, SYM_REAL_MODE), sizeof(u64), &real_mode))
		return -1;
	/* Some paravirtual machines start their CPUs without one. */
	if (!real_mode)
		return 0;
	if (kernel_get(k, real_mode, &header, &address))
		return -1;
	*trampoline = address + start.offset;
	return address ? 0 : fail("its trampoline has been overwritten");
}

static int attach(struct kernel *k)
{
	struct btf_search types = { .btf = k->btf };
	struct x86 *x86 = k->vm.data;

	for (int symbol = SYM_ARCH; symbol < SYM_CPU_ENTRY_SEV; symbol++) {
		if (symbols_need(&k->symbols, symbol))
			return -1;
	}
	return find_trampoline(k, &types, &x86->trampoline);
}

/* Every boot puts the trampoline for its CPUs at the top of low memory. */
static bool booted_last(struct kernel *k)
{
	const struct x86 *x86 = k->vm.data;
	u64 entry;

	if (!x86->trampoline)
		return true;
	return !memory_read(k->vm.mem, x86->trampoline, &entry, sizeof(entry)) && entry &&
	       (entry == kernel_symbol(k, SYM_CPU_ENTRY) ||
		entry == kernel_symbol(k, SYM_CPU_ENTRY_SEV));
}

const struct arch arch_x86_64 = {
	.name		= "x86-64",
	.uts_machine	= "x86_64",
	.elf_machine	= EM_X86_64,
	.symbols	= symbols,
	/* Before 6.15, per-CPU symbols count from zero. */
	.relocated_from	= KERNEL_MAP,
	.recognise	= recognise,
	.ram_end	= x86_ram_end,
	.read_banks	= read_banks,
	.guess_banks	= x86_guess_banks,
	.image_to_phys	= image_to_phys,
	.walk		= walk,
	.attach		= attach,
	.booted_last	= booted_last,
};
