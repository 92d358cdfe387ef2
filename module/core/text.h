/* SPDX-License-Identifier: GPL-2.0 */
/* Appending to a buffer that may be too short. */
#ifndef PSISCOPE_CORE_TEXT_H
#define PSISCOPE_CORE_TEXT_H

#include "types.h"

/**
 * struct psiscope_text - text under construction, with no terminating NUL
 * @data: the buffer; may be NULL if @size is 0
 * @size: its size
 * @len: the length of all that was appended. If that is above @size, @data
 *	holds the first @size bytes of it. What follows it in @data is undefined.
 */
struct psiscope_text {
	char *data;
	size_t size;
	size_t len;
};

/* A character, a string as it is, and a number in decimal. */
void psiscope_put_char(struct psiscope_text *text, char c);
void psiscope_put(struct psiscope_text *text, const char *string);
void psiscope_put_u64(struct psiscope_text *text, u64 value);

/* Each of these appends " key=value". */
void psiscope_pair_u64(struct psiscope_text *text, const char *key, u64 value);
void psiscope_pair_s64(struct psiscope_text *text, const char *key, s64 value);

/**
 * struct psiscope_key - a key that is ready to be copied in two words
 * @text: a space, the key and '='
 * @len: the length of that
 */
struct psiscope_key {
	char text[16];
	size_t len;
};

#define PSISCOPE_KEY(name)	{ " " name "=", sizeof(name) + 1 }

/**
 * psiscope_pair_row() - append several such pairs
 * @text: the text
 * @keys: their keys
 * @which: a bit for each index to append
 * @values: their values
 */
void psiscope_pair_row(struct psiscope_text *text, const struct psiscope_key *keys,
		       u32 which, const u64 *values);

/**
 * psiscope_pair_hundredths() - append a pair with two decimals
 * @text: the text
 * @key: the key
 * @value: hundredths
 */
void psiscope_pair_hundredths(struct psiscope_text *text, const char *key,
			      u64 value);

/**
 * psiscope_pair_string() - append a pair whose value can be anything
 * @text: the text
 * @key: the key
 * @value: the value. Space, '=', backslash and every byte outside printable
 *	ASCII become three-digit octal escapes.
 */
void psiscope_pair_string(struct psiscope_text *text, const char *key,
			  const char *value);

/**
 * psiscope_pair_bits() - append a pair whose value is a set of names
 * @text: the text
 * @key: the key
 * @bits: the set, shown with commas between its members, or as "none"
 * @names: the name of each bit, then NULL
 */
void psiscope_pair_bits(struct psiscope_text *text, const char *key, u32 bits,
			const char *const *names);

/*
 * Each psiscope_emit*() writes at @to with no test for room, and returns the end of
 * what it wrote. line.h finds the room.
 */

/* For a literal, whose length the compiler knows. */
static __always_inline char *psiscope_emit(char *to, const char *literal)
{
	memcpy(to, literal, __builtin_strlen(literal));
	return to + __builtin_strlen(literal);
}

/* This overwrites sizeof(key->text) bytes, however short the key is. */
static __always_inline char *psiscope_emit_key(char *to, const struct psiscope_key *key)
{
	memcpy(to, key->text, sizeof(key->text));
	return to + key->len;
}

/* This overwrites eight bytes, however short the number is. */
char *psiscope_emit_digits(char *to, u64 value);

/* Flags, most counts and the times of unused states have one digit. */
static __always_inline char *psiscope_emit_u64(char *to, u64 value)
{
	if (value > 9)
		return psiscope_emit_digits(to, value);
	*to = (char)('0' + value);
	return to + 1;
}

/* @key is a literal, with its space and its '='. */
static __always_inline char *psiscope_emit_pair(char *to, const char *key, u64 value)
{
	return psiscope_emit_u64(psiscope_emit(to, key), value);
}

/* As psiscope_pair_row(). */
char *psiscope_emit_row(char *to, const struct psiscope_key *keys, u32 which, const u32 *values);

#endif
