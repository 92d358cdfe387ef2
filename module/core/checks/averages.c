// SPDX-License-Identifier: GPL-2.0
#include "../decode.h"
#include "checks.h"

static void examine_averages(struct psiscope_report *report, const struct psiscope_subject *of,
			     struct psiscope_finding *f)
{
	const struct psiscope_snapshot *snap = of->snap;
	int w, s;

	if (snap->unlocked & BIT(PSISCOPE_AVGS)) {
		psiscope_report_skip(report, f->check->kind, PSISCOPE_WHY_LOCK_HELD);
		return;
	}

	for (w = 0; w < PSISCOPE_NR_WINDOWS; w++) {
		for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
			if (!(snap->states & BIT(s)) || snap->avg[w][s] <= PSISCOPE_AVG_MAX)
				continue;
			f->state = s;
			f->avg.window = w;
			f->avg.value = snap->avg[w][s];
			f->avg.max = PSISCOPE_AVG_MAX;
			psiscope_report_finding(report, f);
		}
	}
}

static const struct psiscope_field avg_evidence[] = {
	PSISCOPE_STATE_FIELD,
	PSISCOPE_FIELD("window", avg.window, ENUM, .names = psiscope_window_names,
		       .identifies = true),
	PSISCOPE_FIELD("value", avg.value, AVG),
	PSISCOPE_FIELD("max", avg.max, AVG),
	{}
};

const struct psiscope_check psiscope_check_avg_range = {
	.kind		= PSISCOPE_FIND_AVG_RANGE,
	.name		= "avg-range",
	.error		= true,
	.subject	= PSISCOPE_OF_GROUP,
	.examine	= examine_averages,
	.evidence	= avg_evidence,
	.meaning	= "avg{window} of {state} is {value}",
	.next		= "No aggregation gives this, so look for memory corruption, as with KASAN.",
};
