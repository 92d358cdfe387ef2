// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdio.h>

#include "btf.h"

/* Limits on a search through anonymous members, and through dimensions. */
#define PENDING_MAX	64
#define VISITS_MAX	1024
#define DIMENSIONS_MAX	8

/* A type at a place in the outermost structure. */
struct place {
	u64 offset;
	u32 type;
	u8 flag;
};

struct btf *btf_or_null(struct btf *parsed)
{
	return libbpf_get_error(parsed) ? NULL : parsed;
}

static bool is_named(const struct btf *btf, u32 name_off, const char *name)
{
	const char *own = btf__name_by_offset(btf, name_off);

	return own && !strcmp(own, name);
}

/* The type behind typedefs and qualifiers, or NULL. */
static const struct btf_type *bare(const struct btf *btf, u32 id)
{
	int resolved = btf__resolve_type(btf, id);

	return resolved > 0 ? btf__type_by_id(btf, resolved) : NULL;
}

/* Move @place to its member @name, which may be within an anonymous one. */
static bool descend(const struct btf *btf, struct place *place, const char *name)
{
	struct place pending[PENDING_MAX] = { *place };
	int count = 1;

	for (int visits = 0; count && visits < VISITS_MAX; visits++) {
		struct place outer = pending[--count];
		const struct btf_type *type = bare(btf, outer.type);

		if (!type || !btf_is_composite(type))
			continue;
		for (int i = 0; i < btf_vlen(type); i++) {
			const struct btf_member *member = btf_members(type) + i;
			u32 width = btf_member_bitfield_size(type, i);

			if (width > 1)
				continue;
			place->flag = width << btf_member_bit_offset(type, i) % 8;
			place->type = member->type;
			place->offset = outer.offset + btf_member_bit_offset(type, i) / 8;
			if (is_named(btf, member->name_off, name))
				return true;
			if (!member->name_off && count < PENDING_MAX)
				pending[count++] = *place;
		}
	}
	return false;
}

static bool measure(const struct btf *btf, const struct place *place, s64 limit,
		    struct member *member)
{
	s64 whole = btf__resolve_size(btf, place->type), size;
	u32 element = place->type;

	if (place->flag) {
		*member = (struct member){ place->offset, 1, 1, place->flag };
		return (s64)place->offset < limit;
	}
	for (int i = 0; i < DIMENSIONS_MAX; i++) {
		const struct btf_type *type = bare(btf, element);

		if (!type || !btf_is_array(type))
			break;
		element = btf_array(type)->type;
	}
	size = btf__resolve_size(btf, element);
	if (size <= 0 || whole < size || (s64)place->offset + whole > limit)
		return false;
	*member = (struct member){ place->offset, size, whole / size, 0 };
	return true;
}

/* Take the next name off @path. */
static const char *next_name(const char **path, char name[BTF_NAME_LEN])
{
	int length = (int)strcspn(*path, ".");

	snprintf(name, BTF_NAME_LEN, "%.*s", length, *path);
	*path += length + !!(*path)[length];
	return name;
}

static int find_type(struct btf_search *search, u32 kind, const char *name)
{
	if (search->kind != kind || strcmp(search->name, name) != 0) {
		snprintf(search->name, sizeof(search->name), "%s", name);
		search->kind = kind;
		search->id = btf__find_by_name_kind(search->btf, name, kind);
	}
	return search->id;
}

int btf_member(struct btf_search *search, const char *path, struct member *member)
{
	const struct btf *btf = search->btf;
	const char *rest = path;
	char name[BTF_NAME_LEN];
	struct place place;
	int id;

	id = find_type(search, BTF_KIND_STRUCT, next_name(&rest, name));
	if (id <= 0)
		return fail("the kernel's BTF has no struct %s", name);
	place = (struct place){ .type = id };
	while (*rest) {
		if (!descend(btf, &place, next_name(&rest, name)))
			return fail("the kernel's BTF has no member %s", path);
	}
	if (!measure(btf, &place, btf__resolve_size(btf, id), member))
		return fail("the kernel's BTF gives %s an impossible size or place", path);
	return 0;
}

int btf_integer(struct btf_search *search, const char *path, struct member *member)
{
	if (btf_member(search, path, member))
		return -1;
	if (member->size > sizeof(u64))
		return fail("the kernel's BTF makes %s %u bytes long", path, member->size);
	return 0;
}

int btf_enumerator(struct btf_search *search, const char *type, const char *name, int *value)
{
	const struct btf *btf = search->btf;
	int id = find_type(search, BTF_KIND_ENUM, type);
	const struct btf_type *t;

	/* Only anonymous enums share a name. */
	for (; id > 0 && (t = btf__type_by_id(btf, id)); id++) {
		if (!btf_is_enum(t) || !is_named(btf, t->name_off, type))
			continue;
		for (int i = 0; i < btf_vlen(t); i++) {
			if (is_named(btf, btf_enum(t)[i].name_off, name)) {
				*value = btf_enum(t)[i].val;
				return 0;
			}
		}
		if (*type)
			break;
	}
	return fail("the kernel's BTF has no enumerator %s", name);
}
