/* SPDX-License-Identifier: GPL-2.0 */
/* Members and enumerators by name, from BTF that is not trusted. */
#ifndef PSISCOPE_IMAGE_BTF_H
#define PSISCOPE_IMAGE_BTF_H

#include <endian.h>

#include "util/util.h"

#define BTF_NAME_LEN	64

struct btf;

/**
 * struct btf_search - a run of look-ups; start it zeroed, with @btf set
 * @btf: the types
 * @name: the type that was last found, since finding one takes a pass over all
 * @kind: its kind
 * @id: its id
 */
struct btf_search {
	const struct btf *btf;
	char name[BTF_NAME_LEN];
	u32 kind;
	int id;
};

/**
 * struct member - a member of a structure, which lies wholly within it
 * @offset: in bytes
 * @size: of the member or, if it is an array, of one element
 * @count: its elements over all dimensions; 1 if it is no array, 0 if absent
 * @flag: if it is a field of one bit, that bit within its byte; else 0
 */
struct member {
	u32 offset;
	u32 size;
	u32 count;
	u8 flag;
};

/* Before 1.0, libbpf's parsers fail with an error number in place of NULL. */
struct btf *btf_or_null(struct btf *parsed);

/**
 * btf_member() - find a member
 * @search: the types
 * @path: "structure.member", with further ".member" for nested ones; or
 *	"structure" alone, for its size
 * @member: set to its place within the outermost structure
 *
 * Return: 0, or the result of a fail() that names @path.
 */
int btf_member(struct btf_search *search, const char *path, struct member *member);

/* The same for an integer or a pointer, or an array of either. */
int btf_integer(struct btf_search *search, const char *path, struct member *member);

/* @type is "" for an enum without a name. Return 0, or the result of a fail() that names @name. */
int btf_enumerator(struct btf_search *search, const char *type, const char *name, int *value);

/* Element @index of an integer @member, in a copy of its structure. */
static inline u64 member_value(const struct member *member, const u8 *object, size_t index)
{
	const u8 *from = object + member->offset + index * member->size;
	u64 value = 0;

	/* Constant sizes, so that each is one load. */
	if (member->size == sizeof(u64))
		memcpy(&value, from, sizeof(u64));
	else if (member->size == sizeof(u32))
		memcpy(&value, from, sizeof(u32));
	else if (member->flag)
		*(u8 *)&value = !!(*from & member->flag);
	else
		memcpy(&value, from, member->size);
	return le64toh(value);
}

#endif
