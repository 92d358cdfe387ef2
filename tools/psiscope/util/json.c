// SPDX-License-Identifier: GPL-2.0
#include "escape.h"
#include "json.h"

static FILE *out;
static int depth;
static bool empty = true;
static bool one_line;

void json_on_one_line(void)
{
	one_line = true;
}

static void quote(const char *string)
{
	fputc('"', out);
	escape(out, string, ESCAPE_QUOTED);
	fputc('"', out);
}

static void member(const char *key)
{
	out = out ?: stdout;
	if (depth && one_line)
		fputs(empty ? "" : ", ", out);
	else if (depth)
		fprintf(out, "%s\n%*s", empty ? "" : ",", 2 * depth, "");
	empty = false;
	if (key) {
		quote(key);
		fputs(": ", out);
	}
}

void json_open(const char *key, char bracket)
{
	member(key);
	fputc(bracket, out);
	depth++;
	empty = true;
}

void json_close(char bracket)
{
	depth--;
	if (!empty && !one_line)
		fprintf(out, "\n%*s", 2 * depth, "");
	fprintf(out, "%c%s", bracket, depth ? "" : "\n");
	empty = false;
}

void json_string(const char *key, const char *value)
{
	member(key);
	quote(value);
}

void json_bool(const char *key, bool value)
{
	member(key);
	fputs(value ? "true" : "false", out);
}

void json_u32(const char *key, u32 value)
{
	member(key);
	fprintf(out, "%u", value);
}

void json_hundredths(const char *key, u32 value)
{
	member(key);
	fprintf(out, "%u.%02u", value / 100, value % 100);
}

void json_u64(const char *key, u64 value)
{
	member(key);
	fprintf(out, "\"%llu\"", value);
}

void json_s64(const char *key, s64 value)
{
	member(key);
	fprintf(out, "\"%lld\"", value);
}

void json_bits(const char *key, u32 bits, const char *const *names)
{
	json_open(key, '[');
	for (int i = 0; names[i]; i++) {
		if (bits & BIT(i))
			json_string(NULL, names[i]);
	}
	json_close(']');
}

void json_divert(FILE *to, int level)
{
	out = to;
	depth = level + 1;
	empty = true;
}

void json_undivert(void)
{
	out = NULL;
	depth = 0;
}

void json_paste(const char *members)
{
	json_open(NULL, '{');
	fputs(members, out);
	empty = false;
	json_close('}');
}
