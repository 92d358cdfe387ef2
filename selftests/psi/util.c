// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("# ", stderr);
	vfprintf(stderr, format, args);
	fputs("\n", stderr);
	va_end(args);
	exit(EXIT_FAILURE);
}

long must_at(const char *file, int line, const char *what, long result)
{
	if (result < 0)
		die("%s:%d: %s: %m", file, line, what);
	return result;
}

long long now_ms(void)
{
	struct timespec ts;

	must(clock_gettime(CLOCK_MONOTONIC, &ts));
	return ts.tv_sec * 1000LL + ts.tv_nsec / 1000000;
}

void sleep_ms(int ms)
{
	usleep(ms * 1000);
}

void spin_ms(int ms)
{
	long long end = now_ms() + ms;

	while (now_ms() < end)
		;
}

int try_open(const char *dir, const char *name, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	return open(path, flags);
}

bool exists(const char *dir, const char *name)
{
	int fd = try_open(dir, name, O_PATH);

	return fd >= 0 && !close(fd);
}

const char *try_read(const char *dir, const char *name)
{
	static char text[16384];
	int fd = try_open(dir, name, O_RDONLY);
	ssize_t length = 0, got;

	if (fd < 0)
		return NULL;
	while ((got = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
		length += got;
	close(fd);
	text[length] = '\0';
	return got < 0 ? NULL : text;
}

const char *read_text(const char *dir, const char *name)
{
	const char *text = try_read(dir, name);

	if (!text)
		die("cannot read %s/%s: %m", dir, name);
	return text;
}

long long read_key(const char *dir, const char *name, const char *key)
{
	const char *text = read_text(dir, name), *at;

	for (at = text; (at = strstr(at, key)); at++)
		if ((at == text || at[-1] == '\n') && at[strlen(key)] == ' ')
			return atoll(at + strlen(key));
	return -1;
}

int try_write(const char *dir, const char *name, const char *text)
{
	int fd = try_open(dir, name, O_WRONLY), error;

	if (fd < 0)
		return errno;
	error = write(fd, text, strlen(text)) < 0 ? errno : 0;
	close(fd);
	return error;
}

void write_text(const char *dir, const char *name, const char *format, ...)
{
	char text[128];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	errno = try_write(dir, name, text);
	if (errno)
		die("cannot write '%s' to %s/%s: %m", text, dir, name);
}

/* "PID (COMM) STATE ...", or nothing if the process is gone. */
static const char *process_stat(int pid)
{
	char dir[32];

	snprintf(dir, sizeof(dir), "/proc/%d", pid);
	return try_read(dir, "stat") ?: "";
}

int find_processes(const char *comm, int *pid)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	char name[32];
	int count = 0;

	if (!proc)
		die("cannot list /proc: %m");
	snprintf(name, sizeof(name), "(%s)", comm);
	while ((entry = readdir(proc))) {
		if (strstr(process_stat(atoi(entry->d_name)), name)) {
			*pid = atoi(entry->d_name);
			count++;
		}
	}
	closedir(proc);
	return count;
}

bool has_state(int pid, char state)
{
	const char *end = strrchr(process_stat(pid), ')');

	return end && end[2] == state;
}
