// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <getopt.h>
#include <stdlib.h>

#include "cmd/cmd.h"
#include "core/names.h"
#include "found.h"
#include "source/cgroup.h"
#include "source/live.h"
#include "source/open.h"
#include "source/text/line.h"
#include "util/util.h"

#define RATE_MIN	0.001
#define RATE_MAX	1000
/* Thirty years, which still fit in a u64 of ns. */
#define SECONDS_MAX	1e9

static const char usage[] =
"Usage: psiscope SUBCOMMAND [OPTION]... [-- COMMAND [ARG]...]\n"
"Show why Linux's pressure stall information says what it says.\n"
"\n"
"  show      one snapshot, raw beside decoded    [--json|--raw|--prometheus]\n"
"  top       a live heat map, the worst cgroups and tasks, and findings\n"
"  explain   who stalls, and because of what     [--json] [--verbose]\n"
"  check     whether the accounting is right     [--json|--ktap] [-- COMMAND]\n"
"  record    snapshots and events, to a file     -o FILE [-- COMMAND]\n"
"  plot      a recording as SVG                  [-o FILE] [--state STATE]\n"
"\n"
"  -c, --cgroup ID|PATH    a cgroup instead of the system\n"
"      --all               check: the cgroup's descendants too\n"
"  -f, --from FILE         a recording, a saved snapshot, a guest's RAM or a crash\n"
"                          dump instead of this kernel; - is standard input\n"
"      --source NAME       module, kcore or files, instead of the best there is\n"
"      --vmlinux FILE      BTF and symbols, for an image that lacks them\n"
"      --at SECONDS        show, explain: this far into a recording, not its end\n"
"  -d, --duration SECONDS  explain, check, record, plot: for this long\n"
"  -r, --rate N            top, record, plot: samples a second, at most 1000\n"
"  -o, --output FILE       record, plot: where to; - is standard output\n"
"      --force             record, plot: replace FILE if it exists\n"
"      --verbose           explain: all of the evidence, and the arithmetic\n"
"  -h, --help              this text\n"
"  -V, --version           the version\n"
"      --features          what this build has, and what it lacks\n"
"\n"
"Exit status: 0 fine, 1 check found an error, 2 could not do the job.\n";

static const struct option long_options[] = {
	{ "all",	no_argument,		NULL, 'A' },
	{ "at",		required_argument,	NULL, 'a' },
	{ "cgroup",	required_argument,	NULL, 'c' },
	{ "duration",	required_argument,	NULL, 'd' },
	{ "features",	no_argument,		NULL, 'B' },
	{ "force",	no_argument,		NULL, 'F' },
	{ "from",	required_argument,	NULL, 'f' },
	{ "help",	no_argument,		NULL, 'h' },
	{ "json",	no_argument,		NULL, 'j' },
	{ "ktap",	no_argument,		NULL, 'k' },
	{ "output",	required_argument,	NULL, 'o' },
	{ "prometheus",	no_argument,		NULL, 'p' },
	{ "rate",	required_argument,	NULL, 'r' },
	{ "raw",	no_argument,		NULL, 'R' },
	{ "source",	required_argument,	NULL, 'S' },
	{ "state",	required_argument,	NULL, 's' },
	{ "verbose",	no_argument,		NULL, 'e' },
	{ "version",	no_argument,		NULL, 'V' },
	{ "vmlinux",	required_argument,	NULL, 'v' },
	{}
};

#define RAW_VIAS	(BIT(VIA_MODULE) | BIT(VIA_KCORE))
#define LIVE_VIAS	(RAW_VIAS | BIT(VIA_FILES))

/**
 * struct subcommand - one of them
 * @name: its name
 * @run: its code
 * @takes: the letters of its options, and '-' if it can run a command
 * @picks: the live sources that it uses unasked. A check must not become weaker,
 *	nor a long run disturb the kernel, because the module is not loaded.
 * @otherwise: what to try if none of those can be read
 */
static const struct subcommand {
	const char *name;
	int (*run)(struct options *opts);
	const char *takes;
	u32 picks;
	const char *otherwise;
} subcommands[] = {
	{ "show",	show_main,	"cfSvajpR",	LIVE_VIAS,	 NULL },
	{ "top",	top_main,	"cfSvr",	LIVE_VIAS,	 NULL },
	{ "explain",	explain_main,	"cfSvadej",	LIVE_VIAS,	 NULL },
	{ "check",	check_main,	"cAfSvdjk-",	BIT(VIA_MODULE),
	  "Without the module, root can run most checks with --source kcore" },
	{ "record",	record_main,	"cfSvdroF-",	RAW_VIAS,
	  "Anyone can record totals and averages with --source files" },
	{ "plot",	plot_main,	"cfSvdroFs",	RAW_VIAS,
	  "Anyone can plot totals and averages with --source files" },
};

/**
 * struct arguments - the command line
 * @sub: the subcommand
 * @given: by its letter, whether an option was there
 * @opts: what the options say
 */
struct arguments {
	const struct subcommand *sub;
	bool given[128];
	struct options opts;
};

static int take_seconds(u64 *ns, const char *text)
{
	char *unit;
	double value = strtod(text, &unit);

	if (unit == text || (*unit && strcmp(unit, "s") != 0) ||
	    !(value >= 0 && value <= SECONDS_MAX))
		return fail("'%s' is not a number of seconds, such as 10 or 0.5", text);
	*ns = (u64)(value * NSEC_PER_SEC);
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
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (!strcmp(word, subcommands[i].name))
			args->sub = &subcommands[i];
	}
	return args->sub ? 0 : fail("no subcommand '%s'; see psiscope --help", word);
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
		opts->duration = opts->at ? opts->duration : opts->window;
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
		opts->state = name_index(psiscope_state_names, value);
		if (opts->state < 0 || opts->state >= PSISCOPE_NR_STATES)
			return fail("no state '%s'; try cpu_some, mem_full or io_some", value);
		break;
	case 'S':
		opts->source = name_index(source_via_names, value);
		if (opts->source < 0 || opts->source >= NR_LIVE_VIAS)
			return fail("no source '%s'; choose module, kcore or files", value);
		break;
	case 'c':
		opts->cgroup = value;
		return *value ? 0 : fail("--cgroup is empty");
	case 'f':
		*APPEND(opts->from, opts->nr_from) = value;
		break;
	case 'o':
		opts->output = value;
		break;
	case 'v':
		opts->vmlinux = value;
		break;
	default:
		opts->force |= letter == 'F';
		opts->verbose |= letter == 'e';
		opts->all |= letter == 'A';
	}
	return 0;
}

static int parse_arguments(struct arguments *args, int argc, char **argv)
{
	int letter;

	while ((letter = getopt_long(argc, argv, "-:c:d:f:ho:r:V", long_options, NULL)) != -1) {
		if (letter == '?')
			return fail("cannot use '%s'; see psiscope --help", argv[optind - 1]);
		if (letter == ':')
			return fail("%s needs a value", argv[optind - 1]);
		args->given[letter] = true;
		if (letter == 1 ? take_word(args, optarg) :
				  take_option(&args->opts, letter, optarg))
			return -1;
	}
	if (optind < argc)
		args->opts.command = argv + optind;
	else if (!strcmp(argv[argc - 1], "--"))
		return fail("no command follows --");
	return 0;
}

static int check_arguments(const struct arguments *args)
{
	const struct subcommand *sub = args->sub;

	for (const struct option *o = long_options; o->name; o++) {
		if (args->given[o->val] && !strchr(sub->takes, o->val))
			return fail("%s does not take --%s; see psiscope --help", sub->name, o->name);
	}
	if (args->opts.command && !strchr(sub->takes, '-'))
		return fail("%s does not run a command; check and record do", sub->name);
	if (args->opts.command && args->given['d'])
		return fail("give --duration or a command, not both");
	if (sub->run == explain_main && args->given['d'] && !args->opts.window)
		return fail("explain needs a --duration above 0");
	if (args->opts.from && args->given['S'])
		return fail("--source is for the running kernel, and --from for a file; give one");
	if (args->opts.vmlinux && !args->opts.from && args->opts.source != VIA_KCORE)
		return fail("--vmlinux goes with --from IMAGE or --source kcore");
	return 0;
}

static struct source *open_source(struct arguments *args)
{
	struct options *opts = &args->opts;
	u32 choice = opts->format == FORMAT_RAW ? RAW_VIAS : args->sub->picks;
	struct source *src;

	if (opts->from)
		return source_open(opts->from, opts->nr_from, opts->vmlinux);
	if (opts->source >= 0)
		return live_open(BIT(opts->source), opts->vmlinux, opts->why_not);
	src = live_open(choice, NULL, opts->why_not);
	if (!src && args->sub->otherwise)
		add_to_failure(args->sub->otherwise);
	return src;
}

static int run_subcommand(struct arguments *args)
{
	struct options *opts = &args->opts;
	enum source_kind kind = opts->src->kind;
	int status;

	if (args->given['a'] && kind != SOURCE_REPLAY)
		return fail("--at goes with --from RECORDING");
	if (opts->command && kind != SOURCE_LIVE)
		return fail("%s does not change, so no command can be run against it", *opts->from);
	if (opts->interval && opts->interval < opts->src->pace)
		return fail("the pressure files are read at most once a second; lower --rate");
	if (cgroup_find(opts->src, opts->cgroup, &opts->group))
		return -1;
	status = args->sub->run(opts);
	free((char *)opts->group.path);
	return status;
}

static int run(int argc, char **argv)
{
	struct arguments args = { .opts = { .duration = U64_MAX, .state = -1, .source = -1 } };
	struct options *opts = &args.opts;
	int status;

	if (parse_arguments(&args, argc, argv))
		return -1;
	if (args.given['h'] || args.given['V']) {
		fputs(args.given['h'] ? usage : "psiscope " PSISCOPE_VERSION "\n", stdout);
		return STATUS_OK;
	}
	if (args.given['B']) {
		fputs(FEATURES, stdout);
		return STATUS_OK;
	}
	if (!args.sub) {
		fputs(usage, stderr);
		return STATUS_TROUBLE;
	}
	if (check_arguments(&args))
		return -1;

	opts->src = open_source(&args);
	status = opts->src ? run_subcommand(&args) : -1;
	if (opts->src)
		opts->src->ops->close(opts->src);
	for (int via = 0; via < NR_LIVE_VIAS; via++)
		free(opts->why_not[via]);
	return status;
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	if ((fflush(stdout) || ferror(stdout)) && status >= 0)
		status = fail("cannot write standard output: %m");
	if (status >= 0)
		return status;
	notice("%s", failure());
	return STATUS_TROUBLE;
}
