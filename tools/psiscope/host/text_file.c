// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "text_file.h"
#include "util/util.h"

#define FIRST_SIZE	16384

char *text_file(int dir, const char *name)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	static size_t size;
	static char *text;
	size_t len = 0;
	ssize_t got;

	do {
		if (len + 1 >= size) {
			size = size ? 2 * size : FIRST_SIZE;
			text = xrealloc(text, size);
		}
		got = fd < 0 ? 0 : read(fd, text + len, size - len - 1);
		len = got < 0 ? 0 : len + got;
	} while (got > 0);
	if (fd >= 0)
		close(fd);
	text[len] = '\0';
	return text;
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
