// SPDX-License-Identifier: GPL-2.0
/* The rest of check.c: findings that need no snapshot, the result, and sizes. */
#include "../module/core/check.h"
#include "fixture.h"

/* The trigger is "some 1000000 2000000", and was armed @age ago at @seed. */
static const struct arming {
	const char *name;
	enum psiscope_aggregator aggregator;
	u64 age;
	u64 seed;
	u64 total_avgs;
	u64 total_poll;
	u64 avg_total;
	u64 prev_growth;
	u64 last_event;
	bool stale;
} armings[] = {
	{ "before any stall", .age = SEC },
	{ "just after 3 s of stall", .age = MSEC, .total_avgs = 3 * SEC, .stale = true },
	{ "privileged", PSISCOPE_POLL, .age = MSEC, .total_avgs = 3 * SEC },
	{ "in a later window", .age = MSEC, .total_avgs = 3 * SEC, .prev_growth = 1 },
	{ "stalled ever since", .age = 3 * SEC, .total_avgs = 3100 * MSEC },
	{ "stalled for longer than that", .age = 3 * SEC, .total_avgs = 3100 * MSEC + 1,
	  .stale = true },
	{ "long after enough stall to fire", .age = 60 * SEC, .total_avgs = SEC,
	  .avg_total = SEC, .stale = true },
	{ "long after too little to fire", .age = 60 * SEC, .total_avgs = SEC - 1,
	  .avg_total = SEC - 1 },
	{ "it has fired for its own stall", .age = 60 * SEC, .total_avgs = SEC,
	  .avg_total = SEC, .last_event = EPOCH - SEC },
	{ "both totals in step", .age = MSEC, .seed = 9 * SEC, .total_avgs = 9 * SEC,
	  .total_poll = 9 * SEC, .avg_total = 9 * SEC },
	{ "the poller is a period ahead", .age = MSEC, .seed = 9 * SEC,
	  .total_avgs = 7 * SEC, .total_poll = 9 * SEC, .avg_total = 7 * SEC },
	{ "the poller is ahead for good", .age = MSEC, .seed = 9 * SEC,
	  .total_avgs = SEC, .total_poll = 9 * SEC, .avg_total = SEC, .stale = true },
};

DEFINE_TABLE(armings);

static struct psiscope_trigger armed(const struct arming *row)
{
	return (struct psiscope_trigger) {
		.cgroup = 42,
		.state = PSISCOPE_CPU_SOME,
		.aggregator = row->aggregator,
		.threshold = SEC,
		.window = 2 * SEC,
		.window_start = EPOCH - row->age,
		.window_value = row->seed,
		.prev_growth = row->prev_growth,
		.last_event = row->last_event,
		.now = EPOCH,
		.total = { row->total_avgs, row->total_poll },
		.avg_total = row->avg_total,
	};
}

static void trigger_is_stale_if_it_counts_earlier_stalls(struct kunit *test)
{
	struct psiscope_report report = { .text = fixture_text(test) };
	const struct arming *row = test->param_value;
	struct psiscope_trigger trigger = armed(row);

	psiscope_check_trigger(&report, &trigger);
	KUNIT_EXPECT_EQ(test, report.warnings, row->stale);
	KUNIT_EXPECT_EQ(test, report.text->len > 0, row->stale);
	KUNIT_EXPECT_EQ(test, report.errors, 0);
}

static void stale_trigger_shows_both_totals(struct kunit *test)
{
	const struct arming row = { .age = 4, .seed = 5, .total_avgs = 3 * SEC, .total_poll = 6 };
	struct psiscope_report report = { .text = fixture_text(test) };
	struct psiscope_trigger trigger = armed(&row);

	psiscope_check_trigger(&report, &trigger);
	KUNIT_EXPECT_STREQ(test, report.text->data,
			   "stale-trigger severity=warning cgroup=42 state=cpu_some threshold_ns=1000000000 window_ns=2000000000 window_value=5 total_poll=6 total_avgs=3000000000 age_ns=4\n");
}

/* Each run of reads takes 3 s. */
static const struct habit {
	const char *name;
	u64 reads;
	u64 discarded;
	const char *finding;
} habits[] = {
	{ "one read", 1, SEC, "" },
	{ "too few reads to tell", 99, SEC, "" },
	{ "often, and harmless", 6001, 0, "" },
	{ "a hundredth lost", 6001, 30 * MSEC, "" },
	{ "more than a hundredth lost", 100, 30 * MSEC + 1,
	  "fast-poller severity=warning cgroup=42 tid=97 comm=a\\040b reads=100 interval_ns=30303030 discarded_ns=30000001\n" },
	{ "every 0.5 ms", 6001, SEC,
	  "fast-poller severity=warning cgroup=42 tid=97 comm=a\\040b reads=6001 interval_ns=500000 discarded_ns=1000000000\n" },
};

DEFINE_TABLE(habits);

static void poller_is_fast_if_it_loses_stall_time(struct kunit *test)
{
	struct psiscope_report report = { .text = fixture_text(test) };
	const struct habit *row = test->param_value;
	struct psiscope_poller poller = {
		.cgroup = 42,
		.first = EPOCH,
		.last = EPOCH + 3 * SEC,
		.reads = row->reads,
		.discarded_ns = row->discarded,
		.tid = 97,
		.comm = "a b",
	};

	psiscope_check_poller(&report, &poller);
	KUNIT_EXPECT_STREQ(test, report.text->data, row->finding);
	KUNIT_EXPECT_EQ(test, report.warnings, !!*row->finding);
}

static const struct flag {
	const char *name;
	enum psiscope_answer psi_bug;
	const char *text;
} flags[] = {
	{ "clear", PSISCOPE_NO, "result status=ok errors=0 warnings=0 undecided=0 groups=0\n" },
	{ "set", PSISCOPE_YES,
	  "psi-bug severity=error cgroup=1 psi_bug=1\nresult status=failed errors=1 warnings=0 undecided=0 groups=0\n" },
	{ "out of reach", PSISCOPE_UNKNOWN,
	  "result status=incomplete errors=0 warnings=0 undecided=0 groups=0 skipped=psi-bug\n" },
};

DEFINE_TABLE(flags);

static void psi_bug_is_never_taken_for_clear(struct kunit *test)
{
	struct psiscope_report report = { .text = fixture_text(test) };
	const struct flag *row = test->param_value;

	psiscope_check_psi_bug(&report, row->psi_bug);
	psiscope_report_result(&report);
	KUNIT_EXPECT_STREQ(test, report.text->data, row->text);
}

static void task_count_names_the_counter_and_its_holders(struct kunit *test)
{
	struct psiscope_report report = { .text = fixture_text(test) };

	psiscope_report_task_count(&report, 42, 1, PSISCOPE_MEMSTALL, 3, 2);
	KUNIT_EXPECT_STREQ(test, report.text->data,
			   "task-count severity=error cgroup=42 cpu=1 counter=memstall value=3 holders=2\n");
	KUNIT_EXPECT_EQ(test, report.errors, 1);
}

static const struct outcome {
	const char *name;
	struct psiscope_report report;
	const char *line;
} outcomes[] = {
	{ "warnings and doubts", { .warnings = 2, .undecided = 3, .groups = 4 },
	  "result status=ok errors=0 warnings=2 undecided=3 groups=4\n" },
	{ "a part skipped", { .skipped = BIT(PSISCOPE_FIND_TASK_COUNT) },
	  "result status=incomplete errors=0 warnings=0 undecided=0 groups=0 skipped=task-count\n" },
	{ "an error as well", { .errors = 1, .skipped = BIT(PSISCOPE_FIND_TASK_COUNT) },
	  "result status=failed errors=1 warnings=0 undecided=0 groups=0 skipped=task-count\n" },
};

DEFINE_TABLE(outcomes);

static void only_an_error_fails_the_result(struct kunit *test)
{
	const struct outcome *row = test->param_value;
	struct psiscope_report report = row->report;

	report.text = fixture_text(test);
	psiscope_report_result(&report);
	KUNIT_EXPECT_STREQ(test, report.text->data, row->line);
}

static void expect_lines_fit(struct kunit *test, struct psiscope_text *text, u32 count)
{
	char *rest = text->data, *line;
	u32 lines = 0;

	KUNIT_ASSERT_LE(test, text->len, text->size);
	for (; *(line = strsep(&rest, "\n")); lines++)
		KUNIT_EXPECT_LT_MSG(test, strlen(line), PSISCOPE_LINE_MAX, "%s", line);
	KUNIT_EXPECT_EQ(test, lines, count);
}

/* Every average out of range, every delta negative and every mask wrong. */
static size_t check_the_worst(struct kunit *test, struct psiscope_text *text, u32 nr_cpus)
{
	struct psiscope_snapshot *snap = fixture_widest(test, nr_cpus);
	struct psiscope_report report = { .text = text };
	struct psiscope_cpu *cpu;

	snap->unlocked = 0;
	snap->period_ns = PERIOD;
	snap->poll_next_update = U64_MAX - 1;
	psiscope_for_each_cpu(cpu, snap)
		memset32(cpu->times, 0x88888888 - SEC, PSISCOPE_NR_STATES);

	psiscope_check_snapshot(&report, snap, U64_MAX);
	KUNIT_EXPECT_EQ(test, report.errors, 3 * 7 + nr_cpus * (2 * 7 + 1));
	return text->len;
}

static void worst_snapshots_findings_fit_the_stated_size(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test), many = {};

	KUNIT_EXPECT_LE(test, check_the_worst(test, text, 1), psiscope_check_size(1));
	KUNIT_EXPECT_LE(test, check_the_worst(test, &many, 128), psiscope_check_size(128));
	/* The CPUs do not borrow from the rest, so any number of them fits. */
	KUNIT_EXPECT_LE(test, many.len - text->len,
			psiscope_check_size(128) - psiscope_check_size(1));
	expect_lines_fit(test, text, 36);
}

static void widest_other_findings_fit_a_line(struct kunit *test)
{
	struct psiscope_report report;
	struct psiscope_trigger trigger;
	struct psiscope_poller poller;

	memset(&report, 0x88, sizeof(report));
	report.text = fixture_text(test);
	report.skipped = U32_MAX;

	memset(&trigger, 0xff, sizeof(trigger));
	trigger.state = PSISCOPE_MEM_SOME;
	trigger.aggregator = PSISCOPE_AVGS;
	trigger.prev_growth = 0;
	trigger.window_start = U64_MAX - 1;
	trigger.window_value = 10000000000000000000ULL;
	psiscope_check_trigger(&report, &trigger);

	memset(&poller, 0xff, sizeof(poller));
	poller.first = 0;
	poller.comm[PSISCOPE_COMM_LEN - 1] = '\0';
	psiscope_check_poller(&report, &poller);

	psiscope_report_task_count(&report, U64_MAX, U32_MAX, PSISCOPE_MEMSTALL_RUNNING,
				   U32_MAX, U32_MAX);
	psiscope_report_result(&report);
	expect_lines_fit(test, report.text, 4);
}

static struct kunit_case cases[] = {
	TABLE_CASE(trigger_is_stale_if_it_counts_earlier_stalls, armings),
	KUNIT_CASE(stale_trigger_shows_both_totals),
	TABLE_CASE(poller_is_fast_if_it_loses_stall_time, habits),
	TABLE_CASE(psi_bug_is_never_taken_for_clear, flags),
	KUNIT_CASE(task_count_names_the_counter_and_its_holders),
	TABLE_CASE(only_an_error_fails_the_result, outcomes),
	KUNIT_CASE(worst_snapshots_findings_fit_the_stated_size),
	KUNIT_CASE(widest_other_findings_fit_a_line),
	{}
};

DEFINE_SUITE(report, cases);
