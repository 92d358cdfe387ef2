// SPDX-License-Identifier: GPL-2.0
/* psiscope explain: the answer, and what it rests on. */
#include <stdlib.h>

#include "cmd.h"
#include "core/names.h"
#include "explain.h"
#include "provenance.h"
#include "reason_words.h"
#include "util/json.h"
#include "util/units.h"

/* What the answer had to do without, besides a better source. */
static void tell_lacks(FILE *out, const struct observation *seen)
{
	u64 lost = seen->scene.evidence.stalls.lost;

	if (seen->no_stalls)
		say(out, "There are no tasks' stalls: %s.", seen->no_stalls);
	if (lost)
		say(out, "The module had no room for %llu stall%s; raise its stall_accounts.", lost,
		    plural(lost));
	if (seen->left_out)
		say(out,
		    "Another %s is left out: it is of another boot, or the cgroup was made anew.",
		    long_duration(seen->left_out).s);
	if (seen->recorded > seen->scene.window.elapsed)
		say(out, "That is the last %s of the recording's %s; %s",
		    percent(ratio(seen->scene.window.elapsed, seen->recorded)).s,
		    long_duration(seen->recorded).s, "'psiscope episodes' searches all of it.");
	else if (seen->opts->end && seen->scene.window.elapsed > NSEC_PER_MINUTE)
		say(out,
		    "A short stall is lost in so long a mean; 'psiscope episodes' lists each.");
	if (seen->scene.evidence.unread && seen->opts->src->kind == SOURCE_LIVE)
		say(out, "There was no time for every task in /proc, so notes may be missing.");
	if (seen->crowd)
		say(out, "Of %llu cgroups, %zu were followed; 'psiscope check' would audit them all.",
		    seen->crowd, seen->scene.table.nr);
}

static void print_text(const struct explanation *ex, const struct string *answer,
		       const struct string *lacks)
{
	const struct observation *seen = ex->seen;
	const struct window *window = &seen->scene.window;

	sentences_print(answer);
	if (seen->opts->verbose)
		print_accounts(ex);

	if (window->exact)
		printf("\nThis covers %s.\n", long_duration(window->elapsed).s);
	else if (seen->opts->src->rounded)
		puts("\nThis is one instant.");
	else
		printf("\nThis is one instant, and covers the %s since the averages were updated.\n",
		       duration(window->elapsed).s);
	sentences_print(lacks);
	coverage_print(&seen->coverage, "");
	if (!seen->looks && !seen->scene.evidence.has_host)
		puts("The source does not tell of tasks.");
	if (seen->opts->verbose)
		provenance_print_limits(seen->opts, seen->scene.snap);
	else
		provenance_print(stdout, seen->opts, "", "");
}

static void cpus_json(const struct account *a)
{
	json_open("cpus", '[');
	for (size_t i = 0; i < a->nr_cpus; i++) {
		json_open(NULL, '{');
		json_u32("cpu", a->cpus[i].id);
		if (a->cpus[i].stall <= U32_MAX)
			json_u32("stall_ns", (u32)a->cpus[i].stall);
		else
			json_u64("long_stall_ns", a->cpus[i].stall);
		json_hundredths("weight_percent", a->cpus[i].weight);
		json_hundredths("share_percent", a->cpus[i].share);
		json_close('}');
	}
	json_close(']');
}

static void culprits_json(const struct observation *seen, const struct account *a)
{
	json_open("cgroups", '[');
	for (size_t i = 0; i < a->nr_cgroups; i++) {
		json_open(NULL, '{');
		json_u64("id", a->cgroups[i]->group.id);
		json_string("path", a->cgroups[i]->group.path);
		if (!a->cgroups[i]->gap)
			json_hundredths("percent", a->cgroups[i]->level[a->state]);
		json_close('}');
	}
	json_close(']');

	if (!seen->looks)
		return;
	json_open("tasks", '[');
	for (size_t i = 0; i < a->nr_tasks; i++) {
		json_open(NULL, '{');
		json_u32("tid", a->tasks[i]->task.tid);
		json_string("comm", a->tasks[i]->task.comm);
		json_u32("cpu", a->tasks[i]->task.cpu);
		json_close('}');
	}
	json_close(']');
}

static void account_json(const struct observation *seen, const struct account *a)
{
	json_open(psiscope_state_names[a->state], '{');
	if (!seen->scene.window.gap)
		json_hundredths("percent", a->level);
	json_hundredths("avg10_percent", a->avg[PSISCOPE_AVG10]);
	if (seen->sampled)
		json_hundredths("sample_percent", seen->sample[a->state]);
	if (!seen->opts->src->rounded) {
		json_u64("backlog_ns", seen->backlog[a->state]);
		cpus_json(a);
	}
	culprits_json(seen, a);
	json_close('}');
}

static void print_json(const struct explanation *ex, const struct string *answer,
		       const struct string *lacks)
{
	const struct observation *seen = ex->seen;

	provenance_json(seen->opts, "explain");
	json_u64("elapsed_ns", seen->scene.window.elapsed);
	json_bool("instant", !seen->scene.window.exact);
	if (seen->recorded)
		json_u64("recorded_ns", seen->recorded);
	coverage_json(&seen->coverage, NULL, NULL);
	if (seen->scene.window.gap)
		json_string("gap", seen->scene.window.gap);
	sentences_json("causes", answer);
	reasons_json(&seen->scene, &ex->reasons);
	notes_json(&seen->scene, &ex->notes);
	if (lacks->len)
		sentences_json("lacks", lacks);
	json_open("states", '{');
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		if (seen->scene.snap->states & BIT(s))
			account_json(seen, &ex->accounts[s]);
	}
	json_close('}');
	json_close('}');
}

static void explain(const struct observation *seen)
{
	struct explanation ex = { .seen = seen };
	struct string answer, lacks;

	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		account_for(&ex.accounts[s], &seen->scene, s);
	reasons_find(&ex.reasons, &seen->scene);
	notes_find(&ex.notes, &seen->scene, &ex.reasons);

	compose_answer(&answer, &ex);
	string_open(&lacks);
	tell_lacks(lacks.file, seen);
	string_close(&lacks);
	if (seen->opts->format == FORMAT_JSON)
		print_json(&ex, &answer, &lacks);
	else
		print_text(&ex, &answer, &lacks);
	/* Closing the source takes the kernel some grace periods. */
	fflush(stdout);

	free(answer.text);
	free(lacks.text);
	notes_free(&ex.notes);
	reasons_free(&ex.reasons);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		free(ex.accounts[s].cpus);
}

int explain_main(struct options *opts)
{
	struct observation seen = {};
	int err = observe(&seen, opts);

	if (!err)
		explain(&seen);
	observation_free(&seen);
	return err;
}
