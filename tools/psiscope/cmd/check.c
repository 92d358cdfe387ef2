// SPDX-License-Identifier: GPL-2.0
/* psiscope check: findings in words, as KTAP or as JSON. */
#include <stdlib.h>

#include "budget_words.h"
#include "checker.h"
#include "cmd.h"
#include "core/check.h"
#include "coverage.h"
#include "finding_words.h"
#include "gather.h"
#include "provenance.h"
#include "sampler.h"
#include "source/cgroup.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/units.h"
#include "util/util.h"

/* Without the watcher, an underflow shows only until the next aggregation. */
#define WATCHED_INTERVAL	NSEC_PER_SEC
#define UNWATCHED_INTERVAL	(100 * NSEC_PER_MSEC)

/* KTAP has "other" and "command" before this kind, where scripts first met them. */
#define KTAP_LATER_KINDS	PSISCOPE_FIND_TRIGGER_STARVED

/* A part of the job, other than a kind of fault, that was not done. */
struct omission {
	const char *name;
	char why[160];
};

/**
 * struct check - one run
 * @opts: the options, whose cgroup keeps its path but not its id if it is made anew
 * @paced: the same, but with the group that is sampled
 * @checker: what it has found
 * @sampler: its samples
 * @gatherer: their frames, for budgets or of a recording
 * @coverage: the times of a recording that they cover
 * @budgets: what was spent of those
 * @lost: underflows that are known only from the watcher's counter
 * @omissions: what else it has to say
 * @nr_omissions: their number
 */
struct check {
	struct options *opts;
	struct options paced;
	struct checker checker;
	struct sampler sampler;
	struct gatherer gatherer;
	struct coverage coverage;
	struct budgets budgets;
	u64 lost;
	struct omission omissions[5];
	int nr_omissions;
};

static u64 errors_of(const struct check *check)
{
	return check->checker.findings.errors + check->checker.gaps.unread + check->lost +
	       check->budgets.exceeded;
}

static u32 groups_of(const struct checker *checker)
{
	if (!checker_narrowed(checker))
		return checker->gaps.groups;
	return 1 + (checker->opts->all ? checker->below : 0);
}

/* The time in gaps whose stall time is not known, ns. */
static u64 time_left_out(const struct check *check)
{
	u64 sum = 0;

	for_each_of(gap, check->coverage.gaps, check->coverage.nr_gaps)
		sum += gap->states ? 0 : gap->duration;
	return sum;
}

static const char *status_of(const struct check *check)
{
	const struct source *src = check->checker.opts->src;

	if (errors_of(check))
		return "failed";
	if (src->cut || src->removed || src->unread_line || check->budgets.undecided ||
	    time_left_out(check))
		return "incomplete";
	return psiscope_report_status(&check->checker.gaps);
}

/* Only a watcher sees pollers, so a single look is whole without them, but names them. */
static enum psiscope_why why_skipped(const struct checker *checker, enum psiscope_kind kind)
{
	if (checker->gaps.skipped[kind])
		return checker->gaps.skipped[kind];
	if (psiscope_checks[kind]->subject == PSISCOPE_OF_POLLER && !checker->opts->src->watched)
		return PSISCOPE_WHY_NOT_WATCHED;
	return PSISCOPE_EXAMINED;
}

static void print_finding(const struct finding *f, const char *prefix)
{
	char *words = finding_words(f);

	printf("%s%s: ", prefix, f->seen.check->error ? "error" : "warning");
	escape(stdout, words, ESCAPE_TERMINAL);
	printf("\n%s  Next: %s\n", prefix, f->seen.check->next);
	free(words);
}

static void print_gaps(const struct psiscope_report *gaps, enum psiscope_why why,
		       const char *prefix)
{
	bool any = false;

	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (gaps->skipped[kind] != why)
			continue;
		printf("%s%s %s", any ? "" : prefix, any ? "," : "Not looked for everywhere:",
		       psiscope_checks[kind]->name);
		any = true;
	}
	if (any)
		printf(" (%s).\n", psiscope_reasons[why].meaning);
}

static void print_summary(const struct check *check, const char *prefix)
{
	const struct checker *checker = &check->checker;
	u64 errors = errors_of(check), warnings = checker->findings.warnings;
	u32 unread = checker->gaps.unread, groups = groups_of(checker);

	if (checker->findings.unlisted)
		printf("%sFindings past the first %d are not listed.\n", prefix, FINDINGS_MAX);
	if (check->lost)
		printf("%s%llu more underflow%s, of any cgroup, left the ring unread.\n",
		       prefix, check->lost, plural(check->lost));
	if (unread)
		printf("%sThe saved result counts %u more error%s, of any cgroup, than it lists.\n",
		       prefix, unread, plural(unread));

	printf("%s%s: %llu error%s, %llu warning%s, %u undecided, in %u group%s", prefix,
	       status_of(check), errors, plural(errors), warnings, plural(warnings),
	       checker->gaps.undecided, groups, plural(groups));
	if (check->sampler.elapsed)
		printf(" over %s", duration(check->sampler.elapsed).s);
	/* On the same line, so that the verdict stays the last of a whole check. */
	fputs(". ", stdout);
	provenance_print(stdout, checker->opts, "", prefix);

	for (int why = PSISCOPE_EXAMINED + 1; why < PSISCOPE_NR_WHYS; why++)
		print_gaps(&checker->gaps, why, prefix);
}

static void print_text(const struct check *check)
{
	const struct findings *all = &check->checker.findings;

	for (size_t i = 0; i < all->nr; i++)
		print_finding(all->list[i], "");
	budgets_print(&check->budgets, "");
	coverage_print(&check->coverage, "");
	print_summary(check, "");
	for (int i = 0; i < check->nr_omissions; i++)
		printf("Not examined: %s.\n", check->omissions[i].why);
}

static void ktap_result(int *number, bool failed, const char *name, const char *skip)
{
	printf("%sok %d %s", failed ? "not " : "", ++*number, name);
	if (skip && !failed)
		printf(" # SKIP %s", skip);
	putchar('\n');
}

/* PSISCOPE_NR_KINDS stands for the kinds of later versions, and those that are not known. */
static void ktap_kind(int *number, const struct check *check, enum psiscope_kind kind)
{
	const struct checker *checker = &check->checker;
	const struct findings *all = &checker->findings;
	bool failed = all->failed & BIT(kind);
	enum psiscope_why why;

	for (size_t i = 0; i < all->nr; i++) {
		if (all->list[i]->seen.check->kind == kind)
			print_finding(all->list[i], "# ");
	}
	if (kind == PSISCOPE_NR_KINDS) {
		ktap_result(number, failed || checker->gaps.unread, "other", NULL);
		return;
	}
	why = why_skipped(checker, kind);
	ktap_result(number, failed || (kind == PSISCOPE_FIND_UNDERFLOW && check->lost),
		    psiscope_checks[kind]->name, why ? psiscope_reasons[why].meaning : NULL);
}

static void print_ktap(const struct check *check)
{
	bool command = check->checker.opts->command, budgets = check->budgets.nr;
	int number = 0;

	printf("KTAP version 1\n1..%d\n",
	       PSISCOPE_NR_KINDS + 1 + command + budgets + check->nr_omissions);
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (kind == KTAP_LATER_KINDS) {
			ktap_kind(&number, check, PSISCOPE_NR_KINDS);
			if (command)
				ktap_result(&number, check->sampler.child.status, "command", NULL);
		}
		ktap_kind(&number, check, kind);
	}
	budgets_print(&check->budgets, "# ");
	if (check->budgets.undecided && !check->budgets.exceeded)
		ktap_result(&number, true, OVER_BUDGET " # ERROR the whole run was not seen", NULL);
	else if (budgets)
		ktap_result(&number, check->budgets.exceeded, OVER_BUDGET, NULL);
	for (int i = 0; i < check->nr_omissions; i++)
		ktap_result(&number, false, check->omissions[i].name, check->omissions[i].why);
	coverage_print(&check->coverage, "# ");
	print_summary(check, "# ");
}

static void unexamined_json(const char *name, const char *why)
{
	json_open(NULL, '{');
	json_string("name", name);
	json_string("why", why);
	json_close('}');
}

static void print_json(const struct check *check)
{
	const struct checker *checker = &check->checker;
	const struct options *opts = checker->opts;

	provenance_json(opts, "check");
	json_string("status", status_of(check));
	json_u32("errors", errors_of(check) < U32_MAX ? errors_of(check) : U32_MAX);
	json_u32("warnings", checker->findings.warnings);
	json_u32("undecided", checker->gaps.undecided);
	json_u32("groups", groups_of(checker));
	json_open("skipped", '[');
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (checker->gaps.skipped[kind])
			json_string(NULL, psiscope_checks[kind]->name);
	}
	json_close(']');

	json_open("unexamined", '[');
	for (int kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (why_skipped(checker, kind))
			unexamined_json(psiscope_checks[kind]->name,
					psiscope_reasons[why_skipped(checker, kind)].meaning);
	}
	for (int i = 0; i < check->nr_omissions; i++)
		unexamined_json(check->omissions[i].name, check->omissions[i].why);
	json_close(']');

	json_u64("elapsed_ns", check->sampler.elapsed);
	coverage_json(&check->coverage, NULL, NULL);
	json_u64("samples", check->sampler.samples);
	json_bool("watched", opts->src->watched);
	json_bool("cut", opts->src->cut);
	json_bool("removed", opts->src->removed);
	if (opts->command)
		json_bool("command_succeeded", !check->sampler.child.status);
	budgets_json(&check->budgets);
	json_open("findings", '[');
	for (size_t i = 0; i < checker->findings.nr; i++)
		finding_json(checker->findings.list[i]);
	budgets_findings_json(&check->budgets);
	json_close(']');
	json_close('}');
}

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
	if (time_left_out(check))
		omit(check, "gaps", "%s that the source lacks, and that no budget counts",
		     long_duration(time_left_out(check)).s);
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

	if (opts->format == FORMAT_JSON)
		print_json(check);
	else if (opts->format == FORMAT_KTAP)
		print_ktap(check);
	else
		print_text(check);

	/* What was found matters more than a workload that it may have broken. */
	err = sampler_verdict(&check->sampler, opts);
	if (!err && !errors_of(check) && check->budgets.undecided)
		return fail("a budget cannot be judged, as %s", check->budgets.unseen ?
			    check->budgets.unseen : "not all of the stall in the run is known");
	if (!errors_of(check))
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
