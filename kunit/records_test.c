// SPDX-License-Identifier: GPL-2.0
#include "../module/core/format.h"
#include "../module/core/records.h"
#include "fixture.h"

static const struct heading {
	const char *name;
	struct psiscope_group group;
	bool enabled;
	const char *line;
} headings[] = {
	{ "the root", { 1, 0, "/" }, true, "group id=1 path=/\n" },
	{ "a child", { 42, 23, "/jobs/a b" }, true,
	  "group id=42 path=/jobs/a\\040b parent=23\n" },
	{ "a cut path", { 42, 23, "/jo", true }, true,
	  "group id=42 path=/jo parent=23 truncated=1\n" },
	{ "switched off", { 42, 1, "/off" }, false,
	  "group id=42 path=/off parent=1 absent=disabled remedy=write-1-to-cgroup.pressure\n" },
};

DEFINE_TABLE(headings);

static void group_is_a_line_above_its_snapshot(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_text *want = fixture_text(test);
	struct psiscope_text *text = fixture_text(test);
	const struct heading *row = test->param_value;

	snap->enabled = row->enabled;
	psiscope_put(want, row->line);
	psiscope_format_snapshot(want, snap);
	psiscope_format_group(text, &row->group, snap);
	KUNIT_EXPECT_STREQ(test, text->data, want->data);
}

static void task_shows_its_flags_by_name(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test);
	struct psiscope_task task = {
		.cgroup = 42,
		.tid = 97,
		.cpu = 3,
		.flags = BIT(PSISCOPE_IOWAIT) | BIT(PSISCOPE_MEMSTALL_RUNNING) |
			 BIT(PSISCOPE_TASK_ONCPU),
		.comm = "x tid=1\n",
	};

	psiscope_format_task(text, &task);
	KUNIT_EXPECT_STREQ(test, text->data,
			   "task tid=97 cpu=3 flags=iowait,memstall_running,oncpu cgroup=42 comm=x\\040tid\\0751\\012\n");
}

static void trigger_shows_its_window_beside_both_totals(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test);
	struct psiscope_trigger trigger = {
		.cgroup = 42,
		.state = PSISCOPE_MEM_FULL,
		.aggregator = PSISCOPE_POLL,
		.threshold = SEC,
		.window = 2 * SEC,
		.window_start = 3,
		.window_value = 4,
		.prev_growth = 5,
		.total = { 6, 7 },
		.avg_total = 8,
		.last_event = 9,
		.pending = true,
		.now = 10,
	};

	psiscope_format_trigger(text, &trigger);
	KUNIT_EXPECT_STREQ(test, text->data,
			   "trigger cgroup=42 state=mem_full aggregator=poll threshold_ns=1000000000 window_ns=2000000000 window_start=3 window_value=4 prev_growth=5 total_avgs=6 total_poll=7 avg_total=8 last_event=9 pending=1 now=10\n");
}

static void owner_and_trigger_have_one_key(struct kunit *test)
{
	struct psiscope_owner owner = { .key = 77, .pid = 12, .fd = 3, .comm = "a fd=1" };
	struct psiscope_trigger trigger = { .key = 77 };
	struct psiscope_text *text = fixture_text(test);

	psiscope_format_trigger(text, &trigger);
	psiscope_format_owner(text, &owner);
	KUNIT_EXPECT_STREQ(test, strstr(text->data, " now="),
			   " now=0 key=77\nowner key=77 pid=12 fd=3 comm=a\\040fd\\0751\n");
}

static const struct anomaly {
	const char *name;
	bool underflow;
	u32 delta;
	const char *line;
} anomalies[] = {
	{ "an underflow", true, 4294966796U,
	  "underflow seq=2 time=3 cgroup=4 cpu=1 state=mem_some aggregator=avgs delta=-500 added_ns=5 tid=6 comm=a\\040b\n" },
	{ "a late aggregator", false, 3500000000U,
	  "late seq=2 time=3 cgroup=4 cpu=1 state=mem_some aggregator=avgs delta=3500000000 added_ns=5 tid=6 comm=a\\040b\n" },
};

DEFINE_TABLE(anomalies);

static void only_an_underflows_delta_is_negative(struct kunit *test)
{
	const struct anomaly *row = test->param_value;
	struct psiscope_text *text = fixture_text(test);
	struct psiscope_event event = {
		.seq = 2,
		.time = 3,
		.cgroup = 4,
		.added_ns = 5,
		.underflow = row->underflow,
		.cpu = 1,
		.state = PSISCOPE_MEM_SOME,
		.aggregator = PSISCOPE_AVGS,
		.delta = row->delta,
		.tid = 6,
		.comm = "a b",
	};

	psiscope_format_event(text, &event);
	KUNIT_EXPECT_STREQ(test, text->data, row->line);
}

/* Every byte 0xff gives the widest numbers, and a name that is all escapes. */
static void widest_task_fits_a_line(struct kunit *test)
{
	struct psiscope_text text = {};
	struct psiscope_task task;

	memset(&task, 0xff, sizeof(task));
	task.comm[PSISCOPE_COMM_LEN - 1] = '\0';
	psiscope_format_task(&text, &task);
	KUNIT_EXPECT_LE(test, text.len, PSISCOPE_LINE_MAX);
}

static void widest_trigger_fits_a_line(struct kunit *test)
{
	struct psiscope_trigger trigger;
	struct psiscope_text text = {};

	memset(&trigger, 0xff, sizeof(trigger));
	trigger.state = PSISCOPE_MEM_SOME;
	trigger.aggregator = PSISCOPE_AVGS;
	trigger.pending = true;
	psiscope_format_trigger(&text, &trigger);
	KUNIT_EXPECT_LE(test, text.len, PSISCOPE_LINE_MAX);
}

static void widest_event_fits_a_line(struct kunit *test)
{
	struct psiscope_text text = {};
	struct psiscope_event event;

	memset(&event, 0xff, sizeof(event));
	event.underflow = true;
	event.delta = 0;
	event.state = PSISCOPE_MEM_SOME;
	event.aggregator = PSISCOPE_AVGS;
	event.comm[PSISCOPE_COMM_LEN - 1] = '\0';
	psiscope_format_event(&text, &event);
	KUNIT_EXPECT_LE(test, text.len, PSISCOPE_LINE_MAX);
}

static void widest_group_fits_a_line_but_for_its_path(struct kunit *test)
{
	struct psiscope_group group = { U64_MAX, U64_MAX, "", true };
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_text *text = fixture_text(test);

	snap->enabled = false;
	psiscope_format_group(text, &group, snap);
	KUNIT_EXPECT_LT(test, strcspn(text->data, "\n"), PSISCOPE_LINE_MAX);
}

static struct kunit_case cases[] = {
	TABLE_CASE(group_is_a_line_above_its_snapshot, headings),
	KUNIT_CASE(task_shows_its_flags_by_name),
	KUNIT_CASE(trigger_shows_its_window_beside_both_totals),
	KUNIT_CASE(owner_and_trigger_have_one_key),
	TABLE_CASE(only_an_underflows_delta_is_negative, anomalies),
	KUNIT_CASE(widest_task_fits_a_line),
	KUNIT_CASE(widest_trigger_fits_a_line),
	KUNIT_CASE(widest_event_fits_a_line),
	KUNIT_CASE(widest_group_fits_a_line_but_for_its_path),
	{}
};

DEFINE_SUITE(records, cases);
