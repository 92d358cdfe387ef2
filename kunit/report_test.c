// SPDX-License-Identifier: GPL-2.0
/* Findings that need no snapshot, the result, and sizes. */
#include "fixture.h"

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
	struct psiscope_report report = fixture_report(test);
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

	PSISCOPE_EXAMINE(&report, POLLER, poller.cgroup, .poller = &poller);
	KUNIT_EXPECT_STREQ(test, report_text(&report)->data, row->finding);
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
	  "result status=incomplete errors=0 warnings=0 undecided=0 groups=0 skipped=psi-bug why=no-data\n" },
};

DEFINE_TABLE(flags);

static void psi_bug_is_never_taken_for_clear(struct kunit *test)
{
	struct psiscope_report report = fixture_report(test);
	const struct flag *row = test->param_value;

	PSISCOPE_EXAMINE(&report, KERNEL, 1, .psi_bug = row->psi_bug);
	psiscope_format_result(report_text(&report), &report);
	KUNIT_EXPECT_STREQ(test, report_text(&report)->data, row->text);
}

/* Of tasks with the flag, two are found. */
static const struct recount {
	const char *name;
	u32 value;
	u32 hidden;
	bool moving;
	bool error;
	enum psiscope_why why;
} recounts[] = {
	{ "they agree", 2 },
	{ "they agree in passing", 2, .moving = true },
	{ "too high", 3, .error = true },
	{ "too low", 1, .error = true },
	{ "too low, whatever is hidden", 1, U32_MAX, .error = true },
	{ "higher by what may be hidden", 3, 1, .why = PSISCOPE_WHY_AMBIGUOUS },
	{ "higher than that", 4, 1, .error = true },
	{ "no telling what is hidden", U32_MAX, U32_MAX, .why = PSISCOPE_WHY_AMBIGUOUS },
	{ "not of one moment", 3, .moving = true, .why = PSISCOPE_WHY_MOVING },
};

DEFINE_TABLE(recounts);

static void count_is_wrong_only_beyond_all_excuse(struct kunit *test)
{
	struct psiscope_report report = fixture_report(test);
	const struct recount *row = test->param_value;
	const struct psiscope_recounted count = {
		42, 1, PSISCOPE_RUNNING, row->value, 2, row->hidden, !row->moving
	};
	char line[96] = "";

	if (row->error)
		snprintf(line, sizeof(line),
			 "task-count severity=error cgroup=42 cpu=1 counter=running value=%u holders=2\n",
			 row->value);
	PSISCOPE_EXAMINE(&report, COUNT, 42, .count = &count);
	KUNIT_EXPECT_STREQ(test, report_text(&report)->data, line);
	KUNIT_EXPECT_EQ(test, report.skipped[PSISCOPE_FIND_TASK_COUNT], row->why);
}

static const struct outcome {
	const char *name;
	struct psiscope_report report;
	const char *line;
} outcomes[] = {
	{ "warnings", { .warnings = 2, .groups = 4 },
	  "result status=ok errors=0 warnings=2 undecided=0 groups=4\n" },
	{ "a part skipped",
	  { .undecided = 3, .skipped[PSISCOPE_FIND_TASK_COUNT] = PSISCOPE_WHY_MOVING },
	  "result status=incomplete errors=0 warnings=0 undecided=3 groups=0 skipped=task-count why=moving\n" },
	{ "an error as well",
	  { .errors = 1, .skipped[PSISCOPE_FIND_TASK_COUNT] = PSISCOPE_WHY_NO_ROOM },
	  "result status=failed errors=1 warnings=0 undecided=0 groups=0 skipped=task-count why=no-room\n" },
};

DEFINE_TABLE(outcomes);

static void only_an_error_fails_the_result(struct kunit *test)
{
	const struct outcome *row = test->param_value;
	struct psiscope_text *text = fixture_text(test);

	psiscope_format_result(text, &row->report);
	KUNIT_EXPECT_STREQ(test, text->data, row->line);
}

static void missing_subject_skips_every_check_of_it(struct kunit *test)
{
	struct psiscope_report report = fixture_report(test);

	psiscope_unexamined(&report, PSISCOPE_OF_TRIGGER, PSISCOPE_WHY_LOCK_HELD);
	psiscope_unexamined(&report, PSISCOPE_OF_TRIGGER, PSISCOPE_WHY_NO_DATA);
	psiscope_format_result(report_text(&report), &report);
	EXPECT_HAS(test, report_text(&report),
		   " skipped=stale-trigger,trigger-starved why=lock-held,lock-held\n");
}

static void every_sentence_names_only_its_own_evidence(struct kunit *test)
{
	const struct psiscope_field *field;
	const char *key;
	int i;

	for (i = 0; psiscope_checks[i]; i++) {
		const struct psiscope_check *check = psiscope_checks[i];

		KUNIT_EXPECT_TRUE(test, check->kind == i || i >= PSISCOPE_NR_KINDS);
		for (key = check->meaning; (key = strchr(key, '{')); ) {
			size_t len = strcspn(++key, "}");

			psiscope_for_each_field(field, check) {
				if (strlen(field->key) == len && !memcmp(field->key, key, len))
					break;
			}
			KUNIT_EXPECT_TRUE_MSG(test, field->key, "%s: {%s", check->name, key);
		}
	}
	KUNIT_EXPECT_GE(test, i, PSISCOPE_NR_KINDS);
}

static void one_fault_is_the_same_however_far_it_has_come(struct kunit *test)
{
	const struct psiscope_finding first = {
		.check = psiscope_checks[PSISCOPE_FIND_TASK_COUNT],
		.cgroup = 42,
		.count = { PSISCOPE_IOWAIT, 3, 2 },
	};
	struct psiscope_finding later = first;

	later.count.value++;
	KUNIT_EXPECT_TRUE(test, psiscope_finding_same(&first, &later));
	later.count.counter = PSISCOPE_RUNNING;
	KUNIT_EXPECT_FALSE(test, psiscope_finding_same(&first, &later));
	later = first;
	later.cgroup++;
	KUNIT_EXPECT_FALSE(test, psiscope_finding_same(&first, &later));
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
	struct psiscope_report report = { .emit = psiscope_append_finding, .arg = text };
	struct psiscope_cpu *cpu;

	snap->unlocked = 0;
	snap->period_ns = PERIOD;
	snap->poll_next_update = U64_MAX - 1;
	psiscope_for_each_cpu(cpu, snap)
		memset32(cpu->times, 0x88888888 - SEC, PSISCOPE_NR_STATES);

	PSISCOPE_EXAMINE(&report, GROUP, U64_MAX, .snap = snap);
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
	const struct psiscope_recounted count = {
		U64_MAX, U32_MAX, PSISCOPE_MEMSTALL_RUNNING, U32_MAX - 1, U32_MAX, 0, true
	};
	struct psiscope_report report;
	struct psiscope_trigger trigger;
	struct psiscope_poller poller;
	int kind;

	memset(&report, 0x88, sizeof(report));
	report.emit = psiscope_append_finding;
	report.arg = fixture_text(test);
	for (kind = 0; kind < PSISCOPE_NR_KINDS; kind++)
		report.skipped[kind] = PSISCOPE_WHY_NOT_WATCHED;

	memset(&trigger, 0xff, sizeof(trigger));
	trigger.state = PSISCOPE_MEM_SOME;
	trigger.aggregator = PSISCOPE_AVGS;
	trigger.prev_growth = 0;
	trigger.window_start = U64_MAX - 1;
	trigger.window_value = 10000000000000000000ULL;
	trigger.pending = false;
	PSISCOPE_EXAMINE(&report, TRIGGER, U64_MAX, .trigger = &trigger);

	memset(&poller, 0xff, sizeof(poller));
	poller.first = 0;
	poller.comm[PSISCOPE_COMM_LEN - 1] = '\0';
	PSISCOPE_EXAMINE(&report, POLLER, poller.cgroup, .poller = &poller);

	PSISCOPE_EXAMINE(&report, COUNT, U64_MAX, .count = &count);
	psiscope_format_result(report_text(&report), &report);
	expect_lines_fit(test, report_text(&report), 4);
}

static struct kunit_case cases[] = {
	TABLE_CASE(poller_is_fast_if_it_loses_stall_time, habits),
	TABLE_CASE(psi_bug_is_never_taken_for_clear, flags),
	TABLE_CASE(count_is_wrong_only_beyond_all_excuse, recounts),
	KUNIT_CASE(missing_subject_skips_every_check_of_it),
	KUNIT_CASE(every_sentence_names_only_its_own_evidence),
	KUNIT_CASE(one_fault_is_the_same_however_far_it_has_come),
	TABLE_CASE(only_an_error_fails_the_result, outcomes),
	KUNIT_CASE(worst_snapshots_findings_fit_the_stated_size),
	KUNIT_CASE(widest_other_findings_fit_a_line),
	{}
};

DEFINE_SUITE(report, cases);
