// SPDX-License-Identifier: GPL-2.0
/*
 * The linker puts kallsyms first, the tables of exports later, and the BTF after
 * those. Nothing says where, so each is known by its form.
 */
#include <linux/btf.h>
#include <stdlib.h>

#include "exports.h"

/* Larger than the BTF of a program that is built into the kernel. */
#define TYPES_MIN	(256 * 1024)

/* Each is an address less that of the member itself. The tables are sorted by name. */
struct export {
	s32 value;
	s32 name;
	s32 namespace;
};

/* A copy of memory, with a NUL after its @size bytes. */
struct copy {
	const char *bytes;
	u64 address;
	size_t size;
};

/* Return the offset of the BTF and set its @length, or else return the size of @copy. */
static size_t find_btf(const struct copy *copy, u64 *length)
{
	const struct btf_header start = {
		.magic = BTF_MAGIC, .version = BTF_VERSION, .hdr_len = sizeof(start),
	};
	struct btf_header header;

	for (size_t at = 0; at + sizeof(header) <= copy->size; at++) {
		const char *next = memmem(copy->bytes + at, copy->size - sizeof(header) - at + 1,
					  &start, offsetof(struct btf_header, type_len));

		if (!next)
			break;
		at = next - copy->bytes;
		memcpy(&header, next, sizeof(header));
		*length = sizeof(header) + (u64)header.str_off + header.str_len;
		if (header.type_len >= TYPES_MIN && header.str_off == header.type_len &&
		    *length <= copy->size - at)
			return at;
	}
	return copy->size;
}

/* Where a member of the export at offset @at points to, as an offset. */
static u64 follow(const struct copy *copy, size_t at, size_t member)
{
	s32 distance;

	memcpy(&distance, copy->bytes + at + member, sizeof(distance));
	return at + member + distance;
}

/* Its name, or "" if there can be no export at @at. The names follow the tables. */
static const char *name_at(const struct copy *copy, size_t at)
{
	u64 name = follow(copy, at, offsetof(struct export, name));

	return name >= at + sizeof(struct export) && name < copy->size ? copy->bytes + name : "";
}

static void find_exports(const struct copy *copy, struct symbols *symbols)
{
	const size_t size = sizeof(struct export);

	for (size_t at = size; at + 2 * size <= copy->size; at += sizeof(s32)) {
		const char *name = name_at(copy, at), *before;
		int symbol = symbols_find(symbols, name, strnlen(name, SYMBOL_LEN));

		if (symbol == NR_SYMBOLS || symbols->address[symbol])
			continue;
		/* Any number may lead to a name by chance, but not between two others in order. */
		before = name_at(copy, at - size);
		if (*before && strcmp(before, name) < 0 && strcmp(name, name_at(copy, at + size)) < 0)
			symbols->address[symbol] =
				copy->address + follow(copy, at, offsetof(struct export, value));
	}
}

int exports_read(struct kernel *k, u64 end)
{
	u64 start = k->info.kallsyms.token_index & -sizeof(s32), length = 0;
	char *bytes = vm_load(&k->vm, start, end);
	struct copy copy = { bytes, start, end - start };

	if (!bytes)
		return -1;
	copy.size = find_btf(&copy, &length);
	if (start + copy.size < end) {
		k->symbols.address[SYM_START_BTF] = start + copy.size;
		k->symbols.address[SYM_STOP_BTF] = start + copy.size + length;
	}
	bytes[copy.size] = '\0';
	find_exports(&copy, &k->symbols);
	free(bytes);
	return 0;
}
