// SPDX-License-Identifier: GPL-2.0
/* The 4.29 s spike before and after it lands, and what only looks like one. */
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

#define SPIKE	4294966796LL

static s64 spike_added(void)
{
	return kernel_clamps() ? 0 : SPIKE;
}

/* The group is busy. Aggregating first updates its averages, if that is due. */
static struct snapshot *cause_spike(const struct group *group)
{
	struct snapshot *before;

	aggregate(group);
	await_weight(group, 0, 30 * MS);
	before = capture(group);
	inject("oversample %lld all mem_some avgs 500", group->id);
	return before;
}

static struct group *busy_group(void)
{
	struct group *group = new_group(NULL, NULL);

	defer_worker(group);
	for (int cpu = 0; cpu < usable_cpus(); cpu++)
		spin(group, cpu);
	return group;
}

static void expect_spike(const struct group *group)
{
	struct snapshot *before = cause_spike(group), *faulty = capture(group), *after;
	char *check = read_file(PSISCOPE "check");

	aggregate(group);
	need_provable(before);
	after = capture(group);
	for (int i = 0; i < faulty->nr_cpus; i++) {
		int id = faulty->cpu[i].id;
		char *line = LINE(check, "underflow severity=error cgroup=%lld cpu=%d", group->id, id);

		LINE(faulty->text, "cpu%d.pending.avgs mem_some=%lld", id, SPIKE);
		LINE(faulty->text, "cpu%d.clamped.avgs mem_some=0", id);
		LINE(line, "underflow state=mem_some aggregator=avgs delta=-500 pending=%lld", SPIKE);
		EXPECT_EQ(number(line, "times"), faulty->cpu[i].times[MEM_SOME]);
		EXPECT_EQ(number(line, "times_prev"), faulty->cpu[i].prev[AVGS][MEM_SOME]);
		/* With or without the clamp, the aggregation rewinds the reader. */
		EXPECT_EQ(pending(&after->cpu[i], MEM_SOME), 0);
	}
	LINE(check, "result status=failed errors=%d", faulty->nr_cpus);
	LINE(faulty->text, "projected.avgs mem_some=%lld", spike_added());
	EXPECT_EQ(after->total[AVGS][MEM_SOME] - before->total[AVGS][MEM_SOME], spike_added());
	note("kernel_clamp %s: the fault added %lld ns", info("kernel_clamp"), spike_added());
	expect_no_error();
}

static void oversample_is_seen_before_it_adds_four_seconds(void)
{
	expect_spike(busy_group());
}

static void oversample_of_the_system_shows_in_pressure(void)
{
	struct snapshot *before;

	need_disposable();
	spin(whole_system, 0);
	defer_worker(whole_system);
	await_due(whole_system);
	aggregate(whole_system);
	expect_spike(whole_system);

	before = cause_spike(whole_system);
	EXPECT_EQ(number(LINE(read_file(PSISCOPE "pressure"), "mem_some"), "total"),
		  (before->total[AVGS][MEM_SOME] + spike_added()) / 1000);
}

static void watcher_latches_the_spike(void)
{
	struct snapshot *before;
	struct group *group;
	s64 underflows, clamped;
	char *events, *line;

	watch();
	group = busy_group();
	before = cause_spike(group);
	underflows = counter("underflows");
	clamped = counter("would_clamp");
	set_name("a b=\\\n");
	aggregate(group);
	need_provable(before);

	events = read_file(PSISCOPE "events");
	for (int i = 0; i < before->nr_cpus; i++) {
		line = LINE(events, "underflow cgroup=%lld cpu=%d", group->id, before->cpu[i].id);
		LINE(line, "underflow state=mem_some aggregator=avgs delta=-500 added_ns=%lld",
		     spike_added());
		LINE(line, "underflow tid=%d comm=a\\040b\\075\\134\\012", getpid());
		EXPECT_IN(number(line, "time"), before->now, capture(group)->now);
	}
	EXPECT_EQ(counter("underflows") - underflows, before->nr_cpus);
	EXPECT_EQ(counter("would_clamp") - clamped, before->nr_cpus);
}

static void watcher_sees_the_worker_and_its_weights(void)
{
	struct snapshot *before, *after;
	struct group *group;
	char *line;

	watch();
	group = busy_group();
	aggregate(group);
	await_weight(group, 0, 30 * MS);
	inject("oversample %lld 0 io_full avgs 371", group->id);
	before = capture(group);
	inject("defer %lld 0", group->id);
	AWAIT(!pending(&(after = capture(group))->cpu[0], IO_FULL));
	need_provable(before);

	line = LINE(read_file(PSISCOPE "events"), "underflow cgroup=%lld", group->id);
	LINE(line, "underflow cpu=0 state=io_full delta=-371 added_ns=%lld",
	     after->total[AVGS][IO_FULL]);
	EXPECT(strstr(line, " comm=kworker/"));
}

static void late_aggregator_is_no_underflow(void)
{
	struct snapshot *before, *after;
	char *check, *events, *line;
	struct group *group;
	s64 underflows = 0, clamped = 0, busy;

	if (present("watch")) {
		watch();
		underflows = counter("underflows");
		clamped = counter("would_clamp");
	}
	group = new_group(NULL, NULL);
	defer_worker(group);
	spin(group, 0);
	before = capture(group);
	await_weight(group, 0, before->period * 3 / 2 + 1);
	check = expect_no_error();
	aggregate(group);
	after = capture(group);
	if (after->now - before->last_update >= U32_RANGE)
		skip("the machine stalled until the delta wrapped");

	busy = after->cpu[0].prev[AVGS][NONIDLE];
	line = LINE(check, "aggregator-late severity=warning cgroup=%lld cpu=0", group->id);
	EXPECT_EQ(number(line, "clamp_ns"), before->period * 3 / 2);
	EXPECT_IN(number(line, "pending"), before->period * 3 / 2 + 1, busy);
	EXPECT_IN(number(line, "elapsed_ns"), before->period * 3 / 2, after->now - before->last_update);
	NO_LINE(expect_no_error(), "aggregator-late cgroup=%lld", group->id);
	if (!present("watch"))
		return;

	events = read_file(PSISCOPE "events");
	EXPECT_EQ(count_lines(events, "late cgroup=%lld", group->id), 1);
	LINE(events, "late cgroup=%lld cpu=0 state=nonidle delta=%lld", group->id, busy);
	EXPECT_EQ(counter("underflows"), underflows);
	EXPECT_GE(counter("would_clamp"), clamped + 1);
}

static void expect_no_anomaly(const struct group *group)
{
	char *events = read_file(PSISCOPE "events");

	NO_LINE(events, "underflow cgroup=%lld", group->id);
	NO_LINE(events, "late cgroup=%lld", group->id);
}

/* Without a trigger nothing samples for PSI_POLL, so its first delta can be any u32. */
static void only_the_first_poll_delta_may_be_stale(void)
{
	struct group *group;

	watch();
	group = new_group(NULL, NULL);
	inject("oversample %lld 0 io_some poll 500", group->id);
	contend(group, 0);
	expect_no_error();
	arm(group, "poll", "some 400000 500000");
	AWAIT(!capture(group)->cpu[0].prev[POLL][IO_SOME]);
	expect_no_anomaly(group);

	AWAIT(capture(group)->poll_until);
	if (strcmp(info("watch_poll"), "yes"))
		skip("this kernel's compiler has inlined the triggers' aggregator");
	inject("oversample %lld 0 io_some poll 700", group->id);
	AWAIT(!capture(group)->cpu[0].prev[POLL][IO_SOME]);
	LINE(read_file(PSISCOPE "events"),
	     "underflow cgroup=%lld cpu=0 state=io_some aggregator=poll delta=-700 comm=psimon",
	     group->id);
}

static void batch_of_irq_time_is_no_underflow(void)
{
	struct group *group;

	need("irq");
	watch();
	group = new_group(NULL, NULL);
	inject("oversample %lld 0 irq_full avgs 500", group->id);
	EXPECT_EQ(pending(&capture(group)->cpu[0], IRQ_FULL), SPIKE);
	expect_no_error();
	aggregate(group);
	EXPECT_EQ(pending(&capture(group)->cpu[0], IRQ_FULL), 0);
	expect_no_anomaly(group);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(oversample_is_seen_before_it_adds_four_seconds),
		LONG(oversample_of_the_system_shows_in_pressure),
		QUICK(watcher_latches_the_spike),
		QUICK(watcher_sees_the_worker_and_its_weights),
		LONG(late_aggregator_is_no_underflow),
		QUICK(only_the_first_poll_delta_may_be_stale),
		QUICK(batch_of_irq_time_is_no_underflow),
		{}
	};

	run_cases(cases, argv);
}
