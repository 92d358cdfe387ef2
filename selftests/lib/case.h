/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running cases. Each has a process of its own, which ends at the first failed
 * expectation, so no case frees memory or closes files. Its parent then kills
 * what it started and undoes what it registered.
 */
#ifndef SELFTESTS_CASE_H
#define SELFTESTS_CASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "tap.h"

#ifndef __noreturn
#define __noreturn	ATTRIBUTE(__noreturn__)
#endif

#define COUNT(array)	((int)(sizeof(array) / sizeof(*(array))))

#define MS		1000000LL
#define SECOND		(1000 * MS)

typedef unsigned int u32;
typedef long long s64;

struct test_case {
	const char *name;
	void (*run)(void);
	const char *tier;
};

#define QUICK(function)	{ #function, function, "quick" }
#define LONG(function)	{ #function, function, "long" }

/**
 * run_each_case() - run the cases, print TAP and exit
 * @cases: the cases, ended by an empty one
 * @argv: main()'s, which may name cases; otherwise $PSISCOPE_TIER may pick a tier
 * @prepare: runs at the start of each case, in its process
 */
void __noreturn run_each_case(const struct test_case *cases, char **argv, void (*prepare)(void));

void __printf(1, 2) note(const char *format, ...);
void __noreturn __printf(1, 2) skip(const char *format, ...);
void __noreturn __printf(3, 4) fail_at(const char *file, int line, const char *format, ...);

/**
 * at_exit() - have something undone when the case ends, latest first
 * @undo: runs in another process, so it can rely on nothing but its arguments
 * @path: copied for @undo
 * @text: copied for @undo
 */
void at_exit(int (*undo)(const char *path, const char *text), const char *path,
	     const char *text);

/** undo_latest() - do now what the latest at_exit() asked for */
void undo_latest(void);

char *__printf(1, 2) format(const char *format, ...);
s64 now_ns(void);
void sleep_ns(s64 ns);

void expect_range(const char *file, int line, const char *what, s64 value, s64 low, s64 high);
void expect_text(const char *file, int line, const char *what, const char *text,
		 const char *expected);
void expect_errno(const char *file, int line, const char *what, bool failed, int expected);
void expect_equal(const char *file, int line, const char *what, s64 value, s64 expected);
s64 expect_success(const char *file, int line, const char *what, s64 result);

#define fail(...)		fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition)	((condition) ? (void)0 : fail("expected %s", #condition))
#define EXPECT_EQ(a, b)		expect_equal(__FILE__, __LINE__, #a, a, b)
#define EXPECT_IN(a, low, high)	expect_range(__FILE__, __LINE__, #a, a, low, high)
#define EXPECT_GE(a, low)	expect_range(__FILE__, __LINE__, #a, a, low, __LONG_LONG_MAX__)
#define EXPECT_TEXT(a, b)	expect_text(__FILE__, __LINE__, #a, a, b)
#define EXPECT_ERRNO(failed, e)	expect_errno(__FILE__, __LINE__, #failed, failed, e)

/* The result of a call that sets errno, unless it is negative. */
#define MUST(call)		expect_success(__FILE__, __LINE__, #call, call)

/* Wait for a condition that must come about, however slow the machine is. */
#define AWAIT(condition) do {						\
	s64 deadline_ = now_ns() + 60 * SECOND;				\
									\
	while (!(condition)) {						\
		if (now_ns() > deadline_)				\
			fail("timed out waiting for %s", #condition);	\
		sleep_ns(10 * MS);					\
	}								\
} while (0)

#endif
