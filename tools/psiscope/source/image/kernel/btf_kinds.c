// SPDX-License-Identifier: GPL-2.0
#include <linux/btf.h>

#include "btf_kinds.h"

#define KIND_SHIFT	24
#define KIND_MASK	(0x1fU << KIND_SHIFT)

/* The headers that come with such a libbpf lack these. */
enum { KIND_FLOAT = 16, KIND_DECL_TAG, KIND_TYPE_TAG, KIND_ENUM64, NR_KINDS };

/* The bytes that follow a type, once and for each of its items, and the kind to put in its place. */
static const struct {
	u8 once, each, older;
} kinds[NR_KINDS] = {
	[BTF_KIND_INT]		= { .once = sizeof(u32) },
	[BTF_KIND_ARRAY]	= { .once = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT]	= { .each = sizeof(struct btf_member) },
	[BTF_KIND_UNION]	= { .each = sizeof(struct btf_member) },
	[BTF_KIND_ENUM]		= { .each = sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO]	= { .each = sizeof(struct btf_param) },
	[BTF_KIND_VAR]		= { .once = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC]	= { .each = sizeof(struct btf_var_secinfo) },
	[KIND_FLOAT]		= { .older = BTF_KIND_UNION },
	[KIND_DECL_TAG]		= { .once = sizeof(u32), .older = BTF_KIND_VAR },
	[KIND_TYPE_TAG]		= { .older = BTF_KIND_CONST },
	[KIND_ENUM64]		= { .each = 3 * sizeof(u32), .older = BTF_KIND_DATASEC },
};

void btf_kinds_downgrade(void *raw, size_t size)
{
	const struct btf_header *header = raw;
	u64 at, end;

	if (size < sizeof(*header))
		return;
	at = (u64)header->hdr_len + header->type_off;
	end = at + header->type_len;
	if (end > size || at % sizeof(u32))
		return;

	while (at + sizeof(struct btf_type) <= end) {
		struct btf_type *type = (void *)((u8 *)raw + at);
		u32 kind = (type->info & KIND_MASK) >> KIND_SHIFT;

		if (kind >= NR_KINDS)
			return;
		if (kinds[kind].older)
			type->info = (type->info & ~KIND_MASK) | kinds[kind].older << KIND_SHIFT;
		at += sizeof(*type) + kinds[kind].once +
		      (u64)kinds[kind].each * BTF_INFO_VLEN(type->info);
	}
}
