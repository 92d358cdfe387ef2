// SPDX-License-Identifier: GPL-2.0
/*
 * Two faults of unprivileged triggers, which can leave the same numbers behind.
 *
 * Stale: the kernel seeds a new window from total[PSI_POLL] and judges it
 * against total[PSI_AVGS], so stall from before the trigger counts as new.
 *
 * Starved: only the worker judges triggers, and only when it updates the
 * averages. A reader that comes first updates them without judging any.
 *
 * Either way the window holds enough stall to fire, and has not. They differ
 * in when the averages took that stall: before the trigger was armed, or after.
 */
#include "../aggregate.h"
#include "../delta.h"
#include "checks.h"

static bool first_window(const struct psiscope_trigger *t)
{
	return !t->prev_growth;
}

/* Whether the averages have taken enough stall that the worker would fire it. */
static bool window_full(const struct psiscope_trigger *t)
{
	return t->avg_total >= t->window_value && t->avg_total - t->window_value >= t->threshold;
}

static bool starved(const struct psiscope_trigger *t, const struct psiscope_snapshot *snap)
{
	/* Had the worker seen a full window since, it would have moved one of these. */
	u64 judged = t->last_event > t->window_start ? t->last_event : t->window_start;
	u64 taken_by_then = judged;

	/* The worker delivers a deferred event at its first update that is late enough. */
	if (t->pending)
		return snap && snap->last_update <= t->now &&
		       snap->last_update >= t->last_event + t->window;
	if (!window_full(t))
		return false;

	/* The averages take no more stall than time passes. */
	if (!first_window(t))
		taken_by_then = t->window_value + (judged - t->window_start);
	if (t->avg_total > taken_by_then)
		return true;
	return snap && snap->avg_total[t->state] <= t->avg_total &&
	       psiscope_averaged_after(snap, t->state, judged);
}

static enum psiscope_answer stale(const struct psiscope_trigger *t,
				  const struct psiscope_snapshot *snap)
{
	u64 growth = t->total[PSISCOPE_AVGS] - t->window_value;

	if (!first_window(t))
		return PSISCOPE_NO;
	/* A seed ahead of the total is wrong if one aggregation can't catch up. */
	if (t->window_value > t->total[PSISCOPE_AVGS])
		return -growth > U32_MAX ? PSISCOPE_YES : PSISCOPE_NO;
	if (growth > t->now - t->window_start + PSISCOPE_SLACK_NS)
		return PSISCOPE_YES;

	if (t->last_event || t->pending || !window_full(t))
		return PSISCOPE_NO;
	if (!snap || snap->avg_total[t->state] != t->avg_total)
		return PSISCOPE_UNKNOWN;
	if (snap->last_update <= t->window_start ||
	    (!t->window_value && psiscope_averaged_before(snap, t->state, t->window_start)))
		return PSISCOPE_YES;
	return PSISCOPE_UNKNOWN;
}

/* A starved trigger may have a stale seed too, but starvation is what silences it. */
static void examine_trigger(struct psiscope_report *report, const struct psiscope_subject *of,
			    struct psiscope_finding *f)
{
	const struct psiscope_trigger *t = of->trigger;
	const struct psiscope_snapshot *snap = of->snap;
	enum psiscope_kind kind = PSISCOPE_FIND_TRIGGER_STARVED;
	enum psiscope_answer answer = PSISCOPE_YES;

	if (t->aggregator != PSISCOPE_AVGS)
		return;
	if (snap && snap->unlocked & BIT(PSISCOPE_AVGS))
		snap = NULL;
	if (!starved(t, snap)) {
		kind = PSISCOPE_FIND_STALE_TRIGGER;
		answer = stale(t, snap);
	}

	if (answer == PSISCOPE_UNKNOWN && f->check->kind == kind)
		psiscope_report_doubt(report, kind, PSISCOPE_WHY_AMBIGUOUS);
	else if (answer == PSISCOPE_UNKNOWN)
		psiscope_report_skip(report, f->check->kind, PSISCOPE_WHY_AMBIGUOUS);
	if (answer != PSISCOPE_YES || f->check->kind != kind)
		return;

	f->state = t->state;
	f->trigger.threshold_ns = t->threshold;
	f->trigger.window_ns = t->window;
	f->trigger.window_value = t->window_value;
	f->trigger.total_poll = t->total[PSISCOPE_POLL];
	f->trigger.total_avgs = t->total[PSISCOPE_AVGS];
	f->trigger.age_ns = t->now - t->window_start;
	psiscope_report_finding(report, f);
}

#define LIMIT_FIELD(name)	PSISCOPE_FIELD(#name, trigger.name, NS, .identifies = true)

static const struct psiscope_field stale_evidence[] = {
	PSISCOPE_STATE_FIELD,
	LIMIT_FIELD(threshold_ns),
	LIMIT_FIELD(window_ns),
	PSISCOPE_FIELD("window_value", trigger.window_value, NS),
	PSISCOPE_FIELD("total_poll", trigger.total_poll, NS),
	PSISCOPE_FIELD("total_avgs", trigger.total_avgs, NS),
	PSISCOPE_FIELD("age_ns", trigger.age_ns, NS),
	{}
};

const struct psiscope_check psiscope_check_stale_trigger = {
	.kind		= PSISCOPE_FIND_STALE_TRIGGER,
	.name		= "stale-trigger",
	.subject	= PSISCOPE_OF_TRIGGER,
	.examine	= examine_trigger,
	.evidence	= stale_evidence,
	.meaning	= "a {state} trigger ({threshold_ns} in {window_ns}) counts stall from before it was armed: its window was seeded from total[PSI_POLL], {window_value}, and is judged against total[PSI_AVGS], {total_avgs}",
	.next		= "Ignore its first event, or arm it with CAP_SYS_RESOURCE.",
};

static const char *const starved_remedy[] = {
	"read-less-often-or-arm-with-CAP_SYS_RESOURCE", NULL
};

static const struct psiscope_field starved_evidence[] = {
	PSISCOPE_STATE_FIELD,
	LIMIT_FIELD(threshold_ns),
	LIMIT_FIELD(window_ns),
	PSISCOPE_FIELD("window_value", trigger.window_value, NS),
	PSISCOPE_FIELD("total_avgs", trigger.total_avgs, NS),
	PSISCOPE_FIELD("age_ns", trigger.age_ns, NS),
	PSISCOPE_FIELD("remedy", trigger.remedy, ENUM, .names = starved_remedy),
	{}
};

const struct psiscope_check psiscope_check_trigger_starved = {
	.kind		= PSISCOPE_FIND_TRIGGER_STARVED,
	.name		= "trigger-starved",
	.subject	= PSISCOPE_OF_TRIGGER,
	.examine	= examine_trigger,
	.evidence	= starved_evidence,
	.meaning	= "a {state} trigger ({threshold_ns} in {window_ns}) has missed an event: a reader of the pressure files took the update in which the kernel's worker would have fired it",
	.next		= "Read that group's pressure files less often, or arm it with CAP_SYS_RESOURCE.",
};
