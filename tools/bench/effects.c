// SPDX-License-Identifier: GPL-2.0
/*
 * What a read does besides taking time, counted by the kernel's tracepoints. A
 * count of 0 means something only beside a control that is not 0.
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bench.h"
#include "counter.h"
#include "file.h"

/* Leave out the hard (8) and soft (16) interrupts that land on this thread. */
#define IN_TASK		"!(common_flags & 24)"

struct effect {
	const char *name;
	const char *tracepoints[5];
	struct subject control;
};

static int open_tracepoint(const char *name)
{
	char path[64], id[16];
	int fd;

	snprintf(path, sizeof(path), "events/%s/id", name);
	if (!file_read("/sys/kernel/tracing", path, id, sizeof(id)))
		return -1;
	fd = counter_open(PERF_TYPE_TRACEPOINT, atoi(id), -1);
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_FILTER, IN_TASK))
		err(EXIT_FAILURE, "cannot count %s", name);
	return fd;
}

static int64_t sum(const int *fds, int count)
{
	int64_t total = 0;

	for (int i = 0; i < count; i++) {
		int64_t value = counter_read(fds[i]);

		if (value < 0)
			errx(EXIT_FAILURE, "a tracepoint's counter has stopped");
		total += value;
	}
	return total;
}

static long long count_during(const int *fds, int count, const struct subject *subject, int times)
{
	int64_t before = sum(fds, count);

	for (int i = 0; i < times; i++)
		subject->run(subject);
	return sum(fds, count) - before;
}

static void measure(const struct effect *effect, const struct subject *subject, int reads)
{
	int fds[ARRAY_SIZE(effect->tracepoints)], count;
	long long seen, control;

	for (count = 0; effect->tracepoints[count]; count++) {
		fds[count] = open_tracepoint(effect->tracepoints[count]);
		if (fds[count] < 0) {
			printf("  %-16s unknown: this kernel has no tracepoint %s\n",
			       effect->name, effect->tracepoints[count]);
			return;
		}
	}
	seen = count_during(fds, count, subject, reads);
	control = count_during(fds, count, &effect->control, 100);
	if (!control)
		errx(EXIT_FAILURE, "%s: the control counted none", effect->name);
	printf("  %-16s %10lld   (control: %lld in 100 %s)\n",
	       effect->name, seen, control, effect->control.name);
}

static void read_remote_counter(const struct subject *subject)
{
	counter_read(subject->fds[0]);
}

void bench_effects(int reads)
{
	struct subject binary = { .paths = { PSISCOPE "snapshot.bin" } };
	int remote = counter_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, !sched_getcpu());
	const struct effect effects[] = { {
		"allocations",
		{ "kmem/kmalloc", "kmem/kmem_cache_alloc", "kmem/mm_page_alloc",
		  "percpu/percpu_alloc_percpu" },
		{ .name = "opens", .run = reads_fresh, .paths = { PSISCOPE "snapshot.bin" } },
	}, {
		"IPIs",
		{ "ipi/ipi_send_cpu", "ipi/ipi_send_cpumask" },
		{ .name = "reads of another CPU's perf counter", .run = read_remote_counter,
		  .fds = { remote } },
	} };

	if (remote < 0)
		err(EXIT_FAILURE, "cannot open a perf counter on another CPU");
	reads_open(&binary);
	printf("In %d preads of snapshot.bin\n", reads);
	for (size_t i = 0; i < ARRAY_SIZE(effects); i++)
		measure(&effects[i], &binary, reads);
}
