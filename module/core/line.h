/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Appending a line of bounded length with one test for room, not one for each
 * character. This is for the lines that every CPU has, which are written with
 * psiscope_emit*().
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

#endif
