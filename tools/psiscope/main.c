// SPDX-License-Identifier: GPL-2.0
/* From the command line to a source, a cgroup and a subcommand. */
#include <stdlib.h>

#include "arguments.h"
#include "cmd/cmd.h"
#include "cmd/span.h"
#include "found.h"
#include "host/host.h"
#include "source/cgroup.h"
#include "source/live.h"
#include "source/open.h"
#include "util/util.h"

static struct source *open_source(struct arguments *args)
{
	struct options *opts = &args->opts;
	u32 choice = opts->format == FORMAT_RAW ? RAW_VIAS : args->sub->picks;
	struct source *src;

	if (opts->from)
		return source_open(opts->from, opts->nr_from, opts->vmlinux,
				   opts->since || opts->until);
	if (!choice || opts->since || opts->until || opts->tries) {
		set_failure("%s", !choice ? args->sub->otherwise :
				  "--since, --until and --try go with --from RECORDING");
		return NULL;
	}
	/* A budget, and the night's record, are worth having from any source. */
	if (opts->budgets || opts->isolate ||
	    (args->sub->run == record_main && (opts->all || opts->max_size)))
		choice = LIVE_VIAS;
	if (opts->source >= 0)
		return live_open(BIT(opts->source), opts->vmlinux, opts->why_not);
	src = live_open(choice, NULL, opts->why_not);
	if (!src && args->sub->otherwise)
		add_to_failure(args->sub->otherwise);
	return src;
}

static int choose_cgroup(struct options *opts)
{
	static char name[PATH_MAX];

	if (opts->pid && host_name_cgroup((u32)opts->pid, name))
		return -1;
	opts->cgroup = opts->pid ? name : opts->cgroup;
	return cgroup_find(opts->src, opts->cgroup, &opts->group);
}

static int run_subcommand(struct arguments *args)
{
	struct options *opts = &args->opts;
	enum source_kind kind = opts->src->kind;
	int status;

	if (args->given['a'] && kind != SOURCE_REPLAY)
		return fail("--at goes with --from RECORDING");
	if ((opts->since || opts->until) && kind != SOURCE_REPLAY)
		return fail("--since and --until go with a recording, which %s is not",
			    *opts->from);
	if (opts->command && kind != SOURCE_LIVE)
		return fail("%s does not change, so no command can be run against it", *opts->from);
	if (opts->interval && opts->interval < opts->src->pace)
		return fail("the pressure files are read at most once a second; lower --rate");
	if (choose_cgroup(opts))
		return -1;
	status = span_choose(opts) ? -1 : args->sub->run(opts);
	clock_map_free(&opts->src->clock);
	free((char *)opts->group.path);
	return status;
}

static int run(int argc, char **argv)
{
	/* It is static so that what it points to counts as in use until the end. */
	static struct arguments args = {
		.opts = {
			.duration = U64_MAX, .state = -1, .source = -1,
			.balloon = { .guest_critical = U64_MAX, .host_critical = U64_MAX, .bias = U64_MAX },
		},
	};
	struct options *opts = &args.opts;
	int status;

	if (arguments_parse(&args, argc, argv))
		return -1;
	if (args.given['h']) {
		print_help(stdout, args.sub);
		return STATUS_OK;
	}
	if (args.given['V'] || args.given['B']) {
		fputs(args.given['V'] ? "psiscope " PSISCOPE_VERSION "\n" : FEATURES, stdout);
		return STATUS_OK;
	}
	if (!args.sub) {
		print_help(stderr, NULL);
		return STATUS_TROUBLE;
	}
	if (arguments_check(&args))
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
