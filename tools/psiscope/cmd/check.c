// SPDX-License-Identifier: GPL-2.0
/* psiscope check: findings in words, as KTAP or as JSON. */
#include <stdlib.h>

#include "analysis/findings.h"
#include "sampler.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/units.h"
#include "util/util.h"

/* Without the watcher, an underflow shows only until the next aggregation. */
#define WATCHED_INTERVAL	NSEC_PER_SEC
#define UNWATCHED_INTERVAL	(100 * NSEC_PER_MSEC)

struct check {
	struct findings findings;
	struct sampler sampler;
	u64 lost;
};

static int check_sample(const struct psiscope_snapshot *snap, void *check)
{
	return findings_check(&((struct check *)check)->findings);
}

static int check_event(char *text, void *check)
{
	return findings_add(text, &((struct check *)check)->findings);
}

static const char *status_of(const struct check *check)
{
	if (check->findings.errors)
		return "failed";
	return check->findings.skipped || check->findings.opts->src->cut ? "incomplete" : "ok";
}

static void print_finding(const struct finding *f, const char *prefix)
{
	char *words = finding_words(f);

	printf("%s%s: ", prefix, f->error ? "error" : "warning");
	escape(stdout, words, ESCAPE_TERMINAL);
	printf("\n%s  Next: %s\n", prefix, finding_next_step(f));
	free(words);
}

static void print_summary(const struct check *check, const char *prefix)
{
	const struct findings *all = &check->findings;
	const char *lead = "Not looked for everywhere:";

	if (all->unlisted)
		printf("%sFindings past the first %d are not listed.\n", prefix, FINDINGS_MAX);
	if (check->lost)
		printf("%s%llu more underflows, of any cgroup, left the ring unread.\n",
		       prefix, check->lost);
	printf("%s%s: %llu error%s, %llu warning%s, %llu undecided, in %llu group%s", prefix,
	       status_of(check), all->errors, plural(all->errors), all->warnings,
	       plural(all->warnings), all->undecided, all->groups, plural(all->groups));
	if (check->sampler.elapsed)
		printf(" over %s", duration(check->sampler.elapsed).s);
	puts(".");

	if (!all->skipped)
		return;
	for (int kind = 0; kind < NR_FINDING_KINDS; kind++) {
		if (all->skipped & BIT(kind)) {
			printf("%s%s %s", prefix, lead, psiscope_finding_names[kind]);
			prefix = "";
			lead = ",";
		}
	}
	puts(".");
}

static void print_text(const struct check *check)
{
	for (size_t i = 0; i < check->findings.nr; i++)
		print_finding(check->findings.list[i], "");
	print_summary(check, "");
}

/* A test for each kind of finding, one for those of later versions, and the command. */
static void print_ktap(const struct check *check)
{
	const struct findings *all = &check->findings;
	bool command = all->opts->command;

	printf("KTAP version 1\n1..%d\n", NR_FINDING_KINDS + 1 + command);
	for (int test = 0; test <= NR_FINDING_KINDS; test++) {
		int kind = test < NR_FINDING_KINDS ? test : -1;
		bool found = kind >= 0 && all->kinds & BIT(kind);
		bool failed = found && kind < PSISCOPE_FIND_AGGREGATOR_LATE;

		for (size_t i = 0; i < all->nr; i++) {
			if (all->list[i]->kind == kind) {
				print_finding(all->list[i], "# ");
				failed |= all->list[i]->error;
			}
		}
		printf("%sok %d %s%s\n", failed ? "not " : "", test + 1,
		       kind < 0 ? "other" : psiscope_finding_names[kind],
		       kind >= 0 && !found && all->skipped & BIT(kind) ?
		       " # SKIP could not be looked for everywhere" : "");
	}
	if (command)
		printf("%sok %d command\n", check->sampler.status ? "not " : "",
		       NR_FINDING_KINDS + 2);
	print_summary(check, "# ");
}

static void finding_json(const struct finding *f)
{
	char *words = finding_words(f);

	json_open(NULL, '{');
	json_string("name", f->name);
	json_string("severity", f->error ? "error" : "warning");
	json_bool("latched", f->latched);
	if (f->path)
		json_string("path", f->path);
	json_string("message", words);
	json_string("next", finding_next_step(f));
	json_open("evidence", '{');
	for (int i = 0; i < f->line.nr; i++) {
		if (strcmp(f->line.pair[i].name, "severity") != 0)
			json_string(f->line.pair[i].name, f->line.pair[i].value);
	}
	json_close('}');
	json_close('}');
	free(words);
}

static void print_json(const struct check *check)
{
	const struct findings *all = &check->findings;
	const struct options *opts = all->opts;

	json_begin("check", &opts->group);
	json_string("status", status_of(check));
	json_u32("errors", all->errors);
	json_u32("warnings", all->warnings);
	json_u32("undecided", all->undecided);
	json_u32("groups", all->groups);
	json_bits("skipped", all->skipped, psiscope_finding_names);
	json_u64("elapsed_ns", check->sampler.elapsed);
	json_bool("watched", opts->src->watched);
	json_bool("cut", opts->src->cut);
	if (opts->command)
		json_bool("command_succeeded", !check->sampler.status);
	json_open("findings", '[');
	for (size_t i = 0; i < all->nr; i++)
		finding_json(all->list[i]);
	json_close(']');
	json_close('}');
}

static int gather(struct check *check, const struct options *opts)
{
	struct findings *all = &check->findings;
	struct sampler *sampler = &check->sampler;
	const struct events *events = &sampler->events;
	bool live = opts->src->kind == SOURCE_LIVE;
	bool lasting = live ? opts->command || opts->duration != U64_MAX :
			      opts->src->kind == SOURCE_REPLAY;

	if (lasting && sampler_watch(opts)) {
		all->skipped |= BIT(PSISCOPE_FIND_UNDERFLOW) | BIT(PSISCOPE_FIND_FAST_POLLER);
		if (live)
			notice("sampling 10 times a second instead of watching: %s", failure());
	}
	sampler->interval = opts->src->watched ? WATCHED_INTERVAL : UNWATCHED_INTERVAL;
	sampler->duration = lasting ? opts->duration : 0;
	if (sampler_run(sampler, opts))
		return -1;

	check->lost = events_lost(events);
	all->errors += check->lost;
	if (check->lost)
		all->kinds |= BIT(PSISCOPE_FIND_UNDERFLOW);
	if (events->last.missed != events->first.missed)
		all->skipped |= BIT(PSISCOPE_FIND_UNDERFLOW);
	return findings_name(all);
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
	if (!check->findings.errors)
		return err;
	if (err)
		notice("%s", failure());
	return STATUS_FINDING;
}

int check_main(struct options *opts)
{
	struct check check = {
		.findings.opts = opts,
		.sampler = { .sample = check_sample, .event = check_event, .arg = &check },
	};
	int status = gather(&check, opts) ? -1 : report(&check, opts);

	findings_trim(&check.findings, 0);
	return status;
}
