// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "text_file.h"
#include "util/util.h"

#define FIRST_SIZE	16384

static char *read_text(int fd, bool in_parts)
{
	static size_t size;
	static char *text;
	size_t len = 0;
	ssize_t got;

	do {
		if (len + 1 >= size) {
			size = size ? 2 * size : FIRST_SIZE;
			text = xrealloc(text, size);
		}
		got = fd < 0 ? -1 : pread(fd, text + len, size - len - 1, (off_t)len);
		if (got < 0)
			return NULL;
		len += got;
	} while (in_parts ? got : len + 1 == size);
	text[len] = '\0';
	return text;
}

char *text_record(int fd)
{
	return read_text(fd, false);
}

char *text_file(int dir, const char *name)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	char *text = read_text(fd, true);

	if (fd >= 0)
		close(fd);
	return text ?: "";
}

u64 text_sum(const char *text, const char *key)
{
	u64 sum = 0;

	for (const char *at = text; (at = strstr(at, key)); at++) {
		if (at == text || at[-1] == '\n')
			sum += strtoull(at + strcspn(at, " "), NULL, 10);
	}
	return sum;
}
