/* SPDX-License-Identifier: GPL-2.0 */
/* What this kernel lacks, and why. */
#ifndef PSISCOPE_ABSENCE_H
#define PSISCOPE_ABSENCE_H

enum psiscope_feature {
	PSISCOPE_HAS_ALWAYS,
	PSISCOPE_HAS_PSI,
	PSISCOPE_HAS_IRQ,
	PSISCOPE_HAS_CGROUPS,
	PSISCOPE_HAS_WATCH,
	PSISCOPE_HAS_STALLS,
};

/* A one-word reason followed by the remedy, or NULL if @feature is present. */
const char *psiscope_absence(enum psiscope_feature feature);

#endif
