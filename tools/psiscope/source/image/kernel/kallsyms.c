// SPDX-License-Identifier: GPL-2.0
/*
 * A name is a length and that many tokens; the first letter that they spell is
 * the symbol's type. The n-th name belongs to the n-th of the offsets.
 */
#include <endian.h>
#include <stdlib.h>

#include "kallsyms.h"

#define NR_TOKENS	256
/* The type and the name. */
#define SPELLING_LEN	(1 + SYMBOL_LEN)
/* In the first byte of a length: a second one follows. */
#define LONG_NAME	0x80

/* Cut at a length that no wanted name reaches. */
struct token {
	char text[SPELLING_LEN];
	u8 length;
};

static int read_tokens(struct vm *vm, const struct vmcoreinfo *info, struct token *tokens)
{
	u16 index[NR_TOKENS];

	if (vm_read(vm, info->kallsyms.token_index, index, sizeof(index)))
		return -1;
	for (int i = 0; i < NR_TOKENS; i++) {
		if (vm_read(vm, info->kallsyms.token_table + le16toh(index[i]),
			    tokens[i].text, SPELLING_LEN))
			return -1;
		tokens[i].length = strnlen(tokens[i].text, SPELLING_LEN);
	}
	return 0;
}

static int spell(const struct symbols *symbols, const struct token *tokens,
		 const u8 *name, size_t count)
{
	char spelling[2 * SPELLING_LEN];
	size_t length = 0;

	for (size_t i = 0; i < count && length < SPELLING_LEN; i++) {
		memcpy(spelling + length, tokens[name[i]].text, SPELLING_LEN);
		length += tokens[name[i]].length;
	}
	return length ? symbols_find(symbols, spelling + 1, length - 1) : NR_SYMBOLS;
}

/* Set @slots to the addresses of the wanted symbols' offsets. */
static int find_slots(const struct vmcoreinfo *info, const struct symbols *symbols,
		      const struct token *tokens, const u8 *names, u32 nr_names, u64 *slots)
{
	const u8 *end = names + (info->kallsyms.token_table - info->kallsyms.names);

	for (u32 i = 0; i < nr_names; i++) {
		size_t count;
		int symbol;

		if (end - names < 2)
			return fail("the names end too soon");
		count = *names++;
		if (count & LONG_NAME)
			count = count - LONG_NAME + (size_t)*names++ * LONG_NAME;
		if (!count || count > end - names)
			return fail("name %u has an impossible length", i);

		symbol = spell(symbols, tokens, names, count);
		if (symbol != NR_SYMBOLS && !slots[symbol])
			slots[symbol] = info->kallsyms.offsets + i * sizeof(s32);
		names += count;
	}
	return 0;
}

/*
 * An offset counts in one of three ways. Without a base (7.x), from its own
 * address. With one, up from it; or, where per-CPU symbols are zero-based (6.1,
 * 6.12), those are as they stand and all others, _stext too, count down.
 */
static int resolve(struct vm *vm, const struct vmcoreinfo *info, const u64 *slots, u64 *address)
{
	u64 base_at = info->kallsyms.relative_base;
	s32 offsets[NR_SYMBOLS] = {};
	u64 base = 0;

	if (base_at && vm_read(vm, base_at, &base, sizeof(base)))
		return -1;
	base = le64toh(base);

	for (int i = 0; i < NR_SYMBOLS; i++) {
		if (slots[i] && vm_read(vm, slots[i], &offsets[i], sizeof(s32)))
			return -1;
		offsets[i] = (s32)le32toh(offsets[i]);
	}
	for (int i = 0; i < NR_SYMBOLS; i++) {
		if (!slots[i])
			continue;
		if (!base_at)
			address[i] = slots[i] + offsets[i];
		else if (offsets[SYM_STEXT] >= 0)
			address[i] = base + (u32)offsets[i];
		else
			address[i] = offsets[i] >= 0 ? offsets[i] : base - 1 - offsets[i];
	}
	if (address[SYM_STEXT] != info->stext)
		return fail("_stext is not where VMCOREINFO says");
	return 0;
}

static int read_tables(struct vm *vm, const struct vmcoreinfo *info, struct symbols *symbols)
{
	struct token tokens[NR_TOKENS];
	u64 slots[NR_SYMBOLS] = {};
	u32 nr_names;
	u8 *names;
	int ret;

	if (read_tokens(vm, info, tokens) ||
	    vm_read(vm, info->kallsyms.num_syms, &nr_names, sizeof(nr_names)))
		return -1;
	names = vm_load(vm, info->kallsyms.names, info->kallsyms.token_table);
	if (!names)
		return -1;
	ret = find_slots(info, symbols, tokens, names, le32toh(nr_names), slots);
	free(names);
	return ret ?: resolve(vm, info, slots, symbols->address);
}

int kallsyms_read(struct vm *vm, const struct vmcoreinfo *info, struct symbols *symbols)
{
	if (!info->kallsyms.offsets)
		return fail("VMCOREINFO does not say where kallsyms is; give --vmlinux");
	if (read_tables(vm, info, symbols))
		return fail("the kernel's kallsyms is corrupt: %s; give --vmlinux", failure());
	return 0;
}
