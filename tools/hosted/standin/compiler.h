/* SPDX-License-Identifier: GPL-2.0 */
/* Attributes and expression macros, for the tree's code and for ours. */
#ifndef STANDIN_COMPILER_H
#define STANDIN_COMPILER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define ATTRIBUTE(...)		__attribute__((__VA_ARGS__))
#define __printf(a, b)		ATTRIBUTE(__format__(printf, a, b))
#define __noreturn		ATTRIBUTE(__noreturn__)
#define __cleanup(function)	ATTRIBUTE(__cleanup__(function))
#define __maybe_unused		ATTRIBUTE(__unused__)
#define __aligned(bytes)	ATTRIBUTE(__aligned__(bytes))
#define __section(name)		ATTRIBUTE(__section__(name))
#define __used			ATTRIBUTE(__used__)

#define likely(x)		__builtin_expect(!!(x), 1)
#define unlikely(x)		__builtin_expect(!!(x), 0)

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define container_of(inner, type, member) ((type *)((char *)(inner) - offsetof(type, member)))

#define PASTE_TOKENS(a, b)	a##b
#define PASTE(a, b)		PASTE_TOKENS(a, b)
#define FRESH_NAME		PASTE(fresh_, __COUNTER__)

#define PICK(a, op, b, x, y)	({ __auto_type x = (a); __auto_type y = (b); x op y ? x : y; })
#define min(a, b)		PICK(a, <, b, FRESH_NAME, FRESH_NAME)
#define max(a, b)		PICK(a, >, b, FRESH_NAME, FRESH_NAME)
#define clamp(x, low, high)	min(max(x, low), high)

#endif
