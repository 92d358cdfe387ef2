// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "escape.h"
#include "util.h"

/* Two paths and a sentence. */
#define MESSAGE_MAX	10240

static _Thread_local char message[MESSAGE_MAX];

void set_failure(const char *fmt, ...)
{
	char fresh[MESSAGE_MAX];
	va_list args;

	va_start(args, fmt);
	vsnprintf(fresh, sizeof(fresh), fmt, args);
	va_end(args);
	memcpy(message, fresh, strlen(fresh) + 1);
}

void add_to_failure(const char *sentence)
{
	size_t len = strlen(message);

	if (len && message[len - 1] == '.')
		set_failure("%s %s", message, sentence);
	else
		set_failure("%s. %s", message, sentence);
}

const char *failure(void)
{
	return message;
}

void notice(const char *fmt, ...)
{
	char text[MESSAGE_MAX];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	fputs("psiscope: ", stderr);
	escape(stderr, text, ESCAPE_TERMINAL);
	fputc('\n', stderr);
}

static void *checked(void *memory)
{
	if (memory)
		return memory;
	notice("out of memory");
	exit(STATUS_TROUBLE);
}

void *xzalloc(size_t size)
{
	return checked(calloc(1, MAX(size, 1)));
}

void *xrealloc(void *old, size_t size)
{
	return checked(realloc(old, MAX(size, 1)));
}

char *xstrdup(const char *string)
{
	return checked(strdup(string));
}

void *xgrow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = xrealloc(array, MAX(2 * count, 1) * size);
	memset((char *)array + count * size, 0, size);
	return array;
}

void *xinsert(void *array, size_t count, size_t size, size_t place)
{
	char *grown = xgrow(array, count, size), *gap = grown + place * size;

	memmove(gap + size, gap, (count - place) * size);
	memset(gap, 0, size);
	return grown;
}

void *xtsearch(void *key, void **tree, int (*order)(const void *, const void *))
{
	return *(void **)checked(tsearch(key, tree, order));
}

bool has_word(const char *text, const char *word)
{
	for (size_t len; *text; text += len + strspn(text + len, "\n ")) {
		len = strcspn(text, "\n ");
		if (spells(text, len, word))
			return true;
	}
	return false;
}

int name_index(const char *const *names, const char *name)
{
	for (int i = 0; names[i]; i++) {
		if (!strcmp(names[i], name))
			return i;
	}
	return -1;
}

void string_open(struct string *string)
{
	string->file = checked(open_memstream(&string->text, &string->len));
}

char *string_close(struct string *string)
{
	if (fclose(string->file))
		string->text = NULL;
	return checked(string->text);
}

void copy_snapshot(struct psiscope_snapshot **copy,
		   const struct psiscope_snapshot *snap)
{
	size_t size = psiscope_snapshot_size(snap->nr_cpus);

	*copy = memcpy(xrealloc(*copy, size), snap, size);
}

int write_all(int fd, const void *data, size_t len)
{
	while (len) {
		ssize_t done = write(fd, data, len);

		if (done < 0)
			return -1;
		data = (const char *)data + done;
		len -= done;
	}
	return 0;
}

u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
