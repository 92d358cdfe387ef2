/* SPDX-License-Identifier: GPL-2.0 */
/* A user's file, which may be a pipe, as bytes or as tidied lines. */
#ifndef PSISCOPE_INPUT_H
#define PSISCOPE_INPUT_H

#include <stdio.h>

#include "core/types.h"

#define INPUT_MAGIC_LEN	8
/* A path of PATH_MAX octal escapes fits twice over. */
#define INPUT_LINE_MAX	32768

/**
 * struct input - a stream whose beginning can be looked at first
 * @file: the stream, which stays the caller's
 * @name: its name, for messages
 * @magic: its first bytes, or zeros past its end
 * @magic_len: how many there are
 * @offset: the bytes consumed so far
 * @line: the number of the line that input_line() gave last
 * @newline: whether the next byte begins a new line
 * @rewinds: whether a recording in it will be read more than once
 */
struct input {
	FILE *file;
	const char *name;
	u8 magic[INPUT_MAGIC_LEN];
	size_t magic_len;
	u64 offset;
	u64 line;
	bool newline;
	bool rewinds;
};

void input_start(struct input *in, FILE *file, const char *name);
bool input_begins(const struct input *in, const char *magic);

/* The bytes read, which are fewer than @len only at the end or on an error. */
size_t input_read(struct input *in, void *data, size_t len);

/*
 * Past the magic, see to it that the stream can seek: a pipe's rest goes to a temporary
 * file, which lasts as long as the process. Returns 0, or the result of fail().
 */
int input_spool(struct input *in);

/* Fail if a read has. */
int input_error(const struct input *in);

/**
 * input_line() - read a line as a terminal would have shown it
 * @in: the input
 * @text: set to the line, or to as much of a longer one as fits
 *
 * CR ends a line as LF does. Escape sequences and other control characters
 * are dropped, and with them the NULs of UTF-16. Any blank becomes a space.
 *
 * Return: false at the end.
 */
bool input_line(struct input *in, char text[INPUT_LINE_MAX]);

#endif
