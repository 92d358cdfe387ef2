/* SPDX-License-Identifier: GPL-2.0 */
/* Findings and their evidence: see Documentation/debugfs.rst. */
#ifndef PSISCOPE_CORE_CHECK_H
#define PSISCOPE_CORE_CHECK_H

#include "records.h"

enum psiscope_finding {
	/* Errors */
	PSISCOPE_FIND_UNDERFLOW,
	PSISCOPE_FIND_TASK_COUNT,
	PSISCOPE_FIND_STATE_MASK,
	PSISCOPE_FIND_AVG_RANGE,
	PSISCOPE_FIND_PSI_BUG,
	PSISCOPE_FIND_STUCK_SEQUENCE,
	PSISCOPE_FIND_STUCK_LOCK,
	/* Warnings */
	PSISCOPE_FIND_AGGREGATOR_LATE,
	PSISCOPE_FIND_STALE_TRIGGER,
	PSISCOPE_FIND_FAST_POLLER,
};

/* Ends in NULL. */
extern const char *const psiscope_finding_names[];

/**
 * struct psiscope_report - a check under way; start it zeroed, with @text set
 * @text: where each finding's line goes
 * @errors: findings that prove a fault
 * @warnings: findings that explain a strange number
 * @undecided: suspicions that could be neither proven nor dismissed
 * @groups: the snapshots checked
 * @skipped: a bit per psiscope_finding that could not be looked for everywhere
 */
struct psiscope_report {
	struct psiscope_text *text;
	u32 errors;
	u32 warnings;
	u32 undecided;
	u32 groups;
	u32 skipped;
};

/**
 * psiscope_check_size() - room enough for the findings of one snapshot
 * @nr_cpus: its number of CPUs
 *
 * Return: bytes.
 */
size_t psiscope_check_size(u32 nr_cpus);

/**
 * psiscope_check_snapshot() - report all that one snapshot proves
 * @report: the report
 * @snap: the snapshot
 * @cgroup: the id of its cgroup
 */
void psiscope_check_snapshot(struct psiscope_report *report,
			     const struct psiscope_snapshot *snap, u64 cgroup);

/**
 * psiscope_check_trigger() - report a window seeded from the wrong total
 * @report: the report
 * @trigger: the trigger
 */
void psiscope_check_trigger(struct psiscope_report *report,
			    const struct psiscope_trigger *trigger);

/**
 * psiscope_poller_fast() - whether a poller reads often enough to do harm
 * @poller: the poller
 *
 * Return: true if, over a hundred reads or more, it has discarded a hundredth
 * of the time that passed.
 */
bool psiscope_poller_fast(const struct psiscope_poller *poller);

/**
 * psiscope_check_poller() - report a poller if it is a fast one
 * @report: the report
 * @poller: the poller
 */
void psiscope_check_poller(struct psiscope_report *report,
			   const struct psiscope_poller *poller);

/**
 * psiscope_check_psi_bug() - report that the kernel has warned of itself
 * @report: the report
 * @psi_bug: whether its psi_bug is set
 */
void psiscope_check_psi_bug(struct psiscope_report *report,
			    enum psiscope_answer psi_bug);

/**
 * psiscope_report_task_count() - report a mismatch that the caller has proven
 * @report: the report
 * @cgroup: the id of the group's cgroup
 * @cpu: the CPU
 * @count: the counter
 * @value: its value
 * @holders: how many tasks hold its flag
 */
void psiscope_report_task_count(struct psiscope_report *report, u64 cgroup,
				u32 cpu, enum psiscope_count count, u32 value,
				u32 holders);

/**
 * psiscope_report_result() - write the closing line
 * @report: the report
 */
void psiscope_report_result(struct psiscope_report *report);

#endif
