// SPDX-License-Identifier: GPL-2.0
/* psiscope-bench: the part of the benchmark that runs in a guest. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench.h"
#include "counter.h"
#include "file.h"

static const char usage[] =
"Usage: psiscope-bench counter | kept ROUNDS | fresh ROUNDS | watch ROUNDS |\n"
"                      cgroups COUNT | effects READS | stalls ROUNDS |\n"
"                      counts ROUNDS | churn COUNT | threads COUNT\n";

static void bench_snapshot(bool kept, int rounds)
{
	struct subject subjects[] = {
		{ .name = "/proc/pressure/*",
		  .paths = { "/proc/pressure/cpu", "/proc/pressure/io", "/proc/pressure/memory" } },
		{ .name = "/dev/null", .paths = { "/dev/null" } },
		{ .name = "snapshot.bin", .paths = { PSISCOPE "snapshot.bin" } },
		{ .name = "snapshot", .paths = { PSISCOPE "snapshot" } },
		{ .name = "pressure", .paths = { PSISCOPE "pressure" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++) {
		if (kept)
			reads_open(&subjects[i]);
		else
			subjects[i].run = reads_fresh;
	}
	printf("The system, %ld possible CPUs, by %s\n", sysconf(_SC_NPROCESSORS_CONF),
	       kept ? "pread" : "open, read and close");
	trial_compare(subjects, ARRAY_SIZE(subjects), rounds);
}

static long long aggregations_seen(void)
{
	static char events[MIB];
	const char *count;

	if (!file_read(PSISCOPE, "events", events, sizeof(events)))
		err(EXIT_FAILURE, PSISCOPE "events");
	count = strstr(events, "aggregations=");
	return count ? atoll(strchr(count, '=') + 1) : 0;
}

static void hold_watch(bool on)
{
	static long long seen;
	static int fd;

	if (on) {
		seen = aggregations_seen();
		fd = open(PSISCOPE "watch", O_RDONLY);
		if (fd < 0)
			err(EXIT_FAILURE, PSISCOPE "watch");
	} else {
		close(fd);
		if (aggregations_seen() == seen)
			errx(EXIT_FAILURE, "the watcher saw no aggregation");
	}
}

static void bench_watch(int rounds)
{
	struct subject subjects[] = {
		{ .name = "watcher off", .paths = { "/proc/pressure/cpu" } },
		{ .name = "watcher on", .paths = { "/proc/pressure/cpu" }, .prepare = hold_watch },
	};
	double excess;

	reads_open(&subjects[0]);
	reads_open(&subjects[1]);
	puts("One aggregation: a pread of /proc/pressure/cpu");
	excess = trial_compare(subjects, ARRAY_SIZE(subjects), rounds);
	printf("  %-16s %10.1f\n", "difference", excess / 1000);
}

static int parse_count(const char *text, int max)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (*end || value < 1 || value > max)
		errx(EXIT_USAGE, "'%s' is not a whole number from 1 to %d", text, max);
	return value;
}

int main(int argc, char **argv)
{
	const char *refusal = counter_init(), *name = argc == 3 ? argv[1] : "";

	if (argc == 2 && !strcmp(argv[1], "counter")) {
		if (refusal)
			printf("Interrupts are from /proc/interrupts.\nNo PMU: %s.\n", refusal);
		else
			puts("Interrupts are from the PMU, which passed its calibration.");
	} else if (!strcmp(name, "kept") || !strcmp(name, "fresh")) {
		bench_snapshot(!strcmp(name, "kept"), parse_count(argv[2], TRIAL_MAX_ROUNDS));
	} else if (!strcmp(name, "watch")) {
		bench_watch(parse_count(argv[2], TRIAL_MAX_ROUNDS));
	} else if (!strcmp(name, "stalls")) {
		bench_stalls(parse_count(argv[2], TRIAL_MAX_ROUNDS));
	} else if (!strcmp(name, "counts")) {
		bench_counts(parse_count(argv[2], TRIAL_MAX_ROUNDS));
	} else if (!strcmp(name, "cgroups")) {
		bench_cgroups(parse_count(argv[2], 100000));
	} else if (!strcmp(name, "effects")) {
		bench_effects(parse_count(argv[2], 100000000));
	} else if (!strcmp(name, "churn")) {
		crowd_churn(parse_count(argv[2], 100000));
	} else if (!strcmp(name, "threads")) {
		crowd_threads(parse_count(argv[2], 100000));
	} else {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	return EXIT_SUCCESS;
}
