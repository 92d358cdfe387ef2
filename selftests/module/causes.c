// SPDX-License-Identifier: GPL-2.0
/* Numbers that puzzle people on a healthy kernel, and where the cause shows. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

static u32 growth(const struct snapshot *a, const struct snapshot *b, int cpu, int state)
{
	return sample(&b->cpu[cpu], state) - sample(&a->cpu[cpu], state);
}

static void io_uring_wait_is_io_pressure_without_a_disk(void)
{
	struct group *group = new_group(NULL, NULL);
	int cpu = usable_cpus() - 1;
	pid_t worker = start_load(group, format("uring -c %d", cpu));
	struct snapshot *a, *b, *system_a, *system_b;

	AWAIT(find_line(read_file(PSISCOPE "tasks"),
			"task tid=%d cpu=%d flags=iowait cgroup=%lld comm=load-uring",
			worker, cpu, group->id));
	defer_worker(group);
	aggregate(group);
	system_a = capture(whole_system);
	a = capture(group);
	await_weight(group, cpu, 200 * MS);
	b = capture(group);
	system_b = capture(whole_system);

	/* Its CPU is idle, yet all of its time counts as both stall and weight. */
	EXPECT_EQ(growth(a, b, cpu, IO_FULL), b->cpu[cpu].now - a->cpu[cpu].now);
	EXPECT_EQ(growth(a, b, cpu, NONIDLE), growth(a, b, cpu, IO_FULL));
	EXPECT_EQ(projected(b, IO_FULL), pending(&b->cpu[cpu], NONIDLE));
	EXPECT_EQ(growth(system_a, system_b, cpu, IO_SOME),
		  system_b->cpu[cpu].now - system_a->cpu[cpu].now);
	EXPECT_EQ(growth(system_a, system_b, cpu, NONIDLE), growth(system_a, system_b, cpu, IO_SOME));
	expect_no_error();
}

static struct group *throttled_group(pid_t *pid)
{
	struct group *group = controlled_group("cpu");

	if (write_file(group_file(group, "cpu.max"), "25000 100000"))
		skip("needs CONFIG_CFS_BANDWIDTH");
	at_exit(write_file, group_file(group, "cpu.max"), "max");
	*pid = spin(group, usable_cpus() - 1);
	return group;
}

static void throttled_cgroup_is_runnable_with_nothing_on_the_cpu(void)
{
	const u32 waiting = 1 << CPU_SOME | 1 << CPU_FULL | 1 << NONIDLE;
	int cpu = usable_cpus() - 1;
	struct snapshot *a, *b, *system_a, *system_b;
	struct group *group;
	s64 throttled;
	pid_t pid;

	group = throttled_group(&pid);
	system_a = capture(whole_system);
	a = capture(group);
	AWAIT((throttled = flat_number(group_file(group, "cpu.stat"), "throttled_usec")) > 300000);
	AWAIT((b = capture(group))->cpu[cpu].active == waiting);
	system_b = capture(whole_system);
	LINE(b->text, "cpu%d.tasks running=1", cpu);
	AWAIT(find_line(read_file(PSISCOPE "tasks"), "task tid=%d flags=running cgroup=%lld",
			pid, group->id));
	if (system_b->now - system_a->now >= U32_RANGE)
		skip("the machine stalled until the counters wrapped");

	note("cpu_full is %lld%%", 100LL * growth(a, b, cpu, CPU_FULL) / growth(a, b, cpu, NONIDLE));
	EXPECT_GE(sample(&b->cpu[cpu], CPU_FULL), throttled * 1000 / 2);
	EXPECT_GE(growth(system_a, system_b, cpu, CPU_SOME), growth(a, b, cpu, CPU_FULL));
}

static void system_cpu_full_grows_while_proc_hides_it(void)
{
	s64 before;
	pid_t pid;

	throttled_group(&pid);
	before = capture(whole_system)->total[AVGS][CPU_FULL];
	AWAIT((sleep_ns(50 * MS), aggregate(whole_system),
	       capture(whole_system)->total[AVGS][CPU_FULL] > before + 20 * MS));
	EXPECT_TEXT(read_pressure(whole_system, CPU_FULL), "avg10=0.00 avg60=0.00 avg300=0.00 total=0");
}

/* Aggregate; returns what that added to cpu_some, in percent of CPU 0's own stall. */
static s64 share_of_cpu0(const struct group *group)
{
	struct snapshot *a = capture(group), *b;
	s64 total;
	u32 stall;

	aggregate(group);
	b = capture(group);
	total = b->total[AVGS][CPU_SOME] - a->total[AVGS][CPU_SOME];
	stall = taken(a, b, 0, CPU_SOME);
	EXPECT_EQ(pending(&a->cpu[0], CPU_SOME), pending(&a->cpu[0], NONIDLE));
	EXPECT_EQ(total, added(a, b, CPU_SOME));
	return 100 * total / stall;
}

static bool cpu1_mostly_runs(const struct snapshot *snap)
{
	s64 busy = pending(&snap->cpu[1], NONIDLE);

	return busy > 200 * MS && pending(&snap->cpu[1], CPU_SOME) < busy / 5;
}

static void same_stall_reads_lower_beside_a_busy_cpu(void)
{
	struct group *group = new_group(NULL, NULL);

	if (usable_cpus() < 2)
		skip("needs 2 CPUs");
	pin(0);
	defer_worker(group);
	contend(group, 0);
	aggregate(group);
	await_weight(group, 0, 50 * MS);
	EXPECT_EQ(share_of_cpu0(group), 100);

	spin(group, 1);
	aggregate(group);
	AWAIT(cpu1_mostly_runs(capture(group)));
	EXPECT_IN(share_of_cpu0(group), 25, 75);
}

/* Add at least @ns to the group's cpu_some, and leave it idle. */
static void stall(const struct group *group, s64 ns)
{
	pid_t first = spin(group, 0), second = spin(group, 0);
	s64 goal = capture(group)->total[AVGS][CPU_SOME] + ns;

	AWAIT((sleep_ns(50 * MS), aggregate(group), capture(group)->total[AVGS][CPU_SOME] >= goal));
	stop(first);
	stop(second);
}

static void unprivileged_trigger_counts_old_stall(void)
{
	struct pollfd trigger = { .events = POLLPRI };
	struct group *group = new_group(NULL, NULL);
	s64 armed_at, fresh;

	defer_worker(group);
	stall(group, 3 * SECOND);
	await_due(group);
	aggregate(group);
	armed_at = capture(group)->total[AVGS][CPU_SOME];

	trigger.fd = arm(group, "avgs", "some 1000000 2000000");
	LINE(finding("stale-trigger severity=warning cgroup=%lld state=cpu_some", group->id),
	     "stale-trigger threshold_ns=1000000000 window_ns=2000000000 total_avgs=%lld", armed_at);
	EXPECT_EQ(poll(&trigger, 1, 0), 0);

	/* Only the worker looks at triggers, and only when the averages are due. */
	await_due(group);
	contend(group, 0);
	await_weight(group, 0, 50 * MS);
	inject("defer %lld 0", group->id);
	EXPECT_EQ(poll(&trigger, 1, 0), 1);
	EXPECT_EQ(trigger.revents, POLLPRI);
	fresh = capture(group)->total[AVGS][CPU_SOME] - armed_at;
	note("it fired after %lld ms of new stall", fresh / MS);
	if (fresh >= SECOND)
		skip("the machine stalled for so long that the trigger was right to fire");
	EXPECT(number(LINE(read_file(PSISCOPE "triggers"), "trigger cgroup=%lld aggregator=avgs",
			   group->id), "last_event"));

	close(trigger.fd);
	arm(group, "poll", "some 1000000 2000000");
	NO_LINE(expect_no_error(), "stale-trigger cgroup=%lld", group->id);
}

static void reader_starves_an_unprivileged_trigger(void)
{
	struct pollfd trigger = { .events = POLLPRI };
	struct group *group = new_group(NULL, NULL);

	/* The worker never comes first, as when the file is read every few ms. */
	defer_worker(group);
	trigger.fd = arm(group, "avgs", "some 100000 2000000");
	contend(group, 0);
	await_weight(group, 0, 500 * MS);
	await_due(group);
	aggregate(group);
	finding("trigger-starved severity=warning cgroup=%lld state=cpu_some", group->id);
	NO_LINE(expect_no_error(), "stale-trigger cgroup=%lld", group->id);
	EXPECT_EQ(poll(&trigger, 1, 0), 0);

	/* One update that the reader leaves to the worker delivers the event. */
	await_due(group);
	inject("defer %lld 0", group->id);
	EXPECT_EQ(poll(&trigger, 1, 0), 1);
	NO_LINE(expect_no_error(), "trigger-starved cgroup=%lld", group->id);
}

static void avg10_trails_a_step_load(void)
{
	struct group *group = new_group(NULL, NULL);
	struct snapshot *a, *b;

	defer_worker(group);
	contend(group, 0);
	await_due(group);
	aggregate(group);
	a = capture(group);
	/* Between updates the stall collects as a backlog, and the average stands still. */
	await_weight(group, 0, 100 * MS);
	aggregate(group);
	b = capture(group);
	if (b->last_update != a->last_update)
		skip("the machine stalled for a whole period");
	EXPECT_GE(b->total[AVGS][CPU_SOME] - b->avg_total[CPU_SOME], 100 * MS);
	EXPECT_EQ(b->avg[0][CPU_SOME], a->avg[0][CPU_SOME]);

	await_due(group);
	aggregate(group);
	b = capture(group);
	EXPECT_IN(100 * (b->avg_total[CPU_SOME] - a->avg_total[CPU_SOME]) /
		  (b->last_update - a->last_update), 70, 100);
	/* Two periods at 100% make 100 * (1 - (1677 / 2048)^2), which is under 33. */
	EXPECT_IN(b->avg[0][CPU_SOME], a->avg[0][CPU_SOME] + 1, 33 * 2048);
}

/* With one busy CPU, what an aggregation takes is either added or lost. */
static s64 not_added(const struct snapshot *a, const struct snapshot *b, int state)
{
	return taken(a, b, 0, state) - (b->total[AVGS][state] - a->total[AVGS][state]);
}

static void fast_poller_discards_stall_time(void)
{
	int fd = watch();
	struct group *group = new_group(NULL, NULL);
	int file = MUST(open(pressure_file(group, "cpu"), O_RDONLY));
	s64 discarded, lost = 0, lost_irq = 0, seen = 0, reads = 0, last = now_ns(), pause = 0;
	struct snapshot *a, *b;
	char *line, text[256];

	defer_worker(group);
	contend(group, 0);
	pin(usable_cpus() - 1);
	set_name("fast poller");
	discarded = counter("discarded_ns");
	a = capture(group);
	do {
		for (int i = 0; i < 100; i++, reads++) {
			/* Spin: on a busy host, even the shortest sleep outlasts a jiffy. */
			while (now_ns() - last < MS / 2)
				;
			MUST(pread(file, text, sizeof(text), 0));
			if (reads && now_ns() - last > pause)
				pause = now_ns() - last;
			last = now_ns();
		}
		b = capture(group);
		if (b->now - a->now >= U32_RANGE - SECOND)
			skip("this machine takes %lld ms for 100 reads", (b->now - a->now) / MS);
		lost += not_added(a, b, CPU_SOME);
		lost_irq += not_added(a, b, IRQ_FULL);
		seen += taken(a, b, 0, CPU_SOME);
		a = b;
	} while (lost < seen / 20 && seen < 3 * SECOND && reads < 3000);
	note("%lld reads lost %lld of %lld ms", reads, lost / MS, seen / MS);
	if (lost < seen / 20)
		skip("this machine cannot read a pressure file twice in a jiffy");
	/* A second between two reads ends a run, and may span two of these pauses. */
	if (pause > SECOND / 2)
		skip("the machine stalled for %lld ms between reads", pause / MS);

	EXPECT_GE(counter("discarded_ns") - discarded, lost);
	line = finding("fast-poller severity=warning cgroup=%lld tid=%d comm=fast\\040poller",
		       group->id, getpid());
	LINE(line, "fast-poller reads=%lld", reads);
	/* Each read counts its largest loss, which may be a batch of IRQ time. */
	EXPECT_IN(number(line, "discarded_ns"), lost, lost + lost_irq);
	EXPECT_IN(number(line, "interval_ns"), MS / 4, 2 * seen / reads);
	close(fd);
	if (!counter("watching"))
		NO_LINE(expect_no_error(), "fast-poller");
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(io_uring_wait_is_io_pressure_without_a_disk),
		QUICK(throttled_cgroup_is_runnable_with_nothing_on_the_cpu),
		QUICK(system_cpu_full_grows_while_proc_hides_it),
		QUICK(same_stall_reads_lower_beside_a_busy_cpu),
		LONG(unprivileged_trigger_counts_old_stall),
		QUICK(reader_starves_an_unprivileged_trigger),
		LONG(avg10_trails_a_step_load),
		QUICK(fast_poller_discards_stall_time),
		{}
	};

	run_cases(cases, argv);
}
