/* SPDX-License-Identifier: GPL-2.0 */
/* What main() hands to a subcommand. */
#ifndef PSISCOPE_OPTIONS_H
#define PSISCOPE_OPTIONS_H

#include "source/source.h"

#define PSISCOPE_VERSION	"1.0"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_RAW, FORMAT_PROMETHEUS, FORMAT_KTAP };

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
 * @all: --all
 * @verbose: --verbose
 * @at: whether @duration is from --at
 * @interval: from --rate, ns, or 0
 * @duration: --at or else --duration, ns, or U64_MAX
 * @window: --duration, ns, or 0
 * @state: --state, or -1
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
	bool all;
	bool verbose;
	bool at;
	u64 interval;
	u64 duration;
	u64 window;
	int state;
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
 * options_create() - open the output
 * @opts: the options
 *
 * A file that exists is replaced only with --force, and the input never.
 *
 * Return: a descriptor, or the result of fail().
 */
int options_create(const struct options *opts);

#endif
