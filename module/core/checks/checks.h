/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A new check is a file here, a kind and its evidence in finding.h, and a row
 * of the table in check.c. Every output follows from those.
 */
#ifndef PSISCOPE_CORE_CHECKS_H
#define PSISCOPE_CORE_CHECKS_H

#include "../names.h"
#include "../report.h"

#define PSISCOPE_CPU_FIELD \
	PSISCOPE_FIELD("cpu", cpu, NUMBER, .identifies = true)
#define PSISCOPE_STATE_FIELD \
	PSISCOPE_FIELD("state", state, ENUM, .names = psiscope_state_names, .identifies = true)

extern const struct psiscope_check psiscope_check_underflow;
extern const struct psiscope_check psiscope_check_underflow_event;
extern const struct psiscope_check psiscope_check_late;
extern const struct psiscope_check psiscope_check_late_event;
extern const struct psiscope_check psiscope_check_task_count;
extern const struct psiscope_check psiscope_check_state_mask;
extern const struct psiscope_check psiscope_check_psi_bug;
extern const struct psiscope_check psiscope_check_avg_range;
extern const struct psiscope_check psiscope_check_stuck_sequence;
extern const struct psiscope_check psiscope_check_stuck_lock;
extern const struct psiscope_check psiscope_check_stale_trigger;
extern const struct psiscope_check psiscope_check_trigger_starved;
extern const struct psiscope_check psiscope_check_fast_poller;

/* Whether, over 100 reads or more, it has discarded 1% of the time that passed. */
bool psiscope_poller_fast(const struct psiscope_poller *poller);

#endif
