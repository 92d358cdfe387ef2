/* SPDX-License-Identifier: GPL-2.0 */
/* Where one kernel keeps each thing that is read. All of it comes from BTF. */
#ifndef PSISCOPE_IMAGE_SCHEMA_H
#define PSISCOPE_IMAGE_SCHEMA_H

#include "btf.h"
#include "core/layout.h"

/* The largest structure that is copied whole. */
#define OBJECT_MAX	4096

/* Each part is looked up when first needed, so a gap spoils only its users. */
enum schema_part {
	SCHEMA_CPUS,
	SCHEMA_PSI,
	SCHEMA_CGROUPS,
	SCHEMA_TASKS,
	SCHEMA_RUNQUEUE,
	SCHEMA_TRIGGERS,
	SCHEMA_FILES,
};

/*
 * Members bear the kernel's names, and "whole" stands for the structure itself.
 * The enumerators are indexed by the core's enums, and are within their bounds.
 */
struct schema {
	u32 loaded;

	struct psiscope_layout states;
	int nr_states;
	int aggregators[PSISCOPE_NR_AGGREGATORS];
	int nr_aggregators;
	int counts[PSISCOPE_NR_COUNTS];
	int nr_counts;
	int css_online;

	struct member cpumask, key_enabled, sequence, tick_raw;
	struct {
		struct member next, prev;
	} list;
	struct {
		struct member cpu, idle, clock, lock, core_enabled;
		struct member curr, nr_running, nr_fair, cfs_tasks;
		struct member nr_rt, rt_queued, rt_bitmap, rt_lists, dl_bandwidth;
		struct dl_server {
			struct member bandwidth, attached;
		} server[2];
	} rq;
	struct {
		struct member whole, parent, enabled, pcpu, total, avg, avg_total;
		struct member avg_last_update, avg_next_update;
		struct member rtpoll_next_update, rtpoll_until;
		struct member owner[PSISCOPE_NR_AGGREGATORS];
		struct member triggers[PSISCOPE_NR_AGGREGATORS];
	} group;
	struct {
		struct member whole, seq, tasks, state_mask, state_start;
		struct member times, times_prev;
	} groupc;
	struct {
		struct member root, self, parent, flags, children, sibling;
		struct member kn, psi, id, name;
	} cgroup;
	struct {
		struct member tasks, signal, thread_head, thread_node;
		struct member pid, comm, cpu, psi_flags, cgroups, dfl_cgrp;
		struct member fair_node, rt_node, rt_group, throttle_node;
	} task;
	struct {
		struct member whole, node, group, state, threshold;
		struct member size, start_time, start_value, prev_growth;
		struct member last_event_time, pending_event, of;
	} trigger;
	struct {
		struct member tgid, leader, files, fdt, max_fds, fd;
		struct member private_data, seq_file, seq_private;
	} file;
};

/* Look up @part, unless that is done. Return 0, or the result of fail(). */
int schema_load(struct schema *schema, const struct btf *types, enum schema_part part);

#endif
