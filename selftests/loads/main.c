// SPDX-License-Identifier: GPL-2.0
/* psiscope-load: loads whose pressure is known. See Documentation/developing/loads.rst. */
#include <err.h>
#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "load.h"

static const char usage[] =
"Usage: psiscope-load LOAD [OPTION]...\n"
"\n"
"Loads:\n"
"  cpu      spin\n"
"  fork     start one short-lived spinner after another\n"
"  io       read and write a file with O_DIRECT\n"
"  irq      keep softirqs and a timer busy\n"
"  uring    wait in io_uring for a read of an empty pipe\n"
"  anon --size MIB, hog --size MIB\n"
"           write to anonymous memory over and over, or once and then sleep\n"
"  huge --size MIB\n"
"           fragment that much memory and ask for huge pages, over and over\n"
"  cache --size MIB\n"
"           read a file through the page cache over and over\n"
"  memory --high MIB --cgroup DIR\n"
"           thrash a file under that cgroup's memory.high\n"
"  memory --severity moderate|critical|reclaim\n"
"           thrash a file while a balloon squeezes the whole machine's cache\n"
"\n"
"Options:\n"
"  -t, --time SECONDS  end this long after the load is established (default: 60)\n"
"  -n, --workers N     how many processes carry it (default: 1)\n"
"  -c, --cpu N         pin them to this CPU\n"
"  -g, --cgroup DIR    put them in this cgroup\n"
"  -d, --dir DIR       a directory on a disk, for the files (default: .)\n"
"  -b, --background    return once the load is established\n"
"\n"
"A line that begins with \"ready\" says when it is. SIGTERM ends it early.\n"
"Exit status: 0 done, 1 failed, 2 wrong usage, 4 not possible on this kernel.\n";

static const struct option long_options[] = {
	{ "time",	required_argument,	NULL, 't' },
	{ "workers",	required_argument,	NULL, 'n' },
	{ "cpu",	required_argument,	NULL, 'c' },
	{ "cgroup",	required_argument,	NULL, 'g' },
	{ "dir",	required_argument,	NULL, 'd' },
	{ "high",	required_argument,	NULL, 'H' },
	{ "size",	required_argument,	NULL, 's' },
	{ "severity",	required_argument,	NULL, 'S' },
	{ "background",	no_argument,		NULL, 'b' },
	{ "help",	no_argument,		NULL, 'h' },
	{}
};

static int parse_whole(const char *option, int min, int max)
{
	char *end;
	long value = strtol(optarg, &end, 10);

	if (end == optarg || *end || value < min || value > max)
		errx(EXIT_USAGE, "%s takes a whole number from %d to %d, not '%s'",
		     option, min, max, optarg);
	return value;
}

static double parse_seconds(void)
{
	char *end;
	double value = strtod(optarg, &end);

	if (*end || !(value > 0 && value <= 86400))
		errx(EXIT_USAGE, "--time takes seconds, above 0 and up to 86400, not '%s'", optarg);
	return value;
}

static void parse_options(int argc, char **argv, struct load_options *options)
{
	int option;

	while ((option = getopt_long(argc, argv, "t:n:c:g:d:bh", long_options, NULL)) != -1) {
		switch (option) {
		case 't':
			options->seconds = parse_seconds();
			break;
		case 'n':
			options->workers = parse_whole("--workers", 1, 32768);
			break;
		case 'c':
			options->cpu = parse_whole("--cpu", 0, CPU_SETSIZE - 1);
			break;
		case 'g':
			options->cgroup = optarg;
			break;
		case 'd':
			options->dir = optarg;
			break;
		case 'H':
			options->high = parse_whole("--high", 2, 65536) * MIB;
			break;
		case 's':
			options->size = parse_whole("--size", 1, 65536) * MIB;
			break;
		case 'S':
			options->severity = optarg;
			break;
		case 'b':
			options->background = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(EXIT_SUCCESS);
		default:
			errx(EXIT_USAGE, "try --help");
		}
	}
}

static const struct load *find_load(const char *name, const struct load_options *options)
{
	static const struct load *const loads[] = {
		&load_anon, &load_cache, &load_cpu, &load_fork, &load_hog, &load_huge, &load_io,
		&load_irq, &load_uring
	};

	if (!strcmp(name, "memory")) {
		if (options->high && options->cgroup && !options->severity)
			return &load_memory;
		if (options->severity && !options->high)
			return &load_balloon;
		errx(EXIT_USAGE, "memory needs either --severity, or --high and --cgroup");
	}
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		if (strcmp(name, loads[i]->name))
			continue;
		if (options->high || options->severity)
			errx(EXIT_USAGE, "--high and --severity are for the memory load");
		return loads[i];
	}
	errx(EXIT_USAGE, "no load is named '%s'; choose cpu, io, irq, memory or uring, or see --help",
	     name);
}

int main(int argc, char **argv)
{
	struct load_options options = { .seconds = 60, .workers = 1, .cpu = -1, .dir = "." };
	const struct load *load;

	parse_options(argc, argv, &options);
	if (optind != argc - 1)
		errx(EXIT_USAGE, "name one load; try --help");
	load = find_load(argv[optind], &options);
	if (load->sized != !!options.size)
		errx(EXIT_USAGE, "%s %s --size", load->name, load->sized ? "needs" : "does not take");
	return load_supervise(load, &options);
}
