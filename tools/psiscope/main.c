// SPDX-License-Identifier: GPL-2.0
/* From the command line to a source, a cgroup and a subcommand. */
#include <unistd.h>

#include "accountants.h"
#include "arguments.h"
#include "found.h"
#include "source/cgroup.h"
#include "source/live.h"

#define UNIT_RECORDING	"/var/lib/psiscope/flight.psi"

static int choose_unit_recording(struct options *opts)
{
	if (!access(UNIT_RECORDING, R_OK)) {
		*APPEND(opts->from, opts->nr_from) = UNIT_RECORDING;
		return 0;
	}
	if (errno == ENOENT)
		return fail("there is no %s; name a recording with --from, or start one with: %s",
			    UNIT_RECORDING, "systemctl enable --now psiscope-record");
	return fail("cannot read %s: %m; try as root, or name a recording with --from",
		    UNIT_RECORDING);
}

static struct source *open_source(struct arguments *args)
{
	struct options *opts = &args->opts;
	bool has_span = opts->span.since || opts->span.until;
	u32 choice = args->sub->picks;
	struct source *src;

	if (!opts->from && (args->sub->run == timeline_main || args->sub->run == episodes_main) &&
	    choose_unit_recording(opts))
		return NULL;
	if (opts->from)
		return source_open(opts->from, opts->nr_from, opts->vmlinux,
				   has_span || args->sub->run == explain_main);
	if (!choice) {
		set_failure("%s", args->sub->otherwise);
		return NULL;
	}
	if (has_span || opts->tries) {
		set_failure("--since, --until and --try go with --from RECORDING");
		return NULL;
	}
	if (opts->format == FORMAT_RAW)
		choice = RAW_VIAS;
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

	if (opts->pid && name_cgroup_of((u32)opts->pid, name))
		return -1;
	if (opts->pid)
		opts->cgroup = name;
	return cgroup_find(opts->src, opts->cgroup, &opts->group);
}

static int run_subcommand(struct arguments *args)
{
	struct options *opts = &args->opts;
	enum source_kind kind = opts->src->kind;
	int status;

	if (args->given['a'] && kind != SOURCE_REPLAY)
		return fail("--at goes with --from RECORDING");
	if ((opts->span.since || opts->span.until) && kind != SOURCE_REPLAY)
		return fail("--since and --until go with a recording, which %s is not",
			    *opts->from);
	if (opts->command && kind != SOURCE_LIVE)
		return fail("%s does not change, so no command can be run against it", *opts->from);
	if (opts->interval && opts->interval < opts->src->pace)
		return fail("the pressure files are read at most once a second; lower --rate");
	if (choose_cgroup(opts))
		return -1;
	status = options_choose_span(opts);
	if (!status && arguments_use_stalls(args))
		status = choose_accountant(opts);
	if (!status)
		status = args->sub->run(opts);
	accountant_close(opts->stalls);
	free(opts->no_stalls);
	clock_map_free(&opts->src->clock);
	free((char *)opts->group.path);
	return status;
}

static int run(int argc, char **argv)
{
	/* It is static so that what it points to counts as in use until the end. */
	static struct arguments args = {
		.opts = {
			.duration = U64_MAX, .state = -1, .source = -1, .stalls_via = -1,
			.balloon = { .guest_critical = U64_MAX, .host_critical = U64_MAX, .bias = U64_MAX },
		},
	};
	struct options *opts = &args.opts;
	int status = -1;

	if (arguments_parse(&args, argc, argv))
		return -1;
	if (args.given['h']) {
		print_help(stdout, args.sub);
		return STATUS_OK;
	}
	if (args.given['V']) {
		puts("psiscope " PSISCOPE_VERSION);
		return STATUS_OK;
	}
	if (args.given['B']) {
		fputs(FEATURES, stdout);
		return STATUS_OK;
	}
	if (!args.sub) {
		print_help(stderr, NULL);
		return STATUS_TROUBLE;
	}
	if (arguments_check(&args))
		return -1;

	opts->src = open_source(&args);
	if (opts->src) {
		status = run_subcommand(&args);
		opts->src->ops->close(opts->src);
	}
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
