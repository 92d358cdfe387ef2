// SPDX-License-Identifier: GPL-2.0
#include "escape.h"
#include "json.h"

static int depth;
static bool empty = true;

static void quote(const char *string)
{
	putchar('"');
	escape(stdout, string, ESCAPE_QUOTED);
	putchar('"');
}

static void member(const char *key)
{
	if (depth)
		printf("%s\n%*s", empty ? "" : ",", 2 * depth, "");
	empty = false;
	if (key) {
		quote(key);
		fputs(": ", stdout);
	}
}

void json_open(const char *key, char bracket)
{
	member(key);
	putchar(bracket);
	depth++;
	empty = true;
}

void json_close(char bracket)
{
	depth--;
	if (!empty)
		printf("\n%*s", 2 * depth, "");
	printf("%c%s", bracket, depth ? "" : "\n");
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
	fputs(value ? "true" : "false", stdout);
}

void json_u32(const char *key, u32 value)
{
	member(key);
	printf("%u", value);
}

void json_hundredths(const char *key, u32 value)
{
	member(key);
	printf("%u.%02u", value / 100, value % 100);
}

void json_u64(const char *key, u64 value)
{
	member(key);
	printf("\"%llu\"", value);
}

void json_s64(const char *key, s64 value)
{
	member(key);
	printf("\"%lld\"", value);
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
