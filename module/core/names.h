/* SPDX-License-Identifier: GPL-2.0 */
/* The words that stand for the core's enums in text. Each list ends in NULL. */
#ifndef PSISCOPE_CORE_NAMES_H
#define PSISCOPE_CORE_NAMES_H

#include "snapshot.h"
#include "text.h"

/* The states, then "oncpu". */
extern const char *const psiscope_state_names[];
/* The task counts, then "oncpu". */
extern const char *const psiscope_flag_names[];
extern const char *const psiscope_aggregator_names[];
extern const char *const psiscope_window_names[];
extern const char *const psiscope_wait_names[];
extern const char *const psiscope_answer_names[];
extern const char *const psiscope_clock_names[];

/* The states again, for psiscope_pair_row(), and with no end mark. */
extern const struct psiscope_key psiscope_state_keys[PSISCOPE_NR_STATES];

#endif
