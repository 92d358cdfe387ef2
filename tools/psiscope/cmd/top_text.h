/* SPDX-License-Identifier: GPL-2.0 */
/* Any bytes, as text on the screen of "top". */
#ifndef PSISCOPE_TOP_TEXT_H
#define PSISCOPE_TOP_TEXT_H

#include <curses.h>

#include "util/util.h"

/* For this terminal's character set. The caller frees the result. */
char *escaped(const char *text);

/* The bytes of escaped text that fit between column @x and the right edge. */
int fitting(int x, const char *text);

/* Escape it, and draw as much as fits. */
PRINTF(4) void put(int y, int x, attr_t attr, const char *fmt, ...);

/* The same for a path, which loses its beginning instead: siblings differ at their ends. */
void put_end(int y, int x, attr_t attr, const char *path);

#endif
