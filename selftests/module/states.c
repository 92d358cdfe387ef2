// SPDX-License-Identifier: GPL-2.0
/* Each of the seven states grows under its load, and agrees with the kernel's text. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

static void expect_growth(const struct group *group, int state)
{
	const struct group *groups[] = { group, whole_system };

	for (int g = 0; g < COUNT(groups); g++) {
		s64 before = capture(groups[g])->total[AVGS][state];
		char *words;

		defer_worker(groups[g]);
		AWAIT((sleep_ns(20 * MS), words = read_pressure(groups[g], state),
		       capture(groups[g])->total[AVGS][state] > before + MS));
		if (groups[g] == group || state != CPU_FULL)
			EXPECT_TEXT(words, kernel_words(capture(groups[g]), state));
	}
}

static void io_grows_under_direct_io(void)
{
	struct group *group = new_group(NULL, NULL);

	start_load(group, format("io -d %s", scratch_dir()));
	expect_growth(group, IO_SOME);
	expect_growth(group, IO_FULL);
}

static void memory_grows_under_thrashing(void)
{
	struct group *group = controlled_group("memory");

	start_load(group, format("memory --high 8 -d %s", scratch_dir()));
	expect_growth(group, MEM_SOME);
	expect_growth(group, MEM_FULL);
}

/* A limit, since nothing else keeps every task of the system off a CPU. */
static void cpu_grows_under_spinners(void)
{
	struct group *group = controlled_group("cpu");

	if (write_file(group_file(group, "cpu.max"), "10000 20000"))
		skip("needs CONFIG_CFS_BANDWIDTH");
	start_load(group, "cpu -n 2 -c 0");
	expect_growth(group, CPU_SOME);
	expect_growth(group, CPU_FULL);
}

static void need_irq_time(void)
{
	need("irq");
	if (!strcmp(info("irq_accounting"), "off"))
		skip("IRQ time accounting is switched off");
}

static void irq_grows_under_interrupts(void)
{
	struct group *group;

	need_irq_time();
	group = new_group(NULL, NULL);
	start_load(group, "irq -c 0");
	expect_growth(group, IRQ_FULL);
}

/* A time in a line of /proc, given in clock ticks in the word @column from 0. */
static s64 column_ns(const char *line, int column)
{
	while (column--) {
		line += strcspn(line, " ");
		line += strspn(line, " ");
	}
	return atoll(line) * SECOND / sysconf(_SC_CLK_TCK);
}

/* The columns irq and softirq. */
static s64 stat_irq_ns(int cpu)
{
	char *line = LINE(read_file("/proc/stat"), "cpu%d", cpu);

	return column_ns(line, 6) + column_ns(line, 7);
}

/* /proc/stat counts ksoftirqd's time as softirq, and PSI does not. */
static s64 ksoftirqd_ns(int cpu)
{
	char *name = format("(ksoftirqd/%d) ", cpu);
	glob_t files;

	EXPECT(!glob("/proc/[0-9]*/stat", 0, NULL, &files));
	for (size_t i = 0; i < files.gl_pathc; i++) {
		char *line = try_read(files.gl_pathv[i]);

		if (line && strstr(line, name))
			return column_ns(line, 14);
	}
	fail("there is no %s", name);
}

struct irq_reading {
	s64 stat_before, stat_after;
	u32 psi;
};

/* The caller is in a cgroup: PSI takes its batch when a CPU leaves one, as for this sleep. */
static struct irq_reading read_irq(int cpu)
{
	struct irq_reading reading;

	pin(cpu);
	reading.stat_before = stat_irq_ns(cpu);
	sleep_ns(10 * MS);
	reading.psi = capture(whole_system)->cpu[cpu].times[IRQ_FULL];
	reading.stat_after = stat_irq_ns(cpu);
	return reading;
}

static void irq_time_agrees_with_proc_stat(void)
{
	struct group *group;

	need_irq_time();
	group = new_group(NULL, NULL);
	enter(group);
	for (int cpu = 0; cpu < usable_cpus(); cpu++) {
		s64 thread = ksoftirqd_ns(cpu), psi, least, most;
		/* Both while there is no load, which keeps the brackets narrow. */
		struct irq_reading first = read_irq(cpu), last;
		pid_t worker = start_load(group, format("irq -c %d", cpu));

		AWAIT((u32)(capture(whole_system)->cpu[cpu].times[IRQ_FULL] - first.psi) > SECOND);
		MUST(kill(worker, SIGTERM));
		AWAIT(kill(worker, 0));
		last = read_irq(cpu);

		thread = ksoftirqd_ns(cpu) - thread;
		psi = (u32)(last.psi - first.psi);
		least = last.stat_before - first.stat_after;
		most = last.stat_after - first.stat_before;
		note("CPU %d: irq_full %lld ms, /proc/stat %lld to %lld ms, ksoftirqd %lld ms",
		     cpu, psi / MS, least / MS, most / MS, thread / MS);
		if (most >= U32_RANGE)
			skip("the machine stalled until the counter wrapped");
		/* Two columns, each cut to 10 ms; ksoftirqd's share is only sampled. */
		EXPECT_IN(psi, least - 20 * MS - 2 * (thread + 10 * MS), most + 20 * MS);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(io_grows_under_direct_io),
		QUICK(memory_grows_under_thrashing),
		QUICK(cpu_grows_under_spinners),
		QUICK(irq_grows_under_interrupts),
		QUICK(irq_time_agrees_with_proc_stat),
		{}
	};

	run_cases(cases, argv);
}
