// SPDX-License-Identifier: GPL-2.0
/* What the accounting of stalls costs: where all is switching, and where nothing is. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "counter.h"

#define ROUND_TRIPS	500
#define STEPS		10000000
#define SETTLE_US	50000

static int ping[2], pong[2];
static void (*load)(const struct subject *subject);

/* Switching patches the kernel's text, which goes on in a worker and which QEMU must translate. */
static void settle(bool before)
{
	if (before) {
		usleep(SETTLE_US);
		load(NULL);
	}
}

static void hold_stalls(bool on)
{
	static char text[MIB];
	static int fd;
	ssize_t len;

	if (on) {
		fd = open(PSISCOPE "stalls", O_RDONLY);
		if (fd < 0)
			err(EXIT_FAILURE, PSISCOPE "stalls");
		settle(on);
		return;
	}
	len = read(fd, text, sizeof(text) - 1);
	text[len < 0 ? 0 : len] = '\0';
	if (!strstr(text, " lost=0\n"))
		errx(EXIT_FAILURE, "the stalls were not all accounted");
	close(fd);
}

static bool pass_on(int from, int to)
{
	char byte;

	return read(from, &byte, 1) == 1 && write(to, &byte, 1) == 1;
}

static void ping_pong(const struct subject *subject)
{
	for (int i = 0; i < ROUND_TRIPS; i++) {
		if (!pass_on(pong[0], ping[1]))
			err(EXIT_FAILURE, "the pipe");
	}
}

static void compute(const struct subject *subject)
{
	unsigned int state = 1;

	for (int i = 0; i < STEPS; i++) {
		state = state * 1103515245 + 12345;
		/* Or the compiler would do the sum itself. */
		asm volatile("" : "+r"(state));
	}
}

static void compare(void (*run)(const struct subject *subject), int rounds)
{
	const struct subject subjects[] = {
		{ .name = "stalls off", .run = run, .prepare = settle },
		{ .name = "stalls on", .run = run, .prepare = hold_stalls },
	};

	load = run;
	trial_compare(subjects, ARRAY_SIZE(subjects), rounds);
}

/* The partner inherits this process's one CPU, so that each byte takes a switch. */
static void start_partner(void)
{
	if (pipe(ping) || pipe(pong) || write(pong[1], "", 1) != 1)
		err(EXIT_FAILURE, "cannot make the pipes");
	if (!fork()) {
		close(ping[1]);
		while (pass_on(ping[0], pong[1]))
			;
		_exit(EXIT_SUCCESS);
	}
	close(pong[1]);
}

static int64_t least_time(void (*run)(const struct subject *subject), int rounds)
{
	int64_t least = INT64_MAX;

	for (int i = 0; i < rounds; i++) {
		int64_t start = counter_now(), ns;

		run(NULL);
		ns = counter_now() - start;
		if (ns < least)
			least = ns;
	}
	return least;
}

void bench_counts(int rounds)
{
	start_partner();
	printf("%" PRId64 "\n", least_time(ping_pong, rounds));
	printf("%" PRId64 "\n", least_time(compute, rounds));
}

void bench_stalls(int rounds)
{
	start_partner();
	printf("A pipe ping-pong of %d round trips\n", ROUND_TRIPS);
	compare(ping_pong, rounds);
	puts("\nA computation");
	compare(compute, rounds);
}
