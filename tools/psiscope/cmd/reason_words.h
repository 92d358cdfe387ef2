/* SPDX-License-Identifier: GPL-2.0 */
/* Reasons and notes, in words and in JSON. */
#ifndef PSISCOPE_REASON_WORDS_H
#define PSISCOPE_REASON_WORDS_H

#include "analysis/notes.h"
#include "sentences.h"

/* "load-cpu (412), cc1 (short-lived) and 3 more"; with no sentence's end. */
void name_parties(FILE *out, const struct parties *parties);

/* A cgroup's path, or "id N" if the scene has not met it. It lasts until the next call. */
const char *cgroup_name(const struct scene *scene, u64 cgroup);

/* Who lost how much to what, the first of the evidence or all of it, and what to change. */
void tell_reason(FILE *out, const struct scene *scene, const struct reason *reason, bool verbose);
/* One line: its part of @whole ns, its kind, who stalled, and the limit or the culprit. */
void tell_briefly(FILE *out, const struct scene *scene, const struct reason *reason, u64 whole);
void tell_note(FILE *out, const struct scene *scene, const struct note *note);

/* The sentences that prove a reason, or say why nothing does; at least one. */
void tell_evidence(FILE *out, const struct scene *scene, const struct reason *reason);

/* The file of a cause's limit, and what is in it. The latter lasts until the next call. */
extern const char *const limit_files[];
const char *limit_value(const struct cause *cause);

extern const char *const cause_names[NR_CAUSES];
extern const char *const note_names[NR_NOTES];

/* The members "reasons" and "notes". */
void reasons_json(const struct scene *scene, const struct reasons *reasons);
void notes_json(const struct scene *scene, const struct notes *notes);

#endif
