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
 *	holds the first @size bytes of it.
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

#endif
