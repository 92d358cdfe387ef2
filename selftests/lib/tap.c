// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tap.h"

static struct level {
	const char *indent;
	int count;
	bool planned, failed;
} top = { .indent = "" }, suite, *level = &top;

static void __printf(2, 0) print_line(const char *lead, const char *format, va_list args)
{
	printf("%s%s", level->indent, lead);
	vprintf(format, args);
	putchar('\n');
}

void tap_begin(void)
{
	puts("TAP version 13");
}

void ktap_begin(void)
{
	printf("%sKTAP version 1\n", level->indent);
}

void tap_plan(int count)
{
	level->planned = true;
	printf("%s1..%d\n", level->indent, count);
}

void tap_skip_all(const char *reason)
{
	printf("1..0 # SKIP %s\n", reason);
}

void tap_bail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("Bail out! ", format, args);
	va_end(args);
}

void tap_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_line("# ", format, args);
	va_end(args);
}

void tap_quote(const char *text)
{
	do {
		int length = strcspn(text, "\n");

		tap_note("| %.*s", length, text);
		text += length;
	} while (*text++);
}

void tap(bool passed, const char *name, ...)
{
	char lead[32];
	va_list args;

	level->failed |= !passed;
	snprintf(lead, sizeof(lead), "%sok %d ", passed ? "" : "not ", ++level->count);
	va_start(args, name);
	print_line(lead, name, args);
	va_end(args);
}

void tap_skip(const char *name, const char *reason)
{
	tap(true, "%s # SKIP %s", name, reason);
}

void tap_equal(long long got, long long expected, const char *name)
{
	if (got != expected)
		tap_note("expected %lld, got %lld", expected, got);
	tap(got == expected, "%s", name);
}

void tap_begin_suite(const char *name, int count)
{
	suite = (struct level){ .indent = "    " };
	level = &suite;
	ktap_begin();
	tap_note("Subtest: %s", name);
	tap_plan(count);
}

void tap_end_suite(const char *name)
{
	level = &top;
	tap(!suite.failed, "%s", name);
}

int tap_end(void)
{
	if (!top.planned)
		tap_plan(top.count);
	return top.failed;
}
