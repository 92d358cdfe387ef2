// SPDX-License-Identifier: GPL-2.0
#include "check.h"
#include "checks/checks.h"

/* The findings of a snapshot are all well short of PSISCOPE_LINE_MAX. */
#define FINDING_MAX	256

const struct psiscope_check *const psiscope_checks[] = {
	[PSISCOPE_FIND_UNDERFLOW]	= &psiscope_check_underflow,
	[PSISCOPE_FIND_TASK_COUNT]	= &psiscope_check_task_count,
	[PSISCOPE_FIND_STATE_MASK]	= &psiscope_check_state_mask,
	[PSISCOPE_FIND_AVG_RANGE]	= &psiscope_check_avg_range,
	[PSISCOPE_FIND_PSI_BUG]		= &psiscope_check_psi_bug,
	[PSISCOPE_FIND_STUCK_SEQUENCE]	= &psiscope_check_stuck_sequence,
	[PSISCOPE_FIND_STUCK_LOCK]	= &psiscope_check_stuck_lock,
	[PSISCOPE_FIND_AGGREGATOR_LATE]	= &psiscope_check_late,
	[PSISCOPE_FIND_STALE_TRIGGER]	= &psiscope_check_stale_trigger,
	[PSISCOPE_FIND_FAST_POLLER]	= &psiscope_check_fast_poller,
	[PSISCOPE_FIND_TRIGGER_STARVED]	= &psiscope_check_trigger_starved,
	[PSISCOPE_NR_KINDS]		= &psiscope_check_underflow_event,
	&psiscope_check_late_event,
	NULL
};

void psiscope_examine(struct psiscope_report *report, const struct psiscope_subject *of)
{
	const struct psiscope_check *const *check;
	struct psiscope_finding blank;

	report->groups += of->type == PSISCOPE_OF_GROUP;
	for (check = psiscope_checks; *check; check++) {
		if ((*check)->subject != of->type)
			continue;
		memset(&blank, 0, sizeof(blank));
		blank.check = *check;
		blank.cgroup = of->cgroup;
		(*check)->examine(report, of, &blank);
	}
}

void psiscope_unexamined(struct psiscope_report *report, enum psiscope_subject_type type,
			 enum psiscope_why why)
{
	const struct psiscope_check *const *check;

	for (check = psiscope_checks; *check; check++) {
		if ((*check)->subject == type)
			psiscope_report_skip(report, (*check)->kind, why);
	}
}

size_t psiscope_check_size(u32 nr_cpus)
{
	size_t per_cpu = PSISCOPE_NR_AGGREGATORS * PSISCOPE_NR_STATES + 1;
	size_t once = PSISCOPE_NR_WINDOWS * PSISCOPE_NR_STALLS + 2;

	return (once + nr_cpus * per_cpu) * FINDING_MAX;
}

void psiscope_format_result(struct psiscope_text *text, const struct psiscope_report *report)
{
	const char *kinds[PSISCOPE_NR_KINDS + 1] = {}, *whys[PSISCOPE_NR_KINDS + 1] = {};
	u32 skipped = psiscope_report_skipped(report);
	int kind;

	for (kind = 0; kind < PSISCOPE_NR_KINDS; kind++) {
		kinds[kind] = psiscope_checks[kind]->name;
		whys[kind] = psiscope_reasons[report->skipped[kind]].name;
	}

	psiscope_put(text, "result");
	psiscope_pair_string(text, "status", psiscope_report_status(report));
	psiscope_pair_u64(text, "errors", report->errors);
	psiscope_pair_u64(text, "warnings", report->warnings);
	psiscope_pair_u64(text, "undecided", report->undecided);
	psiscope_pair_u64(text, "groups", report->groups);
	if (skipped) {
		psiscope_pair_bits(text, "skipped", skipped, kinds);
		psiscope_pair_bits(text, "why", skipped, whys);
	}
	psiscope_put_char(text, '\n');
}
