// SPDX-License-Identifier: GPL-2.0
#include "input.h"
#include "util/util.h"

#define ESC	0x1b

void input_start(struct input *in, FILE *file, const char *name)
{
	*in = (struct input){ .file = file, .name = name, .newline = true };
	in->magic_len = fread(in->magic, 1, sizeof(in->magic), file);
}

bool input_begins(const struct input *in, const char *magic)
{
	return !memcmp(in->magic, magic, strlen(magic));
}

static int next_byte(struct input *in)
{
	int c = in->offset < in->magic_len ? in->magic[in->offset] : getc_unlocked(in->file);

	in->offset += c != EOF;
	return c;
}

size_t input_read(struct input *in, void *data, size_t len)
{
	size_t early = 0, rest;

	while (early < len && in->offset < in->magic_len)
		((u8 *)data)[early++] = next_byte(in);
	rest = fread((u8 *)data + early, 1, len - early, in->file);
	in->offset += rest;
	return early + rest;
}

int input_error(const struct input *in)
{
	return ferror(in->file) ? fail("cannot read %s: %m", in->name) : 0;
}

int input_spool(struct input *in)
{
	static FILE *copy;
	char block[BUFSIZ];
	size_t len;

	if (ftello(in->file) == in->offset)
		return 0;
	copy = tmpfile();
	if (copy && !fseeko(copy, (off_t)in->offset, SEEK_SET)) {
		do {
			len = fread(block, 1, sizeof(block), in->file);
		} while (len && fwrite(block, 1, len, copy) == len);
	}
	if (!copy || ferror(copy) || fseeko(copy, (off_t)in->offset, SEEK_SET))
		return fail("cannot keep %s in a temporary file: %m; name its file instead",
			    in->name);
	if (input_error(in))
		return -1;
	in->file = copy;
	return 0;
}

/* Where a line is within an escape sequence of ECMA-48. */
enum sequence { NO_SEQUENCE, INTRODUCER, PARAMETERS, STRING };

static enum sequence advance(enum sequence state, int c)
{
	if (c == ESC)
		return INTRODUCER;
	if (state == INTRODUCER && c == '[')
		return PARAMETERS;
	if (state == INTRODUCER && c == ']')
		return STRING;
	if (state == STRING)
		return c == '\a' ? NO_SEQUENCE : STRING;
	return c < (state == PARAMETERS ? '@' : '0') ? state : NO_SEQUENCE;
}

bool input_line(struct input *in, char text[INPUT_LINE_MAX])
{
	enum sequence sequence = NO_SEQUENCE;
	size_t len = 0;
	int c = next_byte(in);

	if (c == EOF)
		return false;
	in->line += in->newline;

	for (int n = 1; c != EOF && c != '\n' && c != '\r'; c = next_byte(in)) {
		if (sequence || c == ESC)
			sequence = advance(sequence, c);
		else if (c == 0xa0 && len && (u8)text[len - 1] == 0xc2)
			text[len - 1] = ' ';	/* a no-break space */
		else if (c >= ' ' || c == '\t')
			text[len++] = (char)(c == '\t' ? ' ' : c);
		if (++n == INPUT_LINE_MAX)
			break;
	}
	in->newline = c == '\n';
	text[len] = '\0';
	return true;
}
