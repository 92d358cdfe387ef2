/* SPDX-License-Identifier: GPL-2.0 */
/* Task names and cgroup paths are any bytes, and must stay text everywhere. */
#ifndef PSISCOPE_ESCAPE_H
#define PSISCOPE_ESCAPE_H

#include <stdio.h>

enum escape_style {
	ESCAPE_TERMINAL,
	ESCAPE_ASCII,
	ESCAPE_QUOTED,	/* within the quotes of JSON or of a Prometheus label */
	ESCAPE_XML,
};

/**
 * escape() - write a string so that nothing in it is markup or a command
 * @out: where to
 * @string: the string
 * @style: the language around it
 *
 * Printable UTF-8 stays as it is, except in ESCAPE_ASCII. Any other byte
 * becomes a backslash and three octal digits, as does a backslash that could
 * be taken for the start of such an escape. That text is then quoted as
 * @style requires.
 */
void escape(FILE *out, const char *string, enum escape_style style);

#endif
