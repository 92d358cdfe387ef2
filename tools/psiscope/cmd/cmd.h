/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. A new one is a file here, and a row of the table in subcommands.c. */
#ifndef PSISCOPE_CMD_H
#define PSISCOPE_CMD_H

#include "analysis/analysis.h"
#include "analysis/timeline.h"
#include "collect/sampler.h"
#include "store/store.h"
#include "util/output.h"
#include "util/util.h"
#include "view/view.h"

#define PSISCOPE_VERSION	"1.1"
#define SWITCHED_OFF_FOR	"PSI is switched off for cgroup %s; write 1 to its cgroup.pressure"

/* The flags of those names. A size is in bytes, or U64_MAX if it was not given. */
struct balloon_options {
	const char *qmp;
	const char *host_cgroup;
	u64 guest_critical;
	u64 host_critical;
	u64 bias;
	bool dry_run;
};

/**
 * struct options - the command line, with its source open
 * @src: the source
 * @group: the cgroup to look at
 * @from: each --from, or NULL
 * @nr_from: their number
 * @source: --source, or -1
 * @why_not: for each live source that was tried in vain, the cause
 * @stalls_via: --stalls, or -1
 * @stalls: who accounts stalls to tasks, or NULL
 * @no_stalls: and why nobody does, unless that was asked for
 * @vmlinux: --vmlinux, or NULL
 * @cgroup: --cgroup, or NULL
 * @output: --output, or NULL
 * @metrics: --metrics, or NULL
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
 * @threshold: --threshold, ns, or 0
 * @has_threshold: whether that was given
 * @state: --state, or -1
 * @pid: --pid, or 0
 * @span: --since and --until. The source stands at its start by the time that a subcommand runs.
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
	int stalls_via;
	struct accountant *stalls;
	char *no_stalls;
	const char *vmlinux;
	const char *cgroup;
	const char *output;
	const char *metrics;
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
	u64 threshold;
	bool has_threshold;
	int state;
	u64 pid;
	struct span span;
	u64 max_size;
	struct budget *budgets;
	size_t nr_budgets;
	bool isolate;
	const char **tries;
	size_t nr_tries;
	struct balloon_options balloon;
};

/* Each returns an exit status, or the result of fail(). */
int show_main(struct options *opts);
int top_main(struct options *opts);
int explain_main(struct options *opts);
int check_main(struct options *opts);
int record_main(struct options *opts);
int plot_main(struct options *opts);
int timeline_main(struct options *opts);
int episodes_main(struct options *opts);
int triggers_main(struct options *opts);
int triggers_try(struct options *opts);
int balloon_main(struct options *opts);

/* options.c. All that return an int give 0, or the result of fail(). */

/* Go to the span of a recording, if one was asked for. A --duration then is a part of that. */
int options_choose_span(struct options *opts);

/* Fail unless the source is a recording. */
int options_recording(const struct options *opts);

/* A search as the options ask for it. The source then gives it every frame. */
struct timeline_search options_timeline(const struct options *opts);

/* A sampler as the options ask for it. A live one takes a sample every @usual ns, if it can. */
struct sampler options_sampler(const struct options *opts, u64 usual, void *arg);
/* Run it, and fail if --at is past the end of a recording. */
int options_run(const struct options *opts, struct sampler *sampler);
/* Have @checker get the anomalies of @sampler. */
void options_checker(const struct options *opts, struct checker *checker, struct sampler *sampler);

/* Add the damage that lies within the time that was asked for. */
void options_cover_damage(const struct options *opts, struct coverage *coverage);
/* What a view needs to know of the source, after @sampler has run. That may be NULL. */
struct origin options_origin(const struct options *opts, const struct sampler *sampler);

/* Fail, with the remedy, if the chosen group is switched off in @snap or, for NULL, now. */
int options_enabled(const struct options *opts, const struct psiscope_snapshot *snap);

/* Open --output. A file that exists is replaced only with --force, and the input never. */
int options_output(const struct options *opts, struct output *out);

#endif
