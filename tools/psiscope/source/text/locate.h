/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the module's lines behind prefixes and among prose. */
#ifndef PSISCOPE_LOCATE_H
#define PSISCOPE_LOCATE_H

#include <stdbool.h>

enum line_type {
	LINE_FOREIGN,
	LINE_GROUP,
	LINE_HEADER,
	LINE_ROW,
	LINE_END,
	LINE_TASK,
	LINE_TRIGGER,
	LINE_UNREADABLE,
	LINE_VERDICT,
	LINE_EVENT,
};

/**
 * locate() - skip whatever a prompt, a console, a mail or a CI system has put first
 * @text: a line
 * @start: set to where the module's part of it begins
 *
 * Return: what that part is.
 */
enum line_type locate(char *text, char **start);

/* Whether a word of a sentence comes just before @start. */
bool follows_a_word(const char *text, const char *start);

#endif
