/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Appending a line of bounded length with one test for room, not one for each
 * character. This is for the lines that every CPU has. Each psiscope_emit*()
 * writes at @to, untested, and returns the end of what it wrote.
 */
#ifndef PSISCOPE_CORE_LINE_H
#define PSISCOPE_CORE_LINE_H

#include "text.h"

/* The most that may be written between psiscope_line_begin() and its end. */
#define PSISCOPE_LINE_ROOM	256

/**
 * psiscope_line_begin() - find room for a line
 * @text: the text
 * @spare: PSISCOPE_LINE_ROOM bytes, used if @text may not hold all of the line
 *
 * Return: where to write it.
 */
static __always_inline char *psiscope_line_begin(struct psiscope_text *text, char *spare)
{
	return text->len + PSISCOPE_LINE_ROOM <= text->size ? text->data + text->len : spare;
}

/**
 * psiscope_line_end() - append the line, and a newline
 * @text: the text, unchanged since psiscope_line_begin()
 * @spare: as given to that
 * @to: the end of the line
 */
static __always_inline void psiscope_line_end(struct psiscope_text *text, char *spare, char *to)
{
	bool in_place = psiscope_line_begin(text, spare) != spare;

	*to++ = '\n';
	if (in_place) {
		text->len = to - text->data;
	} else {
		*to = '\0';
		psiscope_put(text, spare);
	}
}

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
