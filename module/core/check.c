// SPDX-License-Identifier: GPL-2.0
#include "check.h"
#include "decode.h"
#include "delta.h"
#include "names.h"

#define FAST_POLLER_READS	100
#define FAST_POLLER_SHARE	100
/* The findings of a snapshot are all well short of PSISCOPE_LINE_MAX. */
#define FINDING_MAX		256

const char *const psiscope_finding_names[] = {
	"underflow", "task-count", "state-mask", "avg-range", "psi-bug",
	"stuck-sequence", "stuck-lock", "aggregator-late", "stale-trigger",
	"fast-poller", NULL
};

size_t psiscope_check_size(u32 nr_cpus)
{
	size_t per_cpu = PSISCOPE_NR_AGGREGATORS * PSISCOPE_NR_STATES + 1;
	size_t once = PSISCOPE_NR_WINDOWS * PSISCOPE_NR_STALLS + 2;

	return (once + nr_cpus * per_cpu) * FINDING_MAX;
}

/* Count a finding and begin its line, which the caller goes on with. */
static struct psiscope_text *found(struct psiscope_report *report,
				   enum psiscope_finding finding, u64 cgroup)
{
	bool error = finding < PSISCOPE_FIND_AGGREGATOR_LATE;
	struct psiscope_text *text = report->text;

	if (error)
		report->errors++;
	else
		report->warnings++;
	psiscope_put(text, psiscope_finding_names[finding]);
	psiscope_pair_string(text, "severity", error ? "error" : "warning");
	psiscope_pair_u64(text, "cgroup", cgroup);
	return text;
}

static void check_underflow(struct psiscope_report *report,
			    const struct psiscope_snapshot *snap, u64 cgroup,
			    const struct psiscope_cpu *cpu, int aggregator)
{
	struct psiscope_text *text;
	u64 since;
	int s;

	if (snap->unlocked & BIT(aggregator) ||
	    !psiscope_sampled_since(snap, aggregator, &since))
		return;

	for (s = 0; s < PSISCOPE_NR_STATES; s++) {
		u32 delta = psiscope_pending(cpu, aggregator, s);
		enum psiscope_verdict verdict;

		verdict = psiscope_judge(delta, snap->period_ns, since, snap->now);
		if (verdict == PSISCOPE_HONEST || s == PSISCOPE_IRQ_FULL)
			continue;

		/* A clock that trails makes any live time look too short. */
		if (verdict == PSISCOPE_LATE ||
		    (snap->clock != PSISCOPE_CLOCK_KERNEL && cpu->active & BIT(s))) {
			report->undecided++;
			continue;
		}

		text = found(report, PSISCOPE_FIND_UNDERFLOW, cgroup);
		psiscope_pair_u64(text, "cpu", cpu->id);
		psiscope_pair_string(text, "state", psiscope_state_names[s]);
		psiscope_pair_string(text, "aggregator",
				     psiscope_aggregator_names[aggregator]);
		psiscope_pair_s64(text, "delta", (s64)delta - (1LL << 32));
		psiscope_pair_u64(text, "pending", delta);
		psiscope_pair_u64(text, "times", cpu->times[s]);
		psiscope_pair_u64(text, "times_prev", cpu->times_prev[aggregator][s]);
		if (cpu->active & BIT(s))
			psiscope_pair_s64(text, "live", psiscope_live(cpu));
		psiscope_put_char(text, '\n');
	}
}

/* The active states that follow from a CPU's task counts. */
static u32 implied_states(const struct psiscope_cpu *cpu)
{
	u32 oncpu = !!(cpu->active & BIT(PSISCOPE_ONCPU));
	u32 running = cpu->tasks[PSISCOPE_RUNNING];
	bool io = cpu->tasks[PSISCOPE_IOWAIT];
	bool mem = cpu->tasks[PSISCOPE_MEMSTALL];
	bool productive = running != cpu->tasks[PSISCOPE_MEMSTALL_RUNNING];

	return io << PSISCOPE_IO_SOME |
	       (io && !running) << PSISCOPE_IO_FULL |
	       mem << PSISCOPE_MEM_SOME |
	       (mem && !productive) << PSISCOPE_MEM_FULL |
	       (running > oncpu) << PSISCOPE_CPU_SOME |
	       (running && !oncpu) << PSISCOPE_CPU_FULL |
	       (io || mem || running) << PSISCOPE_NONIDLE |
	       oncpu << PSISCOPE_ONCPU;
}

static void check_mask(struct psiscope_report *report, u64 cgroup,
		       const struct psiscope_cpu *cpu)
{
	u32 expected = implied_states(cpu);
	struct psiscope_text *text;

	/* The task on the CPU may be in a memstall, which no count shows. */
	if (cpu->active & BIT(PSISCOPE_ONCPU))
		expected |= cpu->active & BIT(PSISCOPE_MEM_FULL);
	if (cpu->active == expected)
		return;

	/* So looks a group between being enabled and being restarted. */
	if (!(cpu->active & ~BIT(PSISCOPE_ONCPU))) {
		report->undecided++;
		return;
	}

	text = found(report, PSISCOPE_FIND_STATE_MASK, cgroup);
	psiscope_pair_u64(text, "cpu", cpu->id);
	psiscope_pair_u64(text, "mask", cpu->mask);
	psiscope_pair_bits(text, "active", cpu->active, psiscope_state_names);
	psiscope_pair_bits(text, "expected", expected, psiscope_state_names);
	psiscope_put_char(text, '\n');
}

static void check_averages(struct psiscope_report *report,
			   const struct psiscope_snapshot *snap, u64 cgroup)
{
	struct psiscope_text *text;
	int w, s;

	for (w = 0; w < PSISCOPE_NR_WINDOWS; w++) {
		for (s = 0; s < PSISCOPE_NR_STALLS; s++) {
			if (!(snap->states & BIT(s)) ||
			    snap->avg[w][s] <= PSISCOPE_AVG_MAX)
				continue;
			text = found(report, PSISCOPE_FIND_AVG_RANGE, cgroup);
			psiscope_pair_string(text, "state", psiscope_state_names[s]);
			psiscope_pair_string(text, "window", psiscope_window_names[w]);
			psiscope_pair_u64(text, "value", snap->avg[w][s]);
			psiscope_pair_u64(text, "max", PSISCOPE_AVG_MAX);
			psiscope_put_char(text, '\n');
		}
	}
}

/*
 * An old last_update alone is no fault: the aggregator stops while its group
 * is idle. It is late once a CPU has been busy for longer than the clamp
 * allows, and nobody has sampled that.
 */
static void check_lateness(struct psiscope_report *report,
			   const struct psiscope_snapshot *snap, u64 cgroup)
{
	u64 limit = psiscope_clamp_ns(snap->period_ns);
	u64 elapsed = snap->now - snap->last_update;
	const struct psiscope_cpu *cpu;
	struct psiscope_text *text;

	if (snap->now < snap->last_update || elapsed <= limit)
		return;

	psiscope_for_each_cpu(cpu, snap) {
		u32 busy = psiscope_pending(cpu, PSISCOPE_AVGS, PSISCOPE_NONIDLE);

		/* The live time still tells once the delta has wrapped. */
		if (!cpu->coherent ||
		    (psiscope_live(cpu) <= (s64)limit &&
		     psiscope_judge(busy, snap->period_ns, snap->last_update,
				    snap->now) != PSISCOPE_LATE))
			continue;

		text = found(report, PSISCOPE_FIND_AGGREGATOR_LATE, cgroup);
		psiscope_pair_u64(text, "cpu", cpu->id);
		psiscope_pair_u64(text, "elapsed_ns", elapsed);
		psiscope_pair_u64(text, "pending", busy);
		psiscope_pair_u64(text, "clamp_ns", limit);
		psiscope_put_char(text, '\n');
		return;
	}
}

/*
 * The module waits before it gives up on a lock or a sequence. An image is
 * one instant, at which a healthy kernel may have been in the midst of either.
 */
static bool waited(struct psiscope_report *report,
		   const struct psiscope_snapshot *snap,
		   enum psiscope_finding finding)
{
	if (snap->clock == PSISCOPE_CLOCK_KERNEL)
		return true;
	report->undecided++;
	report->skipped |= BIT(finding);
	return false;
}

void psiscope_check_snapshot(struct psiscope_report *report,
			     const struct psiscope_snapshot *snap, u64 cgroup)
{
	const struct psiscope_cpu *cpu;
	struct psiscope_text *text;
	int a;

	report->groups++;
	if (snap->unlocked && waited(report, snap, PSISCOPE_FIND_STUCK_LOCK)) {
		text = found(report, PSISCOPE_FIND_STUCK_LOCK, cgroup);
		psiscope_pair_bits(text, "aggregator", snap->unlocked,
				   psiscope_aggregator_names);
		psiscope_put_char(text, '\n');
	}

	psiscope_for_each_cpu(cpu, snap) {
		if (cpu->coherent) {
			for (a = 0; a < PSISCOPE_NR_AGGREGATORS; a++)
				check_underflow(report, snap, cgroup, cpu, a);
			if (snap->enabled)
				check_mask(report, cgroup, cpu);
		} else if (waited(report, snap, PSISCOPE_FIND_STUCK_SEQUENCE)) {
			text = found(report, PSISCOPE_FIND_STUCK_SEQUENCE, cgroup);
			psiscope_pair_u64(text, "cpu", cpu->id);
			psiscope_pair_u64(text, "online", cpu->online);
			psiscope_put_char(text, '\n');
		}
	}

	if (snap->unlocked & BIT(PSISCOPE_AVGS))
		return;
	check_averages(report, snap, cgroup);
	if (snap->enabled)
		check_lateness(report, snap, cgroup);
}

/*
 * The kernel seeds every new window from total[PSI_POLL], and judges an
 * unprivileged trigger against total[PSI_AVGS]. Until its first window ends,
 * such a trigger takes the difference between the two for new stall time.
 */
static bool trigger_stale(const struct psiscope_trigger *t)
{
	u64 growth = t->total[PSISCOPE_AVGS] - t->window_value;

	if (t->aggregator != PSISCOPE_AVGS || t->prev_growth)
		return false;
	/* A seed ahead of the total is wrong if one aggregation can't catch up. */
	if (t->window_value > t->total[PSISCOPE_AVGS])
		return -growth > U32_MAX;
	/* More stall than there has been time since it was armed? */
	if (growth > t->now - t->window_start + PSISCOPE_SLACK_NS)
		return true;
	/* Enough to fire, averaged in long ago, and yet it has not fired? */
	return !t->last_event && t->window_value == t->total[PSISCOPE_POLL] &&
	       t->avg_total >= t->window_value + t->threshold;
}

void psiscope_check_trigger(struct psiscope_report *report,
			    const struct psiscope_trigger *trigger)
{
	struct psiscope_text *text;

	if (!trigger_stale(trigger))
		return;

	text = found(report, PSISCOPE_FIND_STALE_TRIGGER, trigger->cgroup);
	psiscope_pair_string(text, "state", psiscope_state_names[trigger->state]);
	psiscope_pair_u64(text, "threshold_ns", trigger->threshold);
	psiscope_pair_u64(text, "window_ns", trigger->window);
	psiscope_pair_u64(text, "window_value", trigger->window_value);
	psiscope_pair_u64(text, "total_poll", trigger->total[PSISCOPE_POLL]);
	psiscope_pair_u64(text, "total_avgs", trigger->total[PSISCOPE_AVGS]);
	psiscope_pair_u64(text, "age_ns", trigger->now - trigger->window_start);
	psiscope_put_char(text, '\n');
}

bool psiscope_poller_fast(const struct psiscope_poller *poller)
{
	return poller->reads >= FAST_POLLER_READS &&
	       poller->discarded_ns >
	       div_u64(poller->last - poller->first, FAST_POLLER_SHARE);
}

void psiscope_check_poller(struct psiscope_report *report,
			   const struct psiscope_poller *poller)
{
	struct psiscope_text *text;

	if (!psiscope_poller_fast(poller))
		return;

	text = found(report, PSISCOPE_FIND_FAST_POLLER, poller->cgroup);
	psiscope_pair_u64(text, "tid", poller->tid);
	psiscope_pair_string(text, "comm", poller->comm);
	psiscope_pair_u64(text, "reads", poller->reads);
	psiscope_pair_u64(text, "interval_ns",
			  div64_u64(poller->last - poller->first, poller->reads - 1));
	psiscope_pair_u64(text, "discarded_ns", poller->discarded_ns);
	psiscope_put_char(text, '\n');
}

void psiscope_check_psi_bug(struct psiscope_report *report,
			    enum psiscope_answer psi_bug)
{
	struct psiscope_text *text;

	if (psi_bug == PSISCOPE_UNKNOWN)
		report->skipped |= BIT(PSISCOPE_FIND_PSI_BUG);
	if (psi_bug != PSISCOPE_YES)
		return;

	text = found(report, PSISCOPE_FIND_PSI_BUG, PSISCOPE_ROOT_CGROUP);
	psiscope_pair_u64(text, "psi_bug", 1);
	psiscope_put_char(text, '\n');
}

void psiscope_report_task_count(struct psiscope_report *report, u64 cgroup,
				u32 cpu, enum psiscope_count count, u32 value,
				u32 holders)
{
	struct psiscope_text *text;

	text = found(report, PSISCOPE_FIND_TASK_COUNT, cgroup);
	psiscope_pair_u64(text, "cpu", cpu);
	psiscope_pair_string(text, "counter", psiscope_flag_names[count]);
	psiscope_pair_u64(text, "value", value);
	psiscope_pair_u64(text, "holders", holders);
	psiscope_put_char(text, '\n');
}

void psiscope_report_result(struct psiscope_report *report)
{
	struct psiscope_text *text = report->text;
	const char *status = report->skipped ? "incomplete" : "ok";

	psiscope_put(text, "result");
	psiscope_pair_string(text, "status", report->errors ? "failed" : status);
	psiscope_pair_u64(text, "errors", report->errors);
	psiscope_pair_u64(text, "warnings", report->warnings);
	psiscope_pair_u64(text, "undecided", report->undecided);
	psiscope_pair_u64(text, "groups", report->groups);
	if (report->skipped)
		psiscope_pair_bits(text, "skipped", report->skipped,
				   psiscope_finding_names);
	psiscope_put_char(text, '\n');
}
