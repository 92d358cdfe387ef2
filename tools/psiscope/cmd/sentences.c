// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdlib.h>

#include "sentences.h"
#include "util/escape.h"
#include "util/json.h"

void say(FILE *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vfprintf(out, fmt, args);
	va_end(args);
	fputc('\0', out);
}

const char *next_sentence(const struct string *sentences, const char *before)
{
	const char *next = before ? before + strlen(before) + 1 : sentences->text;

	return next < sentences->text + sentences->len ? next : NULL;
}

void sentences_print(const struct string *sentences)
{
	for (const char *one = NULL; (one = next_sentence(sentences, one));) {
		escape(stdout, one, ESCAPE_TERMINAL);
		putchar('\n');
	}
}

void sentences_json(const char *key, const struct string *sentences)
{
	json_open(key, '[');
	for (const char *one = NULL; (one = next_sentence(sentences, one));)
		json_string(NULL, one + strspn(one, " "));
	json_close(']');
}

void sentences_flush(struct string *sentences, const char *prefix, const char *indent)
{
	string_close(sentences);
	for (const char *one = NULL; (one = next_sentence(sentences, one));) {
		printf("%s%s", prefix, one == sentences->text ? "" : indent);
		escape(stdout, one, ESCAPE_TERMINAL);
		putchar('\n');
	}
	free(sentences->text);
}
