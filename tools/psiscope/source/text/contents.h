/* SPDX-License-Identifier: GPL-2.0 */
/* What a saved file holds. */
#ifndef PSISCOPE_CONTENTS_H
#define PSISCOPE_CONTENTS_H

#include "core/report.h"

struct saved_group {
	struct psiscope_group group;
	struct psiscope_snapshot *snap;
};

/**
 * struct contents - start it zeroed; each array has its length in nr_*
 * @groups: after contents_sort(), by rising id, which puts parents first
 * @tasks: from ``tasks``
 * @triggers: from ``triggers``
 * @findings: from ``check``
 * @events: the lines of ``events``
 * @unreadable_triggers: whether ``triggers`` has passed over a list
 * @checked: whether there is a result of ``check``
 * @result: the gaps and the unlisted errors of those results
 * @psi_bug: whether ``info`` says that it is set
 * @unread_line: as in struct source
 */
struct contents {
	struct saved_group *groups;
	struct psiscope_task *tasks;
	struct psiscope_trigger *triggers;
	struct psiscope_finding *findings;
	char **events;
	size_t nr_groups, nr_tasks, nr_triggers, nr_findings, nr_events;
	bool unreadable_triggers;
	bool checked;
	struct psiscope_report result;
	bool psi_bug;
	u64 unread_line;
};

/* Keeps a copy of both. */
void contents_add_group(struct contents *has, const struct psiscope_group *group,
			const struct psiscope_snapshot *snap);
void contents_sort(struct contents *has);

/* NULL if there is none of that cgroup. */
const struct psiscope_snapshot *contents_snapshot(const struct contents *has, u64 cgroup);

void contents_free(struct contents *has);

#endif
