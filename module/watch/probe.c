// SPDX-License-Identifier: GPL-2.0
/*
 * An aggregation stores each sample in times_prev, so the change in times_prev
 * across collect_percpu_times() is the very delta that the kernel took. Both
 * handlers run atomically, and with the aggregator's mutex held by the caller.
 *
 * They fill a snapshot that shows the group as that aggregation saw it: with
 * the old times_prev, the samples as times, and no state active.
 */
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "../core/aggregate.h"
#include "../core/delta.h"
#include "../kernel/capture.h"
#include "../kernel/held_group.h"
#include "../kernel/symbols.h"
#include "events.h"
#include "group_ids.h"
#include "pollers.h"
#include "probe.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

#define PROBED		"collect_percpu_times"
/* Aggregations can be preempted, so more may be under way than there are CPUs. */
#define INSTANCES	64

struct aggregation {
	struct psi_group *group;
	enum psiscope_aggregator aggregator;
	u64 cgroup;
	u64 added[PSISCOPE_NR_STALLS];
	struct psiscope_snapshot *snap;
};

/* Not in the kretprobe's instances, whose 4 KiB would hold only 25 CPUs. */
static struct aggregation pool[INSTANCES];
static DECLARE_BITMAP(pool_busy, INSTANCES);

/* A probe for each copy that the compiler made of the function. */
static struct psiscope_copies copies;
static struct kretprobe probes[PSISCOPE_MAX_COPIES];
static struct kretprobe *probe_list[PSISCOPE_MAX_COPIES];
/* Those that the present probes have not counted themselves. */
static atomic_long_t other_misses;
static bool refused, attached, poll_seen;

static struct aggregation *pool_get(void)
{
	int i;

	for (i = 0; i < INSTANCES; i++) {
		if (!test_and_set_bit_lock(i, pool_busy))
			return &pool[i];
	}
	atomic_long_inc(&other_misses);
	return NULL;
}

static void pool_free(void)
{
	int i;

	for (i = 0; i < INSTANCES; i++) {
		kvfree(pool[i].snap);
		pool[i].snap = NULL;
	}
}

static int pool_alloc(void)
{
	int i;

	bitmap_zero(pool_busy, INSTANCES);
	for (i = 0; i < INSTANCES; i++) {
		pool[i].snap = psiscope_snapshot_alloc();
		if (!pool[i].snap)
			return -ENOMEM;
	}
	return 0;
}

static void copy_samples(u32 to[PSISCOPE_NR_STATES],
			 const struct aggregation *agg, int cpu)
{
	const struct psi_group_cpu *from = per_cpu_ptr(agg->group->pcpu, cpu);

	psiscope_layout_times(&psiscope_kernel_layout, to,
			      from->times_prev[agg->aggregator]);
}

/* This may be entered by a breakpoint, which counts as an NMI: take no lock. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	enum psiscope_aggregator aggregator;
	struct psiscope_cpu *cpu;
	struct aggregation *agg;
	struct psi_group *group;

	group = psiscope_held_group(psiscope_argument(regs, 0), &aggregator);
	if (!group) {
		atomic_long_inc(&other_misses);
		return 1;
	}
	/* Every live group descends from psi_system; a scratch group does not. */
	if (group != psiscope_kernel.system && !group->parent)
		return 1;
	if (aggregator == PSISCOPE_POLL && !READ_ONCE(poll_seen))
		WRITE_ONCE(poll_seen, true);
	agg = pool_get();
	if (!agg)
		return 1;
	*(struct aggregation **)instance->data = agg;
	agg->group = group;
	agg->aggregator = aggregator;

	psiscope_capture_group(agg->snap, group);
	psiscope_for_each_cpu(cpu, agg->snap)
		copy_samples(cpu->times_prev[aggregator], agg, cpu->id);
	return 0;
}

static void latch(struct aggregation *agg, struct psiscope_event *event)
{
	event->time = agg->snap->now;
	event->cgroup = agg->cgroup;
	event->aggregator = agg->aggregator;
	/* nonidle has no total: it does its harm as a weight. */
	event->added_ns = event->state < PSISCOPE_NR_STALLS ?
			  agg->added[event->state] : 0;
	event->tid = current->pid;
	strscpy(event->comm, current->comm, sizeof(event->comm));
	psiscope_events_latch(event);
	if (event->underflow)
		trace_underflow(event);
}

static void judge(struct aggregation *agg, u64 since,
		  struct psiscope_counters *counters)
{
	const struct psiscope_snapshot *snap = agg->snap;
	struct psiscope_event event, late = {};
	const struct psiscope_cpu *cpu;
	int s;

	psiscope_for_each_cpu(cpu, snap) {
		for (s = 0; s < PSISCOPE_NR_STATES; s++) {
			u32 delta = psiscope_pending(cpu, agg->aggregator, s);
			enum psiscope_verdict verdict;

			verdict = psiscope_judge(delta, snap->period_ns, since, snap->now);
			if (verdict == PSISCOPE_HONEST || s == PSISCOPE_IRQ_FULL)
				continue;

			counters->would_clamp++;
			event = (struct psiscope_event) {
				.underflow = verdict == PSISCOPE_UNDERFLOW,
				.cpu = cpu->id,
				.state = s,
				.delta = delta,
			};
			if (event.underflow) {
				counters->underflows++;
				latch(agg, &event);
			} else if (delta > late.delta) {
				late = event;
			}
		}
	}
	/* One line, or a late aggregator on a big machine would flood the ring. */
	if (late.delta)
		latch(agg, &late);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct psiscope_counters counters = { .aggregations = 1 };
	struct aggregation *agg = *(struct aggregation **)instance->data;
	struct psiscope_snapshot *snap = agg->snap;
	const u64 *total = snap->total[agg->aggregator];
	u64 since, growth[PSISCOPE_NR_STALLS];
	struct psiscope_cpu *cpu;
	int s;

	agg->cgroup = psiscope_group_id(agg->group);
	psiscope_for_each_cpu(cpu, snap)
		copy_samples(cpu->times, agg, cpu->id);
	memcpy(agg->added, total, sizeof(agg->added));
	psiscope_capture_group(snap, agg->group);
	for (s = 0; s < PSISCOPE_NR_STALLS; s++)
		agg->added[s] = total[s] - agg->added[s];

	if (trace_aggregate_enabled())
		trace_aggregate(agg->group == psiscope_kernel.system, agg->aggregator,
				psiscope_project(snap, agg->aggregator, growth),
				agg->added);

	if (psiscope_sampled_since(snap, agg->aggregator, &since)) {
		judge(agg, since, &counters);
		counters.discarded_ns = psiscope_discarded(snap, agg->aggregator);
	}
	psiscope_events_count(&counters);
	if (!(current->flags & PF_KTHREAD))
		psiscope_pollers_note(agg->group, agg->cgroup, snap->now,
				      counters.discarded_ns);

	clear_bit_unlock(agg - pool, pool_busy);
	return 0;
}

/*
 * No trial attachment: to remove it would take an RCU grace period, which a
 * kernel whose aggregator is spinning may never complete.
 */
void psiscope_probe_init(void)
{
	if (PSISCOPE_CAN_PROBE)
		psiscope_find_copies(&copies, PROBED);
}

const char *psiscope_probe_absence(void)
{
	if (!psiscope_kernel.system)
		return PSISCOPE_PSI_OFF;
	if (!PSISCOPE_CAN_PROBE)
		return "not-configured use a kernel with CONFIG_KRETPROBES, which UML lacks";
	if (!copies.count)
		return "not-probeable build the kernel with " PROBED "() marked noinline";
	if (!psiscope_copies_whole(&copies))
		return "not-probeable build the kernel with " PROBED "() marked noclone";
	if (READ_ONCE(refused))
		return "not-probeable use a kernel that allows a kretprobe on " PROBED "()";
	return psiscope_kprobes_disarmed();
}

/*
 * Two callers pass PSI_AVGS and only one PSI_POLL. GCC at -O3 makes a clone for
 * the two, and inlines what is left, where no probe can reach it.
 */
enum psiscope_answer psiscope_probe_sees_poll(void)
{
	if (psiscope_copies_general(&copies) || READ_ONCE(poll_seen))
		return PSISCOPE_YES;
	return PSISCOPE_UNKNOWN;
}

bool psiscope_probe_attached(void)
{
	return READ_ONCE(attached);
}

unsigned long psiscope_probe_missed(void)
{
	unsigned long missed = atomic_long_read(&other_misses);
	int i;

	for (i = 0; i < PSISCOPE_MAX_COPIES; i++)
		missed += READ_ONCE(probes[i].nmissed) + READ_ONCE(probes[i].kp.nmissed);
	return missed;
}

int psiscope_probe_start(void)
{
	unsigned long missed = psiscope_probe_missed();
	int i, err;

	/* A kretprobe that has been registered cannot be registered again. */
	for (i = 0; i < copies.count; i++) {
		probes[i] = (struct kretprobe) {
			.kp.addr = (kprobe_opcode_t *)copies.addr[i],
			.entry_handler = on_entry,
			.handler = on_return,
			.maxactive = INSTANCES,
			.data_size = sizeof(struct aggregation *),
		};
		probe_list[i] = &probes[i];
	}
	atomic_long_set(&other_misses, missed);

	err = psiscope_group_ids_start();
	if (err)
		return err;
	err = pool_alloc() ?: register_kretprobes(probe_list, copies.count);
	if (err) {
		pool_free();
		psiscope_group_ids_stop();
	}
	if (err && err != -ENOMEM)
		WRITE_ONCE(refused, true);
	WRITE_ONCE(attached, !err);
	return err;
}

void psiscope_probe_stop(void)
{
	unregister_kretprobes(probe_list, copies.count);
	WRITE_ONCE(attached, false);
	pool_free();
	psiscope_group_ids_stop();
	psiscope_events_flush();
	psiscope_pollers_forget();
}
