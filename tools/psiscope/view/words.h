/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The pieces that several views share. A tell_*() function writes sentences to a string: not yet
 * escaped, and each with a NUL after it. One that begins with spaces goes on from the one before.
 */
#ifndef PSISCOPE_WORDS_H
#define PSISCOPE_WORDS_H

#include "core/names.h"
#include "json.h"
#include "util/escape.h"
#include "util/util.h"
#include "view.h"

/* @text if @condition holds, and otherwise "". */
static inline const char *only_if(bool condition, const char *text)
{
	if (condition)
		return text;
	return "";
}

/* say.c */

/* End the sentence in @out with these words. */
PRINTF(2) void say(FILE *out, const char *fmt, ...);
/* In a closed string, the first sentence is the one after NULL, and NULL follows the last. */
const char *next_sentence(const struct string *sentences, const char *before);
/* Close, print and free them: each after @prefix, and all but the first after @indent too. */
void sentences_flush(struct string *sentences, const char *prefix, const char *indent);
/* Close and free them, and return how many rows they would take on a screen of 80 columns. */
size_t sentences_rows(struct string *sentences);
/* As sentences_flush(), but as an array. */
void sentences_flush_json(struct json *json, const char *key, struct string *sentences);

/* "nginx (4 processes), cc1 (short-lived) and 3 more", with no sentence's end. */
void name_parties(FILE *out, const struct parties *parties);
/* Its words, without ending the last sentence. It is about the @tasks of @subject, or of NULL. */
void word_fact(FILE *out, const struct fact *fact, const struct parties *tasks,
	       const struct cgroup *subject);
/* Each as a sentence, after @indent. */
void tell_facts(FILE *out, const char *indent, const struct facts *facts);

/* names.c */

/* By its unit, container or pod; or else by its path, or if that is long by the end of it. */
void name_cgroup(FILE *out, const struct cgroup *cgroup);
/* Whether that is anything but its path. */
bool has_short_name(const struct cgroup *cgroup);
/* As name_cgroup(), but the root is "the root cgroup", or as a sentence's subject "The system". */
void name_place(FILE *out, const struct cgroup *cgroup, bool is_subject);
/* Its path as @key, and the members "unit", "container" and "pod". */
void cgroup_json(struct json *json, const char *key, const struct cgroup *cgroup);

/* command.c: one line for sh, with no end. @advice has changes. */
void word_command(FILE *out, const struct advice *advice);

/* sentences.c: the names and sentences of everything that analysis can find. */
extern const struct cause_words {
	const char *name;
	const char *doing;
} cause_words[NR_CAUSES];
extern const struct use_words {
	const char *name;
	const char *words;
} use_words[NR_UNOWNED];
extern const char *const note_names[NR_NOTES];
extern const char *const fact_sentences[NR_FACT_KINDS];

/* reasons.c and reasons_json.c */

/* Who lost how much to what, and the decisive evidence or all of it. */
void tell_reason(FILE *out, const struct reason *reason, bool verbose);
/* The part of that after its first line, with @nr facts of the evidence. */
void tell_grounds(FILE *out, const struct reason *reason, size_t nr);
/* The stalls that follow from the first reason of @story. */
void tell_consequences(FILE *out, const struct story *story);
/* What to change, in a text about @subject. */
void tell_advice(FILE *out, const struct advices *all, const struct cgroup *subject);
/* Without an end. */
void word_advice(FILE *out, const struct advice *advice, const struct cgroup *subject);
/* The end of a line that has named a reason's kind: who stalled, and the limit or the culprit. */
void tell_briefly(FILE *out, const struct reason *reason);
/* A line for the largest reason of an episode, and for a second that has much of it. */
void tell_episode_reasons(FILE *out, const struct episode *episode);
void tell_note(FILE *out, const struct note *note);
/* Nothing, for no limit. */
void limit_json(struct json *json, const struct limit *limit);
void reasons_json(struct json *json, const struct reasons *reasons);
void remedies_json(struct json *json, const struct remedy *remedies, size_t nr);
void notes_json(struct json *json, const struct note *notes, size_t nr);

/* entries.c and entries_json.c */

/* For each kind of entry: its name, and what gives its first sentence, without an end. */
extern const struct entry_words {
	const char *name;
	void (*word)(FILE *out, const struct entry *entry);
} entry_words[NR_ENTRY_KINDS];

/* That sentence, and what cannot be left out after it; and then the rest. */
void tell_entry(FILE *out, const struct entry *entry);
void tell_entry_details(FILE *out, const struct entry *entry, bool verbose);
/* How often @entry was repeated, the last time at @until. */
void tell_repeats(FILE *out, const struct entry *entry, const char *until);
/* The limit or the culprit, as the words that follow the name of the cause; or nothing. */
void word_source_of(FILE *out, const struct reason *reason);
const char *kill_cause_name(enum kill_cause cause);
void entries_json(struct json *json, const char *key, const struct origin *origin,
		  const struct timeline *timeline);

/* explain_text.c: the first paragraph, which fits on a screen unless it is verbose. */
void tell_answer(FILE *out, const struct explained *all);

/* findings.c. The words are not yet escaped, and the caller frees them. */
char *finding_words(const struct finding *finding);
const char *finding_severity(const struct finding *finding);
void finding_json(struct json *json, const struct finding *finding);

/* budgets.c. OVER_BUDGET is the name of the error, and of its test in KTAP. */
#define OVER_BUDGET	"over-budget"
void budgets_print(const struct audit *audit, const char *prefix);
/* The members "budgets" and "leftovers"; and the elements for "findings". */
void budgets_json(struct json *json, const struct audit *audit);
void budgets_findings_json(struct json *json, const struct audit *audit);

/* origin.c */

/* Which source it is, what it cannot tell, and what a better one would. */
void tell_origin(FILE *out, const struct origin *origin);
/* Print those sentences, the first after @first, and each other after @later. */
void origin_print(FILE *out, const struct origin *origin, const char *first, const char *later);
/* Print them, after one for each thing that the kernel of @snap cannot tell. */
void origin_print_limits(const struct origin *origin, const struct psiscope_snapshot *snap);
/* Open a document, with the members that every one has. */
void origin_json(struct json *json, const struct origin *origin, const char *view);
/* "the system", or the path of the chosen cgroup. */
const char *origin_name(const struct origin *origin);

/* coverage.c. None of these gives anything for a source that is no recording. */

/* A moment, in a form that leads --since and --until back to it. */
struct word moment_word(const struct origin *origin, struct instant moment);
void tell_gap(FILE *out, const struct origin *origin, const struct gap *gap);
/* Whether @gap is among the few that hold the most stall, or else are longest. */
bool gap_is_told(const struct coverage *coverage, const struct gap *gap);
void tell_untold_gaps(FILE *out, const struct coverage *coverage);
/* A sentence on the times that are covered, and then those gaps. */
void tell_coverage(FILE *out, const struct origin *origin);
void coverage_print(const struct origin *origin, const char *prefix);
/* The members "offset_ns" and "start"; and those with "duration_ns". */
void moment_json(struct json *json, const struct origin *origin, struct instant moment);
void period_json(struct json *json, const struct origin *origin, struct instant from, u64 duration);
/* Those of the coverage, and "gaps". With @episodes, each hole has the stalls that it holds. */
void coverage_json(struct json *json, const struct origin *origin, const struct episodes *episodes);
/* Returns how many stalls @gap holds, and sets *@first to the worst. */
size_t held_in(const struct episodes *episodes, const struct gap *gap,
	       const struct episode **first);
/* The members of an episode. One that a hole holds has no @time. */
void episode_json(struct json *json, const struct origin *origin, const struct episode *episode,
		  bool time, bool reasons);

/* plot_axis.c: @fn takes each tick of the axis of time, in ns from the origin, with its label. */
typedef void plot_tick_fn(u64 at, const char *label, void *arg);
void plot_ticks(const struct picture *picture, plot_tick_fn *fn, void *arg);
/* When a plot that has a time of day begins. */
struct word plot_start(const struct picture *picture);

#endif
