// SPDX-License-Identifier: GPL-2.0
#include <cpuid.h>
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "counter.h"
#include "file.h"

#define SPIN_NS		50000000
#define MAX_SPINS	100

/* The text is parsed later, so that parsing does not widen the bracket. */
struct sample {
	char text[8 << 20];
	struct rusage usage;
	int64_t count;
};

static struct sample first, last;
static int own_cpu, pmu = -1;

int64_t counter_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int counter_open(uint32_t type, uint64_t config, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = config,
		.pinned = 1,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	};

	return syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1, 0);
}

int64_t counter_read(int fd)
{
	struct { int64_t count, enabled, running; } value;

	if (read(fd, &value, sizeof(value)) != sizeof(value) || value.enabled != value.running)
		return -1;
	return value.count;
}

static void read_interrupts(struct sample *sample)
{
	if (!file_read("/proc", "interrupts", sample->text, sizeof(sample->text)))
		err(EXIT_FAILURE, "/proc/interrupts");
}

static struct interrupts interrupts_between(void)
{
	struct interrupts before, after;
	const char *problem = certify_parse(first.text, own_cpu, &before) ?:
			      certify_parse(last.text, own_cpu, &after);

	if (problem)
		errx(EXIT_FAILURE, "/proc/interrupts: %s", problem);
	return (struct interrupts){ after.ticks - before.ticks, after.total - before.total };
}

static struct disturbance usage_between(void)
{
	const struct rusage *a = &first.usage, *b = &last.usage;

	return (struct disturbance){
		.switches = b->ru_nvcsw - a->ru_nvcsw + b->ru_nivcsw - a->ru_nivcsw,
		.faults = b->ru_minflt - a->ru_minflt + b->ru_majflt - a->ru_majflt,
	};
}

/* Add one spin to @sums if it was quiet. Return false if the counter stopped. */
static bool spin(int fd, struct calibration *sums)
{
	int64_t opened = counter_now(), start, end, closed;
	struct disturbance during;
	struct interrupts seen;

	read_interrupts(&first);
	getrusage(RUSAGE_THREAD, &first.usage);
	first.count = counter_read(fd);
	start = counter_now();
	do {
		end = counter_now();
	} while (end - start < SPIN_NS);
	last.count = counter_read(fd);
	getrusage(RUSAGE_THREAD, &last.usage);
	read_interrupts(&last);
	closed = counter_now();

	during = usage_between();
	seen = interrupts_between();
	if (certify_trial(&during)) {
		sums->count += last.count - first.count;
		sums->ticks += seen.ticks;
		sums->total += seen.total;
		sums->spin_ns += end - start;
		sums->bracket_ns += closed - opened;
	}
	return first.count >= 0 && last.count >= 0;
}

static const char *calibrate(int fd)
{
	struct calibration sums = {};

	for (int i = 0; i < MAX_SPINS && sums.ticks < CERTIFY_MIN_TICKS; i++)
		if (!spin(fd, &sums))
			return "its counter is shared with another user";
	return certify_calibration(&sums);
}

static unsigned int own_event(void)
{
	unsigned int vendor[4] = {}, signature, unused;

	__cpuid(0, unused, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused, unused, unused);
	return certify_event((char *)vendor, signature);
}

const char *counter_init(void)
{
	unsigned int event;
	static char reason[128];
	const char *problem;
	cpu_set_t cpus;
	int fd;

	own_cpu = sched_getcpu();
	CPU_ZERO(&cpus);
	CPU_SET(own_cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(EXIT_FAILURE, "cannot stay on CPU %d", own_cpu);

	event = own_event();
	if (!event)
		return "this CPU model is not known to count interrupts";
	fd = counter_open(PERF_TYPE_RAW, event, -1);
	if (fd < 0) {
		snprintf(reason, sizeof(reason), "cannot open event %#x: %s",
			 event, strerror(errno));
		return reason;
	}
	problem = calibrate(fd);
	if (problem)
		close(fd);
	else
		pmu = fd;
	return problem;
}

static void sample_interrupts(struct sample *sample)
{
	if (pmu < 0) {
		read_interrupts(sample);
		return;
	}
	sample->count = counter_read(pmu);
	if (sample->count < 0)
		errx(EXIT_FAILURE, "another user has taken the PMU's counter");
}

void counter_begin(void)
{
	sample_interrupts(&first);
	getrusage(RUSAGE_THREAD, &first.usage);
}

struct disturbance counter_end(void)
{
	struct disturbance during;

	getrusage(RUSAGE_THREAD, &last.usage);
	sample_interrupts(&last);
	during = usage_between();
	during.interrupts = pmu < 0 ? interrupts_between().total : last.count - first.count;
	return during;
}
