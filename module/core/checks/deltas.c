// SPDX-License-Identifier: GPL-2.0
/* Deltas above the clamp: still pending in a snapshot, or seen by the watcher. */
#include "../delta.h"
#include "checks.h"

#define AGGREGATOR_FIELD						\
	PSISCOPE_FIELD("aggregator", aggregator, ENUM,			\
		       .names = psiscope_aggregator_names, .identifies = true)

static const char after_underflow[] =
	"Discount a jump of up to 4.29 s. The cure is a kernel that clamps deltas.";
static const char after_lateness[] =
	"Look for a starved kworker or a paused guest. Past 4.29 s, stall time is lost.";

static void find_underflows(struct psiscope_report *report, const struct psiscope_snapshot *snap,
			    const struct psiscope_cpu *cpu, u64 since, struct psiscope_finding *f)
{
	int s;

	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		u32 delta = psiscope_pending(cpu, f->aggregator, s);
		bool active = cpu->active & BIT(s);
		enum psiscope_verdict verdict;

		verdict = psiscope_judge(delta, snap->period_ns, since, snap->now);
		if (verdict == PSISCOPE_HONEST || s == PSISCOPE_IRQ_FULL)
			continue;

		/* A clock that trails makes any live time look too short. */
		if (verdict == PSISCOPE_LATE || (active && snap->clock != PSISCOPE_CLOCK_KERNEL)) {
			psiscope_report_doubt(report, f->check->kind, PSISCOPE_WHY_AMBIGUOUS);
			continue;
		}

		f->cpu = cpu->id;
		f->state = s;
		f->underflow.delta = (s64)delta - (1LL << 32);
		f->underflow.pending = delta;
		f->underflow.times = cpu->times[s];
		f->underflow.times_prev = cpu->times_prev[f->aggregator][s];
		f->underflow.live = active ? (u64)psiscope_live(cpu) : PSISCOPE_OMITTED;
		psiscope_report_finding(report, f);
	}
}

static void examine_underflow(struct psiscope_report *report, const struct psiscope_subject *of,
			      struct psiscope_finding *f)
{
	const struct psiscope_snapshot *snap = of->snap;
	enum psiscope_kind kind = f->check->kind;
	const struct psiscope_cpu *cpu;
	u64 since;

	f->time = snap->now;
	psiscope_for_each_cpu(cpu, snap) {
		for (f->aggregator = 0; f->aggregator < PSISCOPE_NR_AGGREGATORS; f->aggregator++) {
			if (!cpu->coherent)
				psiscope_report_skip(report, kind, PSISCOPE_WHY_TORN);
			else if (snap->unlocked & BIT(f->aggregator))
				psiscope_report_skip(report, kind, PSISCOPE_WHY_LOCK_HELD);
			else if (psiscope_sampled_since(snap, f->aggregator, &since))
				find_underflows(report, snap, cpu, since, f);
		}
	}
}

static const struct psiscope_field underflow_evidence[] = {
	PSISCOPE_CPU_FIELD,
	PSISCOPE_STATE_FIELD,
	AGGREGATOR_FIELD,
	PSISCOPE_FIELD("delta", underflow.delta, SIGNED),
	PSISCOPE_FIELD("pending", underflow.pending, NS),
	PSISCOPE_FIELD("times", underflow.times, NS),
	/* It stands still until the aggregation that takes the delta. */
	PSISCOPE_FIELD("times_prev", underflow.times_prev, NS, .identifies = true),
	PSISCOPE_FIELD("live", underflow.live, SIGNED, .optional = true),
	{}
};

const struct psiscope_check psiscope_check_underflow = {
	.kind		= PSISCOPE_FIND_UNDERFLOW,
	.name		= "underflow",
	.error		= true,
	.subject	= PSISCOPE_OF_GROUP,
	.examine	= examine_underflow,
	.evidence	= underflow_evidence,
	.meaning	= "the {state} delta of CPU {cpu} is {delta} ns, which the {aggregator} aggregator will see as {pending}",
	.next		= after_underflow,
};

/*
 * An old last_update alone is no fault: the aggregator stops while its group
 * is idle. It is late once a CPU has been busy for longer than the clamp
 * allows, and nobody has sampled that.
 */
static void examine_lateness(struct psiscope_report *report, const struct psiscope_subject *of,
			     struct psiscope_finding *f)
{
	const struct psiscope_snapshot *snap = of->snap;
	u64 limit = psiscope_clamp_ns(snap->period_ns);
	u64 elapsed = snap->now - snap->last_update;
	const struct psiscope_cpu *cpu;

	if (!snap->enabled)
		return;
	if (snap->unlocked & BIT(PSISCOPE_AVGS)) {
		psiscope_report_skip(report, f->check->kind, PSISCOPE_WHY_LOCK_HELD);
		return;
	}
	if (snap->now < snap->last_update || elapsed <= limit)
		return;

	psiscope_for_each_cpu(cpu, snap) {
		u32 busy = psiscope_pending(cpu, PSISCOPE_AVGS, PSISCOPE_NONIDLE);

		if (!cpu->coherent) {
			psiscope_report_skip(report, f->check->kind, PSISCOPE_WHY_TORN);
			continue;
		}
		/* The live time still tells once the delta has wrapped. */
		if (psiscope_live(cpu) <= (s64)limit &&
		    psiscope_judge(busy, snap->period_ns, snap->last_update,
				   snap->now) != PSISCOPE_LATE)
			continue;

		f->cpu = cpu->id;
		f->late.elapsed_ns = elapsed;
		f->late.pending = busy;
		f->late.clamp_ns = limit;
		psiscope_report_finding(report, f);
		return;
	}
}

static const struct psiscope_field late_evidence[] = {
	PSISCOPE_CPU_FIELD,
	PSISCOPE_FIELD("elapsed_ns", late.elapsed_ns, NS),
	PSISCOPE_FIELD("pending", late.pending, NS),
	PSISCOPE_FIELD("clamp_ns", late.clamp_ns, NS),
	{}
};

const struct psiscope_check psiscope_check_late = {
	.kind		= PSISCOPE_FIND_AGGREGATOR_LATE,
	.name		= "aggregator-late",
	.subject	= PSISCOPE_OF_GROUP,
	.examine	= examine_lateness,
	.evidence	= late_evidence,
	.meaning	= "CPU {cpu} is busy, and the averages have not been updated for {elapsed_ns}",
	.next		= after_lateness,
};

/* The watcher has judged the delta already. */
static void examine_event(struct psiscope_report *report, const struct psiscope_subject *of,
			  struct psiscope_finding *f)
{
	const struct psiscope_event *event = of->event;

	if (event->underflow != (f->check->kind == PSISCOPE_FIND_UNDERFLOW))
		return;
	f->time = event->time;
	f->cpu = event->cpu;
	f->state = event->state;
	f->aggregator = event->aggregator;
	f->event.seq = event->seq;
	f->event.delta = (s64)event->delta - (event->underflow ? 1LL << 32 : 0);
	f->event.added_ns = event->added_ns;
	f->event.tid = event->tid;
	memcpy(f->name, event->comm, sizeof(event->comm));
	psiscope_report_finding(report, f);
}

static const struct psiscope_field event_evidence[] = {
	PSISCOPE_FIELD("seq", event.seq, NUMBER, .identifies = true),
	PSISCOPE_FIELD("time", time, NS),
	PSISCOPE_CPU_FIELD,
	PSISCOPE_STATE_FIELD,
	AGGREGATOR_FIELD,
	PSISCOPE_FIELD("delta", event.delta, SIGNED),
	PSISCOPE_FIELD("added_ns", event.added_ns, NS),
	PSISCOPE_FIELD("tid", event.tid, NUMBER),
	PSISCOPE_FIELD("comm", name, NAME),
	{}
};

static const char event_meaning[] =
	"{comm} ({tid}) aggregated a {state} delta of {delta} ns on CPU {cpu}, and added {added_ns} to the total";

const struct psiscope_check psiscope_check_underflow_event = {
	.kind		= PSISCOPE_FIND_UNDERFLOW,
	.name		= "underflow",
	.error		= true,
	.subject	= PSISCOPE_OF_EVENT,
	.examine	= examine_event,
	.evidence	= event_evidence,
	.meaning	= event_meaning,
	.next		= after_underflow,
};

const struct psiscope_check psiscope_check_late_event = {
	.kind		= PSISCOPE_FIND_AGGREGATOR_LATE,
	.name		= "aggregator-late",
	.subject	= PSISCOPE_OF_EVENT,
	.examine	= examine_event,
	.evidence	= event_evidence,
	.meaning	= event_meaning,
	.next		= after_lateness,
};
