// SPDX-License-Identifier: GPL-2.0
/* psiscope check: audits and budgets, for one moment or over a run. */
#include "check_budgets.h"
#include "core/check.h"

/* Without the watcher, an underflow shows only until the next aggregation. */
#define WATCHED_INTERVAL	NSEC_PER_SEC
#define UNWATCHED_INTERVAL	(100 * NSEC_PER_MSEC)

struct run {
	struct options *opts;
	struct sampler sampler;
	struct checker checker;
	struct budgets budgets;
	struct audit audit;
};

static int add_frame(const struct frame *frame, const struct track *top, void *arg)
{
	struct run *run = arg;
	struct options *opts = run->opts;

	if (!opts->budgets)
		return 0;
	/* A cgroup that is made anew keeps its path, but not its id. */
	if (top && opts->src->kind == SOURCE_LIVE)
		opts->group.id = top->group.id;
	return budgets_add(&run->budgets, frame);
}

static void watch_command(void *arg)
{
	struct run *run = arg;

	if (run->opts->budgets && run->sampler.child.pid)
		isolation_watch(&run->budgets.isolation, run->sampler.child.pid);
}

/* An audit takes time, which is to lie outside the budgets' run at both of its ends. */
static int take_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct run *run = arg;
	bool first = run->sampler.samples == 1;
	u64 now = snap->now;

	if (first && checker_check(&run->checker, now))
		return -1;
	watch_command(run);
	if (run->sampler.frame && sampler_frame(&run->sampler, false))
		return -1;
	if (!first)
		return checker_check(&run->checker, now);
	return 0;
}

static int follow_command(void *arg)
{
	const struct run *run = arg;

	meter_follow(&run->budgets.meter, run->sampler.child.pid);
	return 0;
}

/* Returns whether a run that lasts has no watcher. */
static bool set_up_sampler(struct run *run, bool lasting)
{
	const struct options *opts = run->opts;
	struct sampler *sampler = &run->sampler;
	bool unwatched;

	*sampler = options_sampler(opts, WATCHED_INTERVAL, run);
	unwatched = lasting && sampler_watch(sampler) && !opts->src->rounded;
	/* Audits that often would cause the very stalls that a budget counts. */
	if (unwatched && !opts->budgets && opts->src->kind == SOURCE_LIVE) {
		notice("sampling 10 times a second instead of watching: %s", failure());
		*sampler = options_sampler(opts, UNWATCHED_INTERVAL, run);
	}
	sampler->sample = take_sample;
	sampler->started = follow_command;
	sampler->exited = watch_command;
	sampler->prompt = true;
	if (!lasting)
		sampler->duration = 0;
	if (opts->isolate)
		sampler->procs = &run->budgets.isolation.procs;
	options_checker(opts, &run->checker, sampler);
	if (opts->budgets || opts->src->kind == SOURCE_REPLAY) {
		sampler->frame = add_frame;
		sampler_open(sampler, &(struct plan){ .scope = SCOPE_ALL, .stalls = opts->stalls });
	}
	return unwatched;
}

static int examine(struct run *run, const struct options *opts)
{
	struct checker *checker = &run->checker;
	struct sampler *sampler = &run->sampler;
	const struct events *events = &sampler->events;
	bool live = opts->src->kind == SOURCE_LIVE;
	bool lasting = opts->src->kind == SOURCE_REPLAY ||
		       (live && (opts->command || opts->duration != U64_MAX));
	bool unwatched = set_up_sampler(run, lasting);

	if ((live && opts->budgets && sampler_follow_path(sampler)) ||
	    (checker->narrowed && checker_survey(checker)) || sampler_run(sampler) ||
	    (checker->narrowed && lasting && checker_survey(checker)))
		return -1;

	if (unwatched || events->last.missed != events->first.missed) {
		psiscope_unexamined(&checker->gaps, PSISCOPE_OF_EVENT, PSISCOPE_WHY_NOT_WATCHED);
		psiscope_unexamined(&checker->gaps, PSISCOPE_OF_POLLER, PSISCOPE_WHY_NOT_WATCHED);
	}
	for (int kind = 0; opts->src->rounded && kind < PSISCOPE_NR_KINDS; kind++)
		psiscope_report_skip(&checker->gaps, kind, PSISCOPE_WHY_NO_DATA);
	options_cover_damage(opts, &sampler->coverage);
	if (opts->budgets)
		return budgets_judge(&run->budgets, sampler, &run->audit.spendings);
	return 0;
}

static void print_audit(struct run *run, const struct options *opts)
{
	const struct origin origin = options_origin(opts, &run->sampler);
	const struct checker *checker = &run->checker;
	struct audit_scope scope = { .unread_line = opts->src->unread_line };
	struct audit *audit = &run->audit;

	audit->findings = &checker->findings;
	audit->gaps = checker->gaps;
	audit->groups = checker->gaps.groups;
	audit->lost = events_lost(&run->sampler.events);
	audit->elapsed = run->sampler.elapsed;
	audit->samples = run->sampler.samples;
	audit->has_command = opts->command;
	audit->command_failed = run->sampler.child.status;
	audit->isolated = opts->isolate;
	audit->leftovers = run->budgets.isolation.left;
	if (checker->narrowed) {
		if (!opts->all)
			scope.unexamined_descendants = checker->below;
		scope.lacks_descendants = !checker->below && !checker->whole_tree;
		audit->groups = 1 + checker->below - scope.unexamined_descendants;
	}
	audit_conclude(audit, &origin, &scope);
	check_print(&origin, audit, opts->format);
}

/* What was found matters more than a workload that it may have broken. */
static int status_of(const struct run *run)
{
	const struct spendings *spendings = &run->audit.spendings;
	int err = sampler_verdict(&run->sampler);

	if (run->audit.errors && err)
		notice("%s", failure());
	if (run->audit.errors)
		return STATUS_FINDING;
	if (!err && spendings->undecided)
		return fail("a budget cannot be judged, as %s",
			    text_or(spendings->unseen, "not all of the stall in the run is known"));
	return err;
}

int check_main(struct options *opts)
{
	const struct origin origin = options_origin(opts, NULL);
	struct run run = { .opts = opts, .budgets.opts = opts };
	int status;

	if (origin.rounded && !opts->budgets && !opts->isolate)
		return fail("%s nothing that can be checked; %s", origin_rounded_has(&origin),
			    "check needs --source module or kcore, or a budget with --max");
	if (opts->budgets && !origin.replay && !(origin.live && (opts->command || opts->window)))
		return fail("a budget is for a run: give a command, a --duration or a recording");
	opts->src->every_frame = opts->budgets;
	if (opts->no_stalls)
		notice("going on without the tasks' stalls: %s", opts->no_stalls);
	if (opts->isolate && isolation_make(&run.budgets.isolation))
		return -1;

	status = examine(&run, opts);
	/* The verdict stands, even if the cgroup is left behind. */
	if (isolation_remove(&run.budgets.isolation) && !status)
		notice("%s", failure());
	if (!status) {
		print_audit(&run, opts);
		status = status_of(&run);
	}
	spendings_free(&run.audit.spendings);
	budgets_free(&run.budgets);
	checker_free(&run.checker);
	sampler_close(&run.sampler);
	return status;
}
