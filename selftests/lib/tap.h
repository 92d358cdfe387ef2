/* SPDX-License-Identifier: GPL-2.0 */
/*
 * TAP for every test program, on the host and in a guest. It needs only the C
 * library. For scripts there is scripts/tap.sh.
 */
#ifndef SELFTESTS_TAP_H
#define SELFTESTS_TAP_H

#include <stdbool.h>

/* The kernel's shorthand, which only some versions of kselftest.h define. */
#define ATTRIBUTE(...)	__attribute__((__VA_ARGS__))
#ifndef __printf
#define __printf(a, b)	ATTRIBUTE(__format__(printf, a, b))
#endif

/* Without a plan at the start, tap_end() prints one. */
void tap_begin(void);
void ktap_begin(void);
void tap_plan(int count);

/* In place of a plan and results. The caller then exits. */
void tap_skip_all(const char *reason);
void __printf(1, 2) tap_bail(const char *format, ...);

void __printf(1, 2) tap_note(const char *format, ...);

/** tap_quote() - make comments of lines that could be taken for results */
void tap_quote(const char *text);

/** tap() - report one result */
void __printf(2, 3) tap(bool passed, const char *name, ...);
void tap_skip(const char *name, const char *reason);
void tap_equal(long long got, long long expected, const char *name);

/* The results between these two make one, nested as in KTAP. Suites do not nest. */
void tap_begin_suite(const char *name, int count);
void tap_end_suite(const char *name);

/** tap_end() - Return: the exit status, which is 1 if a result failed */
int tap_end(void);

#endif
