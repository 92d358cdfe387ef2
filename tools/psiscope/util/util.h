/* SPDX-License-Identifier: GPL-2.0 */
/* Errors, memory and time. */
#ifndef PSISCOPE_UTIL_H
#define PSISCOPE_UTIL_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "core/snapshot.h"

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define container_of(ptr, type, member) \
	((type *)((char *)(ptr) - offsetof(type, member)))
#define ATTRIBUTE(what)	__attribute__((what))
#define PRINTF(n)	ATTRIBUTE(__format__(__printf__, n, (n) + 1))

/* The exit statuses. */
enum { STATUS_OK, STATUS_FINDING, STATUS_TROUBLE };

/**
 * set_failure() - say why the job cannot be done; usually through fail()
 * @fmt: the cause and, if there is one, the remedy, with no final newline.
 *	The arguments may include failure(), to add to the message before.
 *
 * Nothing is printed until the failure reaches main(), which escapes control
 * characters. So a caller is free to try something else instead.
 */
PRINTF(1) void set_failure(const char *fmt, ...);

/* A macro, so that static analysis sees the result. */
#define fail(...)	(set_failure(__VA_ARGS__), -1)

/* Add a sentence to the message of the latest fail(). */
void add_to_failure(const char *sentence);

/* The message of this thread's latest fail(). */
const char *failure(void);

/* Print a line on standard error at once, with control characters escaped. */
PRINTF(1) void notice(const char *fmt, ...);

/* These exit with STATUS_TROUBLE when memory runs out. */
void *xzalloc(size_t size);
void *xrealloc(void *old, size_t size);
char *xstrdup(const char *string);

/**
 * xgrow() - make room for one more element, doubling at each power of two
 * @array: NULL, or an earlier result
 * @count: the elements in it
 * @size: the size of one
 *
 * Return: the array, with element @count zeroed.
 */
void *xgrow(void *array, size_t count, size_t size);

/* Grow @array, of @count elements, by a zeroed one, and give its address. */
#define APPEND(array, count)									\
	((array) = (typeof(array))xgrow((void *)(array), count, sizeof(typeof(*(array)))),	\
	 &(array)[(count)++])

/* The same, but the new element comes before the one at @place. */
void *xinsert(void *array, size_t count, size_t size, size_t place);
#define INSERT(array, count, place)								\
	((array) = (typeof(array))xinsert((void *)(array), (count)++, sizeof(typeof(*(array))),	\
					  place), &(array)[place])

/* An empty array may be NULL, to which C lets nothing be added, not even 0. */
#define for_each_of(element, array, count) \
	for (typeof(&*(array)) (element) = (array); (count) && (element) < (array) + (count); \
	     (element)++)

/* As qsort(), which must not be given the NULL of an empty array. */
#define SORT(array, count, order) do {							\
	if (count)									\
		qsort((void *)(array), count, sizeof(typeof(*(array))), order);		\
} while (0)

/* As tsearch(), but returns the element itself: @key, or the equal one before it. */
void *xtsearch(void *key, void **tree, int (*order)(const void *, const void *));

/* As bsearch(), but the index of the first element that is not before @key, or else @count. */
static inline size_t lower_bound(const void *key, const void *array, size_t count, size_t size,
				 bool (*before)(const void *element, const void *key))
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (before((const char *)array + middle * size, key))
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* For qsort(): -1, 0 or 1. */
static inline int compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* @a less @b, or 0 if @b is larger. */
static inline u64 less(u64 a, u64 b)
{
	return a - MIN(a, b);
}

static inline u64 abs_diff(u64 a, u64 b)
{
	return MAX(a, b) - MIN(a, b);
}

static inline const char *text_or(const char *text, const char *otherwise)
{
	if (text)
		return text;
	return otherwise;
}

static inline bool begins(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Whether the @len bytes at @text are @word. */
static inline bool spells(const char *text, size_t len, const char *word)
{
	return !strncmp(text, word, len) && !word[len];
}

/* Whether @word is among the words of @text, which spaces or newlines divide. */
bool has_word(const char *text, const char *word);

/* The place of @name in a list that ends in NULL, or -1. */
int name_index(const char *const *names, const char *name);

/* A string that is built by printing to @file. */
struct string {
	FILE *file;
	char *text;
	size_t len;
};

void string_open(struct string *string);
/* The caller frees the result. */
char *string_close(struct string *string);

/* Make *@copy, which is NULL or an earlier copy, a copy of @snap. */
void copy_snapshot(struct psiscope_snapshot **copy,
		   const struct psiscope_snapshot *snap);

/* Returns 0, or -1 with errno set. */
int write_all(int fd, const void *data, size_t len);

u64 clock_ns(clockid_t clock);

static inline u64 monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

#endif
