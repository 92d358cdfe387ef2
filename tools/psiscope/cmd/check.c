// SPDX-License-Identifier: GPL-2.0
/* psiscope check: audits and budgets, for one moment or over a run. */
#include <stdlib.h>

#include "check.h"
#include "cmd.h"
#include "core/check.h"
#include "provenance.h"
#include "source/cgroup.h"
#include "util/units.h"
#include "util/util.h"

/* Without the watcher, an underflow shows only until the next aggregation. */
#define WATCHED_INTERVAL	NSEC_PER_SEC
#define UNWATCHED_INTERVAL	(100 * NSEC_PER_MSEC)

#define omit(check, what, ...) do {						\
	struct omission *o = &(check)->omissions[(check)->nr_omissions++];	\
										\
	o->name = what;								\
	snprintf(o->why, sizeof(o->why), __VA_ARGS__);				\
} while (0)

static void list_omissions(struct check *check)
{
	const struct checker *checker = &check->checker;
	const struct source *src = checker->opts->src;

	if (checker_narrowed(checker) && checker->below && !checker->opts->all)
		omit(check, "descendants", "the cgroup's %u descendant%s; add --all",
		     checker->below, plural(checker->below));
	else if (checker_narrowed(checker) && !checker->below && !checker->whole_tree)
		omit(check, "descendants", "the cgroup's descendants, which the source lacks");

	if (check->budgets.unseen)
		omit(check, "whole-run", "a part of the run, as %s", check->budgets.unseen);
	else if (src->removed || src->cut)
		omit(check, "whole-run", "the time after %s, when %s",
		     duration(check->sampler.elapsed).s,
		     src->removed ? "the cgroup was removed" : "the recording is cut short");
	if (check_time_left_out(check))
		omit(check, "gaps", "%s that the source lacks, and that no budget counts",
		     long_duration(check_time_left_out(check)).s);
	if (src->unread_line)
		omit(check, "whole-input", "line %llu reports an error in a form that was not read",
		     src->unread_line);
}

static int take_frame(struct check *check)
{
	struct options *opts = check->opts;
	const struct psiscope_snapshot *snap;
	const struct frame *frame;

	if (!check->gatherer.src)
		return 0;
	if (options_snapshot(&check->paced, &snap) || gather(&check->gatherer, snap, &frame))
		return -1;
	if (!frame)
		return 0;
	coverage_add(&check->coverage, frame, frame_chosen(frame, &opts->group));
	if (budgets_add(&check->budgets, frame))
		return -1;
	if (opts->budgets && !opts->isolate && opts->src->kind == SOURCE_LIVE)
		opts->group.id = check->budgets.group.id;
	return 0;
}

static void watch_command(void *arg)
{
	struct check *check = arg;

	if (check->opts->budgets && check->sampler.child.pid)
		isolation_watch(&check->budgets.isolation, check->sampler.child.pid);
}

/* An audit takes time, which is to lie outside the budgets' run at both of its ends. */
static int check_sample(const struct psiscope_snapshot *snap, void *arg)
{
	struct check *check = arg;
	u64 now = snap->now;

	if (check->sampler.samples == 1)
		return checker_check(&check->checker, now) ?: take_frame(check);
	watch_command(check);
	return take_frame(check) ?: checker_check(&check->checker, now);
}

static int check_started(void *arg)
{
	const struct check *check = arg;

	meter_follow(&check->budgets.meter, check->sampler.child.pid);
	return 0;
}

/* A budget follows its cgroup by path, so the top group sets the pace of a live source. */
static int open_frames(struct check *check)
{
	const struct options *opts = check->opts;
	struct psiscope_group top;

	check->paced = *opts;
	if (opts->src->kind == SOURCE_REPLAY)
		gatherer_open_alone(&check->gatherer, opts->src, &opts->group);
	if (!opts->budgets || opts->src->kind != SOURCE_LIVE)
		return 0;
	gatherer_open(&check->gatherer, opts->src, "/");
	if (cgroup_find(opts->src, NULL, &top))
		return -1;
	free((char *)top.path);
	check->paced.group = (struct psiscope_group){ .id = top.id, .path = "/" };
	return 0;
}

static int check_event(const struct psiscope_event *event, void *check)
{
	return checker_event(&((struct check *)check)->checker, event);
}

static int examine(struct check *check, const struct options *opts)
{
	struct checker *checker = &check->checker;
	struct sampler *sampler = &check->sampler;
	const struct events *events = &sampler->events;
	bool live = opts->src->kind == SOURCE_LIVE;
	bool lasting = live ? opts->command || opts->duration != U64_MAX :
			      opts->src->kind == SOURCE_REPLAY;
	bool unwatched = lasting && sampler_watch(opts);
	/* Audits that often would cause the very stalls that a budget counts. */
	bool often = unwatched && !opts->budgets && !opts->src->rounded;

	if (often && live)
		notice("sampling 10 times a second instead of watching: %s", failure());
	sampler->interval = options_interval(opts, often ? UNWATCHED_INTERVAL : WATCHED_INTERVAL);
	sampler->procs = opts->isolate ? &check->budgets.isolation.procs : NULL;
	sampler->prompt = true;
	sampler->duration = lasting ? opts->duration : 0;
	if ((checker_narrowed(checker) && checker_survey(checker)) || open_frames(check) ||
	    sampler_run(sampler, &check->paced) ||
	    (checker_narrowed(checker) && lasting && checker_survey(checker)))
		return -1;

	check->lost = events_lost(events);
	if ((unwatched && !opts->src->rounded) || events->last.missed != events->first.missed) {
		psiscope_unexamined(&checker->gaps, PSISCOPE_OF_EVENT, PSISCOPE_WHY_NOT_WATCHED);
		psiscope_unexamined(&checker->gaps, PSISCOPE_OF_POLLER, PSISCOPE_WHY_NOT_WATCHED);
	}
	for (int kind = 0; opts->src->rounded && kind < PSISCOPE_NR_KINDS; kind++)
		psiscope_report_skip(&checker->gaps, kind, PSISCOPE_WHY_NO_DATA);
	coverage_end(&check->coverage);
	if (budgets_judge(&check->budgets, sampler, check->coverage.damaged))
		return -1;
	list_omissions(check);
	return 0;
}

static int report(const struct check *check, const struct options *opts)
{
	int err;

	check_print(check);
	/* What was found matters more than a workload that it may have broken. */
	err = sampler_verdict(&check->sampler, opts);
	if (!err && !check_errors(check) && check->budgets.undecided)
		return fail("a budget cannot be judged, as %s", check->budgets.unseen ?
			    check->budgets.unseen : "not all of the stall in the run is known");
	if (!check_errors(check))
		return err;
	if (err)
		notice("%s", failure());
	return STATUS_FINDING;
}

int check_main(struct options *opts)
{
	struct check check = {
		.opts = opts,
		.checker.opts = opts,
		.coverage.opts = opts,
		.sampler = {
			.sample = check_sample,
			.started = check_started,
			.exited = watch_command,
			.events.event = check_event,
			.arg = &check,
		},
	};
	int status;

	if (opts->src->rounded && !opts->budgets && !opts->isolate)
		return fail("%s nothing that can be checked; %s", rounded_has(opts->src),
			    "check needs --source module or kcore, or a budget with --max");
	status = budgets_begin(&check.budgets, opts) ?: examine(&check, opts);
	/* The verdict stands, even if the cgroup is left behind. */
	if (isolation_remove(&check.budgets.isolation) && !status)
		notice("%s", failure());
	status = status ?: report(&check, opts);
	budgets_free(&check.budgets);
	coverage_free(&check.coverage);
	gatherer_close(&check.gatherer);
	checker_free(&check.checker);
	return status;
}
