/* SPDX-License-Identifier: GPL-2.0 */
/* What main() hands to a subcommand. */
#ifndef PSISCOPE_OPTIONS_H
#define PSISCOPE_OPTIONS_H

#include "analysis/budget.h"
#include "source/source.h"
#include "util/output.h"

#define PSISCOPE_VERSION	"1.1"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_RAW, FORMAT_PROMETHEUS, FORMAT_KTAP };

/* The flags of those names. A size is in bytes, or U64_MAX if it was not given. */
struct balloon_options {
	const char *qmp;
	const char *host_cgroup;
	u64 guest_critical;
	u64 host_critical;
	u64 bias;
	bool dry_run;
};

/*
 * The span that was asked for, by a recording's clock, before it grew to the samples around it.
 * An end that is the recording's is 0. @clipped is whether a --duration reaches beyond the recording.
 */
struct asked_span {
	u64 from;
	u64 to;
	bool clipped;
};

/**
 * struct options - the command line, with its source open
 * @src: the source
 * @group: the cgroup to look at
 * @from: each --from, or NULL
 * @nr_from: their number
 * @source: --source, or -1
 * @why_not: for each live source that was tried in vain, the cause
 * @vmlinux: --vmlinux, or NULL
 * @cgroup: --cgroup, or NULL
 * @output: --output, or NULL
 * @command: what follows "--", or NULL
 * @format: --json and its like
 * @force: --force
 * @shrink: --shrink
 * @all: --all
 * @verbose: --verbose
 * @at: whether @duration is from --at
 * @interval: from --rate, ns, or 0
 * @duration: --at or else --duration, ns, or U64_MAX
 * @window: --duration, ns, or 0
 * @state: --state, or -1
 * @pid: --pid, or 0
 * @since: --since, or NULL. The source stands there by the time that a subcommand runs.
 * @until: --until, or NULL
 * @end: with either, the time of the last sample to take; or else 0
 * @asked: see above
 * @max_size: --max-size, or 0
 * @budgets: each --max, or NULL
 * @nr_budgets: their number
 * @isolate: --isolate
 * @tries: each --try, or NULL
 * @nr_tries: their number
 * @balloon: those of that subcommand alone
 */
struct options {
	struct source *src;
	struct psiscope_group group;
	const char **from;
	size_t nr_from;
	int source;
	char *why_not[NR_LIVE_VIAS];
	const char *vmlinux;
	const char *cgroup;
	const char *output;
	char **command;
	enum format format;
	bool force;
	bool shrink;
	bool all;
	bool verbose;
	bool at;
	u64 interval;
	u64 duration;
	u64 window;
	int state;
	u64 pid;
	const char *since;
	const char *until;
	u64 end;
	struct asked_span asked;
	u64 max_size;
	struct budget *budgets;
	size_t nr_budgets;
	bool isolate;
	const char **tries;
	size_t nr_tries;
	struct balloon_options balloon;
};

/* Capture the chosen group. Returns as source_ops.snapshot does. */
int options_snapshot(const struct options *opts, const struct psiscope_snapshot **snap);

/* Fail, with the remedy, if the group is switched off in @snap or, for NULL, now. */
int options_enabled(const struct options *opts, const struct psiscope_snapshot *snap);

/* The time between two samples: from --rate, or else @usual if the source can keep up. */
u64 options_interval(const struct options *opts, u64 usual);

static inline bool options_is_system(const struct options *opts)
{
	return opts->group.id == PSISCOPE_ROOT_CGROUP;
}

/**
 * options_output() - open the output
 * @opts: the options
 * @out: the result
 *
 * A file that exists is replaced only with --force, or continued with --max-size,
 * and the input never.
 *
 * Return: 0, or the result of fail().
 */
int options_output(const struct options *opts, struct output *out);

#endif
