/* SPDX-License-Identifier: GPL-2.0 */
/* The table of checks, and the driver that the module and the command share. */
#ifndef PSISCOPE_CORE_CHECK_H
#define PSISCOPE_CORE_CHECK_H

#include "report.h"

/* One for each psiscope_kind, in that order; then further ones; then NULL. */
extern const struct psiscope_check *const psiscope_checks[];

/* Run every check that applies to a subject. */
void psiscope_examine(struct psiscope_report *report, const struct psiscope_subject *of);

/* The same, for a subject made of its type and further initialisers. */
#define PSISCOPE_EXAMINE(report, what, id, ...)				\
	psiscope_examine(report, &(const struct psiscope_subject) {	\
		.type = PSISCOPE_OF_##what, .cgroup = id, __VA_ARGS__	\
	})

/* Some subject of this type was out of reach: skip every check that needs it. */
void psiscope_unexamined(struct psiscope_report *report, enum psiscope_subject_type type,
			 enum psiscope_why why);

/* Bytes enough for the lines of all that one snapshot can prove. */
size_t psiscope_check_size(u32 nr_cpus);

/* Append the closing line of the "check" file. */
void psiscope_format_result(struct psiscope_text *text, const struct psiscope_report *report);

#endif
