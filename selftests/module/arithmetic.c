// SPDX-License-Identifier: GPL-2.0
/* The raw values against what the kernel's own aggregator makes of them. */
#include <stdlib.h>

#include "../lib/module.h"
#include "../lib/snapshot.h"
#include "../lib/text.h"

/* Unequal, so that the weights matter. */
static void load(const struct group *group)
{
	need("psi");
	contend(group, 0);
	if (usable_cpus() > 1) {
		sleep_ns(30 * MS);
		spin(group, 1);
	}
}

/* Aggregate exactly once, and return the state after it. */
static struct snapshot *predict(const struct group *group)
{
	struct snapshot *a, *b;

	a = capture(group);
	aggregate(group);
	b = capture(group);
	for (int s = 0; s < NR_STALLS; s++) {
		/* An update stores its time. Without one, any earlier time will do. */
		update_averages(a, s, a->total[AVGS][s] + added(a, b, s), b->last_update);
		EXPECT_EQ(b->total[AVGS][s], a->total[AVGS][s]);
		EXPECT_EQ(b->avg_total[s], a->avg_total[s]);
		for (int w = 0; w < 3; w++)
			EXPECT_EQ(b->avg[w][s], a->avg[w][s]);
	}
	return b;
}

static void times_prev_predicts_total_and_avg(void)
{
	struct snapshot *before, *after;

	load(whole_system);
	defer_worker(whole_system);
	aggregate(whole_system);
	before = capture(whole_system);
	for (int round = 0; round < 4; round++) {
		await_weight(whole_system, 0, 30 * MS);
		predict(whole_system);
	}
	await_due(whole_system);
	after = predict(whole_system);
	EXPECT(after->last_update > before->last_update);
	EXPECT(after->total[AVGS][CPU_SOME] > before->total[AVGS][CPU_SOME]);
	EXPECT(after->avg[0][CPU_SOME]);
}

static void times_prev_predicts_avg_across_missed_periods(void)
{
	struct group *group = new_group(NULL, NULL);
	struct snapshot *before;
	pid_t first = spin(group, 0), second = spin(group, 0);

	defer_worker(group);
	await_due(group);
	before = predict(group);
	stop(first);
	stop(second);
	sleep_ns(before->next_update - before->now + 2 * before->period);
	EXPECT_IN(predict(group)->avg[0][CPU_SOME], 1, before->avg[0][CPU_SOME] - 1);
}

static void raw_values_reproduce_the_kernels_text(void)
{
	struct snapshot *snap;

	load(whole_system);
	AWAIT(capture(whole_system)->avg[0][CPU_SOME]);
	defer_worker(whole_system);
	for (int s = 0; s < IRQ_FULL; s++) {
		char *words = read_pressure(whole_system, s);

		snap = capture(whole_system);
		EXPECT_TEXT(words, s == CPU_FULL ? "avg10=0.00 avg60=0.00 avg300=0.00 total=0" :
			    kernel_words(snap, s));
	}
}

/* Percent as printed, in hundredths. */
static s64 hundredths(const char *line, const char *name)
{
	char *text = value(line, name);

	return atoll(text) * 100 + atoll(strchr(text, '.') + 1);
}

/*
 * "pressure" was read between @a and @b. A weighted mean lies between the least
 * and the greatest of its deltas, which only grow; and an average rises with the
 * stall, and falls with the time that it is spread over.
 */
static void expect_projection(char *line, struct snapshot *a, struct snapshot *b)
{
	s64 base = a->total[AVGS][CPU_SOME], least = U32_RANGE, most = 0, early = a->now;

	for (int i = 0; i < a->nr_cpus; i++) {
		if (pending(&b->cpu[i], NONIDLE) && pending(&a->cpu[i], CPU_SOME) < least)
			least = pending(&a->cpu[i], CPU_SOME);
		if (pending(&b->cpu[i], CPU_SOME) > most)
			most = pending(&b->cpu[i], CPU_SOME);
	}
	if (b->now - a->last_update > a->period * 3 / 2)
		skip("the machine stalled for longer than the clamp allows");
	EXPECT_IN(number(line, "total"), (base + least) / 1000, (base + most) / 1000);
	update_averages(a, CPU_SOME, base + least, b->now);
	update_averages(b, CPU_SOME, base + most, early);
	EXPECT_IN(hundredths(line, "avg10"), a->avg[0][CPU_SOME] * 100 / 2048,
		  b->avg[0][CPU_SOME] * 100 / 2048);
}

static void pressure_is_what_the_kernel_would_print(void)
{
	struct snapshot *a, *b;
	char *text;

	need("psi");
	for (int cpu = 0; cpu < usable_cpus(); cpu++)
		contend(whole_system, cpu);
	defer_worker(whole_system);
	aggregate(whole_system);
	await_weight(whole_system, 0, 50 * MS);
	await_due(whole_system);
	a = capture(whole_system);
	text = read_file(PSISCOPE "pressure");
	b = capture(whole_system);
	LINE(text, "cpu_full avg10=0.00 avg60=0.00 avg300=0.00 total=0");
	expect_projection(LINE(text, "cpu_some"), a, b);
}

static void expect_same_aggregator(const struct snapshot *a, const struct snapshot *b)
{
	EXPECT(!memcmp(a->total[AVGS], b->total[AVGS], sizeof(a->total[AVGS])));
	EXPECT(!memcmp(a->avg, b->avg, sizeof(a->avg)));
	EXPECT(!memcmp(a->avg_total, b->avg_total, sizeof(a->avg_total)));
	EXPECT_EQ(b->last_update, a->last_update);
	EXPECT_EQ(b->next_update, a->next_update);
	for (int i = 0; i < a->nr_cpus; i++)
		for (int s = 0; s < NR_STATES; s++)
			EXPECT_EQ(b->cpu[i].prev[AVGS][s], a->cpu[i].prev[AVGS][s]);
}

static void polling_leaves_the_aggregator_alone(void)
{
	static const char *const names[] = {
		"info", "snapshot", "total", "avg", "percpu", "snapshot.bin", "pressure",
		"cgroups", "cgroups.bin", "tasks", "triggers", "owners", "check"
	};
	const struct group *groups[] = { whole_system, new_group(NULL, NULL) };
	struct snapshot *before[2];

	load(groups[1]);
	for (int g = 0; g < 2; g++) {
		defer_worker(groups[g]);
		before[g] = capture(groups[g]);
	}
	await_weight(groups[1], 0, 30 * MS);
	for (int i = 0; i < 5 * COUNT(names); i++)
		read_file(format(PSISCOPE "%s", names[i % COUNT(names)]));
	for (int g = 0; g < 2; g++) {
		expect_same_aggregator(before[g], capture(groups[g]));
		/* Whereas the kernel's own file does not. */
		aggregate(groups[g]);
		EXPECT(capture(groups[g])->cpu[0].prev[AVGS][CPU_SOME] !=
		       before[g]->cpu[0].prev[AVGS][CPU_SOME]);
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		QUICK(times_prev_predicts_total_and_avg),
		LONG(times_prev_predicts_avg_across_missed_periods),
		QUICK(raw_values_reproduce_the_kernels_text),
		QUICK(polling_leaves_the_aggregator_alone),
		QUICK(pressure_is_what_the_kernel_would_print),
		{}
	};

	run_cases(cases, argv);
}
