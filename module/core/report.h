/* SPDX-License-Identifier: GPL-2.0 */
/* What the checks have found, and what they could not tell. */
#ifndef PSISCOPE_CORE_REPORT_H
#define PSISCOPE_CORE_REPORT_H

#include "finding.h"

/* Why a kind of fault was not looked for everywhere. */
enum psiscope_why {
	PSISCOPE_EXAMINED,
	PSISCOPE_WHY_NO_DATA,
	PSISCOPE_WHY_LOCK_HELD,
	PSISCOPE_WHY_TORN,
	PSISCOPE_WHY_MOVING,
	PSISCOPE_WHY_AMBIGUOUS,
	PSISCOPE_WHY_NO_ROOM,
	PSISCOPE_WHY_NOT_WATCHED,
	PSISCOPE_WHY_UNSTATED,
	PSISCOPE_NR_WHYS,
};

extern const struct psiscope_reason {
	const char *name;
	const char *meaning;
} psiscope_reasons[PSISCOPE_NR_WHYS];

/**
 * struct psiscope_report - a check under way; start it zeroed, with @emit set
 * @emit: takes each finding, which lasts only for the call
 * @arg: its argument
 * @errors: findings that prove a fault
 * @unread: further errors, which a saved result counts but does not list
 * @warnings: findings that explain a strange number
 * @undecided: suspicions that could be neither proven nor dismissed
 * @groups: the snapshots examined
 * @skipped: for each psiscope_kind, the first reason that left a gap
 */
struct psiscope_report {
	void (*emit)(const struct psiscope_finding *f, void *arg);
	void *arg;
	u32 errors;
	u32 unread;
	u32 warnings;
	u32 undecided;
	u32 groups;
	enum psiscope_why skipped[PSISCOPE_NR_KINDS];
};

void psiscope_report_finding(struct psiscope_report *report, const struct psiscope_finding *f);

/* Some place was not looked at for this kind of fault. */
void psiscope_report_skip(struct psiscope_report *report, enum psiscope_kind kind,
			  enum psiscope_why why);

/* The same, where there is cause for suspicion. */
void psiscope_report_doubt(struct psiscope_report *report, enum psiscope_kind kind,
			   enum psiscope_why why);

/* Take over all but the findings from another look at the same system. */
void psiscope_report_merge(struct psiscope_report *report, const struct psiscope_report *other);

/* A bit per psiscope_kind that was skipped anywhere. */
u32 psiscope_report_skipped(const struct psiscope_report *report);

/* "failed", "incomplete" or "ok". */
const char *psiscope_report_status(const struct psiscope_report *report);

/* An @emit that appends each finding's line to the psiscope_text at @text. */
void psiscope_append_finding(const struct psiscope_finding *f, void *text);

#endif
