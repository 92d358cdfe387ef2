// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "module.h"
#include "snapshot.h"
#include "text.h"

#define ONE		2048
#define RECORD_STRIDE	(16 << 20)

const char *const state_names[] = {
	"io_some", "io_full", "mem_some", "mem_full", "cpu_some", "cpu_full", "irq_full",
	"nonidle", "oncpu"
};

static const char *const counter_names[] = { "iowait", "memstall", "running", "memstall_running" };
static const int windows[] = { 10, 60, 300 };

char *group_text(const struct group *group)
{
	static char text[RECORD_STRIDE];
	ssize_t size;
	int fd;

	if (!group->dir)
		return try_read(PSISCOPE "snapshot");
	fd = MUST(open(PSISCOPE "cgroup", O_RDONLY));
	size = pread(fd, text, RECORD_STRIDE, group->id * RECORD_STRIDE);
	close(fd);
	return size < 0 ? NULL : strndup(text, size);
}

static void parse_row(const struct snapshot *snap, const char *line, s64 *row, int count)
{
	for (int s = 0; s < count; s++) {
		if (snap->states & 1 << s) {
			row[s] = number(line, state_names[s]);
		} else {
			EXPECT(!value(line, state_names[s]));
			row[s] = 0;
		}
	}
}

static u32 clamp(const struct snapshot *snap, u32 delta)
{
	return delta > snap->period * 3 / 2 ? 0 : delta;
}

static void parse_cpu(struct snapshot *snap, struct cpu *cpu, const char *text, int id)
{
	char *line = LINE(text, "cpu%d.state coherent=1", id);
	char *active = value(line, "active"), *name;
	s64 raw[NR_STATES], clamped[NR_STATES];

	cpu->id = id;
	cpu->now = number(line, "now");
	cpu->state_start = number(line, "state_start");
	cpu->mask = number(line, "mask");
	cpu->online = number(line, "online");
	while ((name = strsep(&active, ",")))
		for (int s = 0; s <= ONCPU; s++)
			cpu->active |= !strcmp(name, state_names[s]) << s;

	parse_row(snap, LINE(text, "cpu%d.times", id), cpu->times, NR_STATES);
	parse_row(snap, LINE(text, "cpu%d.times_prev.avgs", id), cpu->prev[AVGS], NR_STATES);
	parse_row(snap, LINE(text, "cpu%d.times_prev.poll", id), cpu->prev[POLL], NR_STATES);
	line = LINE(text, "cpu%d.tasks", id);
	for (int i = 0; i < COUNT(counter_names); i++)
		cpu->tasks[i] = number(line, counter_names[i]);

	parse_row(snap, LINE(text, "cpu%d.pending.avgs", id), raw, NR_STATES);
	parse_row(snap, LINE(text, "cpu%d.clamped.avgs", id), clamped, NR_STATES);
	for (int s = 0; s < NR_STATES; s++) {
		EXPECT_EQ(raw[s], pending(cpu, s));
		EXPECT_EQ(clamped[s], clamp(snap, raw[s]));
	}
}

static char *percent(s64 avg)
{
	return format("%lld.%02lld", avg / ONE, avg % ONE * 100 / ONE);
}

static void verify_derived(const struct snapshot *snap)
{
	s64 row[NR_STALLS];

	parse_row(snap, LINE(snap->text, "projected.avgs"), row, NR_STALLS);
	for (int s = 0; s < NR_STALLS; s++)
		EXPECT_EQ(row[s], projected(snap, s));

	for (int w = 0; w < 3; w++) {
		char *line = LINE(snap->text, "percent.%d", windows[w]);

		for (int s = 0; s < NR_STALLS; s++) {
			s64 avg = snap->avg[w][s];

			if (snap->states & 1 << s)
				EXPECT_TEXT(value(line, state_names[s]),
					    avg > 100 * ONE ? "100.00" : percent(avg));
		}
	}
}

struct snapshot *parse(const char *text)
{
	char *line = LINE(text, "psiscope format=1 enabled=1 locked=1");
	int nr_cpus = number(line, "cpus");
	struct snapshot *snap = calloc(1, sizeof(*snap) + nr_cpus * sizeof(struct cpu));
	const char *at = text;

	EXPECT_EQ(count_lines(text, "psiscope"), 1);
	EXPECT_TEXT(text + strlen(text) - 5, "\nend\n");
	snap->text = text;
	snap->nr_cpus = nr_cpus;
	snap->hz = number(line, "hz");
	snap->period = number(line, "period_ns");
	snap->clamps = !strcmp(value(line, "kernel_clamp"), "yes");

	line = LINE(text, "total.avgs");
	snap->states = value(line, "irq_full") ? 0xff : 0xff & ~(1 << IRQ_FULL);
	parse_row(snap, line, snap->total[AVGS], NR_STALLS);
	parse_row(snap, LINE(text, "total.poll"), snap->total[POLL], NR_STALLS);
	parse_row(snap, LINE(text, "avg.total"), snap->avg_total, NR_STALLS);
	for (int w = 0; w < 3; w++)
		parse_row(snap, LINE(text, "avg.%d", windows[w]), snap->avg[w], NR_STALLS);
	line = LINE(text, "avg.clock");
	snap->now = number(line, "now");
	snap->last_update = number(line, "last_update");
	snap->next_update = number(line, "next_update");
	line = LINE(text, "poll.clock");
	snap->poll_next_update = number(line, "next_update");
	snap->poll_until = number(line, "until");

	for (int i = 0; i < nr_cpus; i++) {
		at = strstr(at, ".times ");
		EXPECT(at);
		line = memrchr(text, '\n', at++ - text);
		parse_cpu(snap, &snap->cpu[i], line + 1, atoi(line + strlen("\ncpu")));
	}
	EXPECT(!strstr(at, ".times "));
	verify_derived(snap);
	return snap;
}

struct snapshot *capture(const struct group *group)
{
	char *text;

	/* A host that stops a CPU for long enough makes a capture give up, and say so. */
	AWAIT(!(text = group_text(group)) ||
	      !(strstr(text, " locked=0") || strstr(text, " coherent=0")));
	if (!text)
		fail("cannot read group %lld: %s", group->id, strerror(errno));
	return parse(text);
}

u32 sample(const struct cpu *cpu, int state)
{
	return cpu->times[state] + (cpu->active & 1 << state ? cpu->now - cpu->state_start : 0);
}

u32 pending(const struct cpu *cpu, int state)
{
	return sample(cpu, state) - cpu->prev[AVGS][state];
}

u32 taken(const struct snapshot *a, const struct snapshot *b, int cpu, int state)
{
	return b->cpu[cpu].prev[AVGS][state] - a->cpu[cpu].prev[AVGS][state];
}

/* Up to @b's times_prev, or without @b up to @a's own time. */
static u32 delta(const struct snapshot *a, const struct snapshot *b, int cpu, int state)
{
	u32 raw = b ? taken(a, b, cpu, state) : pending(&a->cpu[cpu], state);

	return a->clamps ? clamp(a, raw) : raw;
}

s64 added(const struct snapshot *a, const struct snapshot *b, int state)
{
	s64 sum = 0, weights = 0;

	for (int cpu = 0; cpu < a->nr_cpus; cpu++) {
		s64 jiffies = delta(a, b, cpu, NONIDLE) * a->hz / SECOND;

		sum += jiffies * delta(a, b, cpu, state);
		weights += jiffies;
	}
	return weights ? sum / weights : 0;
}

s64 projected(const struct snapshot *snap, int state)
{
	return added(snap, NULL, state);
}

static s64 multiply(s64 a, s64 b)
{
	return (a * b + ONE / 2) / ONE;
}

/* By squaring, since each product is rounded. */
static s64 power(s64 base, s64 exponent)
{
	s64 result = ONE;

	for (; exponent; exponent /= 2, base = multiply(base, base))
		if (exponent % 2)
			result = multiply(result, base);
	return result;
}

static s64 blend(s64 avg, s64 factor, s64 input)
{
	return (avg * factor + input * (ONE - factor) + (input >= avg ? ONE - 1 : 0)) / ONE;
}

void update_averages(struct snapshot *snap, int state, s64 total, s64 now)
{
	static const s64 factors[] = { 1677, 1981, 2034 };
	s64 missed = (now - snap->next_update) / snap->period;
	s64 elapsed = now - snap->last_update - missed * snap->period;
	s64 stall = (u32)(total - snap->avg_total[state]);

	snap->total[AVGS][state] = total;
	if (now < snap->next_update)
		return;
	if (stall > elapsed)
		stall = elapsed;
	snap->avg_total[state] += stall;
	for (int w = 0; w < 3; w++) {
		s64 *avg = &snap->avg[w][state];

		if (missed)
			*avg = blend(*avg, power(factors[w], missed), 0);
		*avg = blend(*avg, factors[w], stall * 100 / (u32)elapsed * ONE);
	}
}

char *kernel_words(const struct snapshot *snap, int state)
{
	return format("avg10=%s avg60=%s avg300=%s total=%lld", percent(snap->avg[0][state]),
		      percent(snap->avg[1][state]), percent(snap->avg[2][state]),
		      snap->total[AVGS][state] / 1000);
}

char *read_pressure(const struct group *group, int state)
{
	static const char *const resources[] = { "io", "memory", "cpu", "irq" };
	char *text = read_file(pressure_file(group, resources[state / 2]));

	return LINE(text, "%s", strchr(state_names[state], '_') + 1) + strlen("some ");
}

void await_weight(const struct group *group, int cpu, s64 ns)
{
	AWAIT(pending(&capture(group)->cpu[cpu], NONIDLE) >= ns);
}

void await_due(const struct group *group)
{
	struct snapshot *snap;

	while (snap = capture(group), snap->now < snap->next_update)
		sleep_ns(snap->next_update - snap->now);
}

void need_provable(const struct snapshot *before)
{
	s64 elapsed = capture(whole_system)->now - before->last_update;

	if (elapsed > 4100 * MS)
		skip("the machine took %lld ms, too long to prove an underflow", elapsed / MS);
}
