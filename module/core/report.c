// SPDX-License-Identifier: GPL-2.0
#include "report.h"

const struct psiscope_reason psiscope_reasons[PSISCOPE_NR_WHYS] = {
	[PSISCOPE_EXAMINED] = { "examined", "it was examined" },
	[PSISCOPE_WHY_NO_DATA] = { "no-data", "the source lacks the data" },
	[PSISCOPE_WHY_LOCK_HELD] = { "lock-held", "an aggregator's lock was held" },
	[PSISCOPE_WHY_TORN] = { "torn", "a CPU was copied in the middle of an update" },
	[PSISCOPE_WHY_MOVING] = { "moving", "the data did not hold still" },
	[PSISCOPE_WHY_AMBIGUOUS] = { "ambiguous", "the evidence has another explanation" },
	[PSISCOPE_WHY_NO_ROOM] = { "no-room", "there was no memory left for it" },
	[PSISCOPE_WHY_NOT_WATCHED] = { "not-watched", "not every aggregation was watched" },
	[PSISCOPE_WHY_UNSTATED] = { "unstated", "the module's check gave no reason" },
};

void psiscope_report_finding(struct psiscope_report *report, const struct psiscope_finding *f)
{
	if (f->check->error)
		report->errors++;
	else
		report->warnings++;
	report->emit(f, report->arg);
}

void psiscope_report_skip(struct psiscope_report *report, enum psiscope_kind kind,
			  enum psiscope_why why)
{
	if (!report->skipped[kind])
		report->skipped[kind] = why;
}

void psiscope_report_doubt(struct psiscope_report *report, enum psiscope_kind kind,
			   enum psiscope_why why)
{
	report->undecided++;
	psiscope_report_skip(report, kind, why);
}

void psiscope_report_merge(struct psiscope_report *report, const struct psiscope_report *other)
{
	int kind;

	for (kind = 0; kind < PSISCOPE_NR_KINDS; kind++)
		psiscope_report_skip(report, kind, other->skipped[kind]);
	/* Both looks may have seen the same ones, so these do not add up. */
	if (other->unread > report->unread)
		report->unread = other->unread;
	if (other->undecided > report->undecided)
		report->undecided = other->undecided;
	if (other->groups > report->groups)
		report->groups = other->groups;
}

u32 psiscope_report_skipped(const struct psiscope_report *report)
{
	u32 kinds = 0;
	int kind;

	for (kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		if (report->skipped[kind])
			kinds |= BIT(kind);
	}
	return kinds;
}

const char *psiscope_report_status(const struct psiscope_report *report)
{
	if (report->errors)
		return "failed";
	return psiscope_report_skipped(report) ? "incomplete" : "ok";
}

void psiscope_append_finding(const struct psiscope_finding *f, void *text)
{
	psiscope_format_finding(text, f);
}
