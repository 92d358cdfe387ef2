// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pressure.h"
#include "sandbox.h"
#include "util.h"

const char *pressure_file(const char *dir, const char *resource)
{
	static char name[32];

	snprintf(name, sizeof(name), "%s%s", resource, strcmp(dir, SYSTEM) ? ".pressure" : "");
	return name;
}

static long long total_of(const char *line)
{
	long long total;

	if (!line || sscanf(line, "%*s avg10=%*f avg60=%*f avg300=%*f total=%lld", &total) != 1)
		die("not a line of a pressure file: %s", line ?: "(missing)");
	return total;
}

struct pressure totals(const char *dir, const char *resource)
{
	const char *text = read_text(dir, pressure_file(dir, resource));

	return (struct pressure) {
		.some = strcmp(resource, "irq") ? total_of(strstr(text, "some")) : 0,
		.full = total_of(strstr(text, "full")),
	};
}

struct pressure percent(const char *dir, const char *resource)
{
	struct pressure before = totals(dir, resource), after;
	long long begin = now_ms(), hundredth;

	sleep_ms(200);
	hundredth = (now_ms() - begin) * 10;
	after = totals(dir, resource);
	/* Rounded up, so that 0 means none at all. */
	return (struct pressure) {
		.some = (after.some - before.some + hundredth - 1) / hundredth,
		.full = (after.full - before.full + hundredth - 1) / hundredth,
	};
}

static bool full_passes(const char *dir, const char *resource, void (*step)(void), long long mark)
{
	long long end = now_ms() + READ_GAP_MS;

	do {
		step();
	} while (now_ms() < end);
	return totals(dir, resource).full > mark;
}

bool stalls(const char *dir, const char *resource, void (*step)(void))
{
	long long before = totals(dir, resource).full;

	return eventually(full_passes(dir, resource, step, before));
}

static long long sum(const char *dir, const char *resource)
{
	struct pressure total = totals(dir, resource);

	return total.some + total.full;
}

static long long sum_of_sandbox(void)
{
	static const char * const cgroups[] = { cg_parent, cg_a, cg_b, NULL };
	const char * const *cg;
	long long total = 0;

	for (cg = cgroups; *cg; cg++)
		total += sum(*cg, "cpu") + sum(*cg, "io") + sum(*cg, "memory");
	return total;
}

/* A state that was entered and never left grows in every interval. */
static bool stands_still(const char *dir, const char *resource)
{
	long long before = dir ? sum(dir, resource) : sum_of_sandbox();

	sleep_ms(READ_GAP_MS);
	return before == (dir ? sum(dir, resource) : sum_of_sandbox());
}

bool subsides(const char *dir, const char *resource)
{
	return eventually(stands_still(dir, resource));
}

bool all_subsides(void)
{
	return subsides(NULL, NULL);
}

int open_kernel_log(bool from_start)
{
	int log = must(open("/dev/kmsg", O_RDONLY | O_NONBLOCK));

	must(lseek(log, 0, from_start ? SEEK_SET : SEEK_END));
	return log;
}

int complaints(int log)
{
	char record[8192];
	ssize_t length;
	int count = 0;

	/* EPIPE: older records were overwritten, and reading goes on after them. */
	while ((length = read(log, record, sizeof(record) - 1)) > 0 || errno == EPIPE) {
		record[length > 0 ? length : 0] = '\0';
		errno = 0;
		if (strstr(record, ";psi: ")) {
			fprintf(stderr, "# %s", strchr(record, ';') + 1);
			count++;
		}
	}
	close(log);
	return count;
}
