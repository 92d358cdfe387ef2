/* SPDX-License-Identifier: GPL-2.0 */
/* TAP for the tests that run on the host, where no kernel tree is at hand. */
#ifndef TAP_H
#define TAP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

static int tap_count, tap_failures;

/**
 * tap() - report one result
 * @passed: the result
 * @format: its name, as for printf()
 */
static inline void tap(bool passed, const char *format, ...)
{
	va_list args;

	if (!tap_count)
		puts("TAP version 13");
	tap_failures += !passed;
	printf("%sok %d ", passed ? "" : "not ", ++tap_count);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

/**
 * tap_equal() - report whether a number is as expected
 * @got: the number
 * @expected: what it should be
 * @name: the result's name
 */
static inline void tap_equal(long long got, long long expected, const char *name)
{
	tap(got == expected, "%s", name);
	if (got != expected)
		printf("# expected %lld, got %lld\n", expected, got);
}

/**
 * tap_end() - print the plan
 *
 * Return: the program's exit status.
 */
static inline int tap_end(void)
{
	printf("1..%d\n", tap_count);
	return tap_failures > 0;
}

#endif
