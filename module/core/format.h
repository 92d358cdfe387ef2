/* SPDX-License-Identifier: GPL-2.0 */
/* The text of a snapshot: see Documentation/debugfs.rst. */
#ifndef PSISCOPE_CORE_FORMAT_H
#define PSISCOPE_CORE_FORMAT_H

#include "snapshot.h"
#include "text.h"

/**
 * psiscope_format_size() - room enough for any text of a snapshot
 * @nr_cpus: its number of CPUs
 *
 * Return: bytes.
 */
size_t psiscope_format_size(u32 nr_cpus);

/* A whole snapshot, and the three parts of it that have a file each. */
void psiscope_format_snapshot(struct psiscope_text *text,
			      const struct psiscope_snapshot *snap);
void psiscope_format_total(struct psiscope_text *text,
			   const struct psiscope_snapshot *snap);
void psiscope_format_avg(struct psiscope_text *text,
			 const struct psiscope_snapshot *snap);
void psiscope_format_percpu(struct psiscope_text *text,
			    const struct psiscope_snapshot *snap);

/**
 * psiscope_format_stall() - one line of a pressure file, after "some" or "full"
 * @text: the text
 * @snap: the group, usually after psiscope_aggregate()
 * @state: the stall
 * @system: whether the group is psi_system, whose cpu_full the kernel hides
 */
void psiscope_format_stall(struct psiscope_text *text,
			   const struct psiscope_snapshot *snap,
			   enum psiscope_state state, bool system);

/**
 * psiscope_format_pressure() - every such line, each after its state's name
 * @text: the text
 * @snap: the group, usually after psiscope_aggregate()
 * @system: whether the group is psi_system
 */
void psiscope_format_pressure(struct psiscope_text *text,
			      const struct psiscope_snapshot *snap,
			      bool system);

#endif
