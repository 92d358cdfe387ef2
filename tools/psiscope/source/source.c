// SPDX-License-Identifier: GPL-2.0
#include "core/check.h"
#include "source.h"

const char *const source_via_names[NR_VIAS + 1] = {
	[VIA_MODULE]	= "module",
	[VIA_KCORE]	= "kcore",
	[VIA_FILES]	= "files",
	[VIA_IMAGE]	= "image",
	[VIA_RECORDING]	= "recording",
	[VIA_SNAPSHOT]	= "snapshot",
};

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
