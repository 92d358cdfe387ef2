// SPDX-License-Identifier: GPL-2.0
#include "core/check.h"
#include "source.h"
#include "util/util.h"

const char *const source_via_names[NR_VIAS + 1] = {
	[VIA_MODULE]	= "module",
	[VIA_KCORE]	= "kcore",
	[VIA_FILES]	= "files",
	[VIA_IMAGE]	= "image",
	[VIA_RECORDING]	= "recording",
	[VIA_SNAPSHOT]	= "snapshot",
};

/* The number of live sources that would tell more, which are the first so many. */
static int source_nr_better(const struct source *src)
{
	if (src->rounded && !src->ops->frame)
		return VIA_FILES;
	if (source_origin(src) < NR_LIVE_VIAS)
		return (int)source_origin(src);
	return 0;
}

struct origin source_describe(const struct source *src, const struct psiscope_group *group,
			      char *const why_not[NR_LIVE_VIAS])
{
	const char *adds[VIA_FILES] = {
		[VIA_MODULE]	= "each task's stalls, locked copies and the watcher",
		[VIA_KCORE]	= "raw values, CPUs, tasks and checks",
	};
	struct origin origin = {
		.group = *group,
		.system = group->id == PSISCOPE_ROOT_CGROUP,
		.via = source_via_names[src->via],
		.stalls_via = stalls_via_names[src->stalls_via],
		.release = src->release,
		.live = src->kind == SOURCE_LIVE,
		.replay = src->kind == SOURCE_REPLAY,
		.flight = src->ops->frame,
		.rounded = src->rounded,
		.disturbs = src->via == VIA_FILES,
		.contained = src->contained,
		.watched = src->watched,
		.cut = src->cut,
		.removed = src->removed,
		.unreadable = src->unreadable,
		.irq_accounting = src->irq_accounting,
		.began = src->began,
		.clock = &src->clock,
	};

	if (src->stalls_via != STALLS_BY_NONE)
		adds[VIA_MODULE] = "locked copies and the watcher";
	if (source_origin(src) != src->via)
		origin.recorded_via = source_via_names[source_origin(src)];
	for (int via = source_nr_better(src) - 1; via >= 0; via--)
		origin.better[origin.nr_better++] =
			(struct better_source){ source_via_names[via], adds[via], why_not[via] };
	return origin;
}

static int capture_group(const struct psiscope_group *group, const struct psiscope_snapshot *snap,
			 void *groups)
{
	captures_add(groups, group, snap);
	return 0;
}

int source_capture(struct source *src, struct captures *groups)
{
	int err = src->ops->groups(src, capture_group, groups);

	captures_sort(groups);
	return err;
}

static int examine_group(const struct psiscope_group *group,
			 const struct psiscope_snapshot *snap, void *report)
{
	PSISCOPE_EXAMINE(report, GROUP, group->id, .snap = snap);
	return 0;
}

static void examine_trigger(const struct psiscope_trigger *trigger,
			    const struct psiscope_snapshot *snap, void *report)
{
	PSISCOPE_EXAMINE(report, TRIGGER, trigger->cgroup, .snap = snap, .trigger = trigger);
}

static void examine_count(const struct psiscope_recounted *count, void *report)
{
	PSISCOPE_EXAMINE(report, COUNT, count->cgroup, .count = count);
}

static int walked(struct psiscope_report *report, enum psiscope_subject_type type, int result)
{
	if (result != SOURCE_PARTIAL)
		return result;
	psiscope_unexamined(report, type, PSISCOPE_WHY_MOVING);
	return 0;
}

int source_examine(struct source *src, struct psiscope_report *report)
{
	const struct source_ops *ops = src->ops;
	bool verdict = src->gives & SOURCE_VERDICT;

	/* The module runs these checks itself. A saved verdict is of another moment. */
	if (verdict && src->kind == SOURCE_LIVE)
		return ops->verdict(src, report);

	if (ops->groups(src, examine_group, report) ||
	    (src->gives & SOURCE_TRIGGERS &&
	     walked(report, PSISCOPE_OF_TRIGGER, ops->triggers(src, examine_trigger, report))) ||
	    (src->gives & SOURCE_COUNTS &&
	     walked(report, PSISCOPE_OF_COUNT, ops->counts(src, examine_count, report))))
		return -1;
	if (!verdict || src->psi_bug == PSISCOPE_YES)
		PSISCOPE_EXAMINE(report, KERNEL, PSISCOPE_ROOT_CGROUP, .psi_bug = src->psi_bug);
	if (verdict)
		return ops->verdict(src, report);

	if (!(src->gives & SOURCE_TRIGGERS))
		psiscope_unexamined(report, PSISCOPE_OF_TRIGGER, PSISCOPE_WHY_NO_DATA);
	if (!(src->gives & SOURCE_COUNTS)) {
		psiscope_unexamined(report, PSISCOPE_OF_COUNT, PSISCOPE_WHY_NO_DATA);
		psiscope_unexamined(report, PSISCOPE_OF_POLLER, PSISCOPE_WHY_NO_DATA);
	}
	return 0;
}
