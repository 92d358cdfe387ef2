// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>

#include "arguments.h"
#include "source/text/line.h"
#include "util/quantity.h"

#define RATE_MIN	0.001
#define RATE_MAX	1000
#define MAX_SIZE_MIN	4096

/* Pairs of flags that exclude each other, and why. */
static const struct conflict {
	char one, other;
	const char *message;
} conflicts[] = {
	{ 'f', 'S', "--source is for the running kernel, and --from for a file; give one" },
	{ 'f', 'T', "--stalls is for the running kernel, and --from for a file; give one" },
	{ 'c', 'P', "give --cgroup or --pid, not both" },
	{ 'f', 'P', "--pid is a process of the running kernel; with --from, give --cgroup" },
	{ 'c', 'I', "--isolate makes its own cgroup, so leave out --cgroup" },
	{ 'P', 'I', "--isolate makes its own cgroup, so leave out --pid" },
	{ 'F', 'K', "--force drops all of the file, and --shrink its oldest part; give one" },
	{ 'a', 'b', "give --at or --since, not both" },
	{ 'a', 'u', "give --at or --until, not both" },
};

static int take_seconds(u64 *ns, const char *text)
{
	if (!parse_duration(text, NSEC_PER_SEC, ns))
		return fail("'%s' is not a number of seconds or a time, such as 10, 0.5 or 2min", text);
	return 0;
}

static int take_rate(u64 *interval, const char *text)
{
	char *end;
	double rate = strtod(text, &end);

	if (*end || !(rate >= RATE_MIN && rate <= RATE_MAX))
		return fail("--rate takes %g to %d samples a second, not '%s'",
			    RATE_MIN, RATE_MAX, text);
	*interval = (u64)(NSEC_PER_SEC / rate);
	return 0;
}

static int take_size(u64 *bytes, const char *text)
{
	if (!parse_size(text, bytes))
		return fail("'%s' is not a size, such as 64K, 500M or 2Gi", text);
	return 0;
}

static int take_format(struct options *opts, enum format format)
{
	if (opts->format && opts->format != format)
		return fail("choose one of --json, --raw, --prometheus and --ktap");
	opts->format = format;
	return 0;
}

static int take_word(struct arguments *args, const char *word)
{
	if (args->sub)
		return fail("unexpected '%s'; a file goes after --from, a command after --", word);
	for (const struct subcommand *sub = subcommands; sub->name; sub++) {
		if (!strcmp(word, sub->name)) {
			args->sub = sub;
			return 0;
		}
	}
	return fail("no subcommand '%s'; see psiscope --help", word);
}

static int take_balloon_option(struct balloon_options *balloon, int letter, const char *value)
{
	switch (letter) {
	case 'G':
		return take_size(&balloon->guest_critical, value);
	case 'H':
		return take_size(&balloon->host_critical, value);
	case 'i':
		return take_size(&balloon->bias, value);
	case 'q':
		balloon->qmp = value;
		break;
	case 'C':
		balloon->host_cgroup = value;
		break;
	default:
		balloon->dry_run |= letter == 'n';
	}
	return 0;
}

static int take_option(struct options *opts, int letter, const char *value)
{
	switch (letter) {
	case 'a':
		opts->at = true;
		return take_seconds(&opts->duration, value);
	case 'd':
		if (take_seconds(&opts->window, value))
			return -1;
		if (!opts->at)
			opts->duration = opts->window;
		break;
	case 'r':
		return take_rate(&opts->interval, value);
	case 'j':
		return take_format(opts, FORMAT_JSON);
	case 'k':
		return take_format(opts, FORMAT_KTAP);
	case 'p':
		return take_format(opts, FORMAT_PROMETHEUS);
	case 'R':
		return take_format(opts, FORMAT_RAW);
	case 's':
		opts->state = state_parse(value, strlen(value));
		if (opts->state < 0)
			return fail("no state '%s'; try cpu, memory, io or mem_full", value);
		break;
	case 'S':
		opts->source = name_index(source_via_names, value);
		if (opts->source < 0 || opts->source >= NR_LIVE_VIAS)
			return fail("no source '%s'; choose module, kcore or files", value);
		break;
	case 'T':
		opts->stalls_via = name_index(stalls_via_names, value);
		if (opts->stalls_via < 0)
			return fail("--stalls takes module, bpf or none, not '%s'", value);
		break;
	case 'c':
		opts->cgroup = value;
		if (!*value)
			return fail("--cgroup is empty");
		break;
	case 'P':
		if (!parse_u64(value, &opts->pid) || !opts->pid || opts->pid > U32_MAX / 2)
			return fail("--pid takes the number of a process, not '%s'", value);
		break;
	case 'z':
		if (take_size(&opts->max_size, value))
			return -1;
		if (opts->max_size < MAX_SIZE_MIN)
			return fail("--max-size must be at least 4K");
		break;
	case 'm':
		return budget_parse(APPEND(opts->budgets, opts->nr_budgets), value);
	case 't':
		*APPEND(opts->tries, opts->nr_tries) = value;
		break;
	case 'b':
		opts->span.since = value;
		break;
	case 'u':
		opts->span.until = value;
		break;
	case 'f':
		*APPEND(opts->from, opts->nr_from) = value;
		break;
	case 'o':
		opts->output = value;
		break;
	case 'M':
		opts->metrics = value;
		if (!*value || !strcmp(value, "-"))
			return fail("--metrics needs the name of a file");
		break;
	case 'L':
		opts->has_threshold = true;
		return take_seconds(&opts->threshold, value);
	case 'v':
		opts->vmlinux = value;
		break;
	default:
		opts->force |= letter == 'F';
		opts->shrink |= letter == 'K';
		opts->verbose |= letter == 'e';
		opts->all |= letter == 'A';
		opts->isolate |= letter == 'I';
		return take_balloon_option(&opts->balloon, letter, value);
	}
	return 0;
}

int arguments_parse(struct arguments *args, int argc, char **argv)
{
	struct option longs[ARRAY_SIZE(args->given)] = {};
	int letter;

	for (size_t i = 0; flags[i].name; i++) {
		longs[i] = (struct option){ flags[i].name, no_argument, NULL, flags[i].letter };
		if (*flags[i].value)
			longs[i].has_arg = required_argument;
	}
	while ((letter = getopt_long(argc, argv, "-:" SHORT_FLAGS, longs, NULL)) != -1) {
		if (letter == '?')
			return fail("cannot use '%s'; see psiscope --help", argv[optind - 1]);
		if (letter == ':')
			return fail("%s needs a value", argv[optind - 1]);
		args->given[letter] = true;
		/* getopt_long() returns 1 for a word that is no option. */
		if (letter == 1 && take_word(args, optarg))
			return -1;
		if (letter != 1 && take_option(&args->opts, letter, optarg))
			return -1;
	}
	if (optind < argc)
		args->opts.command = argv + optind;
	else if (!strcmp(argv[argc - 1], "--"))
		return fail("no command follows --");
	return 0;
}

bool arguments_use_stalls(const struct arguments *args)
{
	if (args->sub->run == check_main)
		return args->opts.budgets;
	if (args->sub->run == record_main)
		return args->opts.all || args->opts.max_size;
	return strchr(args->sub->takes, 'T');
}

int arguments_check(const struct arguments *args)
{
	const struct subcommand *sub = args->sub;

	for (const struct flag *flag = flags; flag->name; flag++) {
		if (args->given[(int)flag->letter] && !strchr(sub->takes, flag->letter))
			return fail("%s does not take --%s; see psiscope %s --help", sub->name,
				    flag->name, sub->name);
	}
	for_each_of(conflict, conflicts, ARRAY_SIZE(conflicts)) {
		if (args->given[(int)conflict->one] && args->given[(int)conflict->other])
			return fail("%s", conflict->message);
	}
	if (args->given['b'] && args->given['u'] && args->given['d'])
		return fail("give at most two of --since, --until and --duration");
	if (args->opts.shrink && !args->opts.max_size)
		return fail("--shrink needs the --max-size to cut the file down to");
	if (args->opts.isolate && !args->opts.command)
		return fail("--isolate needs a command, after --");
	if (args->opts.command && !strchr(sub->takes, '-'))
		return fail("%s does not run a command; check and record do", sub->name);
	if (args->opts.command && args->given['d'])
		return fail("give --duration or a command, not both");
	if (sub->run == explain_main && args->given['d'] && !args->opts.window)
		return fail("explain needs a --duration above 0");
	if (args->opts.stalls_via > STALLS_BY_NONE && !arguments_use_stalls(args))
		return fail("--stalls goes with explain, top, record --all and check --max");
	if (args->opts.vmlinux && !args->opts.from && args->opts.source != VIA_KCORE)
		return fail("--vmlinux goes with --from IMAGE or --source kcore");
	return 0;
}
